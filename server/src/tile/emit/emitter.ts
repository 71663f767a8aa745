import { at } from '../../base/collections';
import { noAttributes, type Attributes } from '../../ir/attributes';
import type { Atomicity, CallDetails } from '../../ir/instructions';
import type { Global, IrFunction } from '../../ir/module';
import {
  functionType,
  integerType,
  pointerType,
  structType,
  vectorType,
  voidType,
  type Type,
} from '../../ir/types';
import type { Constant, Value } from '../../ir/values';
import { Arithmetic, bitsOfType, type Operand } from './arithmetic';

/** `pure` calls are shared and moved; `read` ones are dropped if unused; `convergent` ones involve other threads. */
export type Effects = 'pure' | 'read' | 'write' | 'convergent';

const convergent: Attributes = new Map([['convergent', { quoted: false }]]);
const floatSuffixes: Readonly<Record<string, string>> = {
  half: 'f16',
  bfloat: 'bf16',
  float: 'f32',
  double: 'f64',
};

/** The name of a scalar type in an overloaded intrinsic. */
export const suffixOf = ({ text }: Type): string => floatSuffixes[text] ?? text;

/** Emits the IR of one kernel. */
export class Emitter extends Arithmetic {
  /** The declarations and variables that the kernel needs. */
  readonly globals = new Map<string, Global>();

  address(name: string, space = 0): Constant {
    return this.interned(`@${name}`, () => ({ kind: 'global', type: pointerType(space), name }));
  }

  /** Declares the function, if need be. */
  call(
    name: string,
    result: Type,
    operands: readonly Value[],
    effects: Effects,
    callingConvention?: string,
  ): Value {
    const operation = this.callOf(result, operands, effects, callingConvention);
    if (!this.globals.has(name)) {
      const { span } = this;
      const declaration: IrFunction = {
        ...emptyFunction(name, span),
        type: operation.functionType,
        callingConvention,
        attributes: operation.attributes,
        parameters: operands.map(({ type }, index) => ({
          kind: 'argument',
          type,
          name: String(index),
          index,
          attributes: noAttributes,
          span,
          users: [],
        })),
      };
      this.globals.set(name, declaration);
    }
    const all = [this.address(name), ...operands];
    return effects === 'pure'
      ? this.pure(operation, result, all)
      : this.emit(operation, result, all, effects === 'read');
  }

  /** An LLVM intrinsic whose operands and result have one type, such as `fma`. */
  intrinsic(name: string, ...operands: Value[]): Value {
    const { type } = at(operands, 0);
    return this.call(`llvm.${name}.${suffixOf(type)}`, type, operands, 'pure');
  }

  /** Inline assembly with side effects. */
  asm(
    template: string,
    constraints: readonly string[],
    operands: readonly Value[] = [],
    results: readonly Type[] = [],
  ): Value[] {
    const type = results.length > 1 ? structType(results) : (results[0] ?? voidType);
    const flags = new Set(['sideeffect']);
    const callee: Value = {
      kind: 'asm',
      type: pointerType(),
      template,
      constraints: [...constraints, '~{memory}'].join(),
      flags,
    };
    return this.members(this.emit(this.callOf(type, operands, 'convergent'), type, [callee, ...operands]));
  }

  /** The members of a struct or vector, or a scalar alone. */
  members(value: Value): Value[] {
    const { type } = value;
    if (type.kind === 'struct')
      return type.fields.map((field, index) =>
        this.pure({ opcode: 'extractvalue', indices: [index] }, field, [value], String(index)),
      );
    if (type.kind !== 'vector') return type === voidType ? [] : [value];
    return Array.from({ length: type.length }, (_, index) =>
      this.pure({ opcode: 'extractelement' }, type.element, [value, this.integer(index)]),
    );
  }

  /** The values as a vector, or a single one as it is. */
  vector(values: readonly Value[]): Value {
    const first = at(values, 0);
    if (values.length === 1) return first;
    const type = vectorType(values.length, first.type);
    const source =
      first.kind === 'instruction' && first.opcode === 'extractelement' ? at(first.operands, 0) : undefined;
    if (source?.type === type && this.members(source).every((member, index) => member === values[index]))
      return source;
    return values.reduce(
      (vector, value, index) =>
        this.pure({ opcode: 'insertelement' }, type, [vector, value, this.integer(index)]),
      this.interned(`poison ${type.id}`, () => ({ kind: 'poison', type })),
    );
  }

  load(type: Type, pointer: Value, atomic?: Atomicity): Value {
    return this.emit({ opcode: 'load', align: bitsOfType(type) / 8, atomic }, type, [pointer], !atomic);
  }

  store(value: Value, pointer: Value, atomic?: Atomicity): void {
    this.emit({ opcode: 'store', align: bitsOfType(value.type) / 8, atomic }, voidType, [value, pointer]);
  }

  /** The signed minimum or maximum. */
  extreme(which: 'smin' | 'smax', left: Value, second: Operand): Value {
    const right = typeof second === 'number' ? this.integer(second, left.type) : second;
    const [a, b] = [this.fact(left), this.fact(right)];
    if (a.max <= b.min || b.max <= a.min) return a.max <= b.min === (which === 'smin') ? left : right;
    const pick = which === 'smin' ? Math.min : Math.max;
    const fact = { min: pick(a.min, b.min), max: pick(a.max, b.max), zeros: Math.min(a.zeros, b.zeros) };
    return this.know(this.intrinsic(which, left, right), fact);
  }

  /** The high half of an unsigned product. */
  highProduct(left: Value, right: Value): Value {
    const bits = bitsOfType(left.type);
    const wide = integerType(Math.max(16, 2 * bits));
    return this.resize(
      this.int('lshr', this.mul(this.resize(left, wide), this.resize(right, wide)), bits),
      left.type,
    );
  }

  /** The XOR of the images of the bits that are set in an `i32`. */
  linearMap(value: Value, images: readonly number[]): Value {
    const masks = new Map<number, number>();
    images.forEach((image, from) => {
      for (let to = 0; image >>> to; to++)
        if ((image >>> to) & 1) masks.set(to - from, (masks.get(to - from) ?? 0) | (1 << from));
    });
    let [result, used]: [Value, number] = [this.integer(0), 0];
    for (const [shift, mask] of masks) {
      const bits = shift < 0 ? mask >>> -shift : mask << shift;
      const term = this.int(shift < 0 ? 'lshr' : 'shl', this.and(value, mask), Math.abs(shift));
      result = this.int(used & bits ? 'xor' : 'or', result, term);
      used |= bits;
    }
    return this.know(result, { min: 0, max: used });
  }

  private callOf(
    result: Type,
    operands: readonly Value[],
    effects: Effects,
    callingConvention?: string,
  ): { opcode: 'call' } & CallDetails {
    return {
      opcode: 'call',
      functionType: functionType(
        result,
        operands.map(({ type }) => type),
      ),
      callingConvention,
      attributes: effects === 'convergent' ? convergent : noAttributes,
      resultAttributes: noAttributes,
      argumentAttributes: operands.map(() => noAttributes),
      bundles: [],
    };
  }
}

export function emptyFunction(name: string, span: IrFunction['span']): IrFunction {
  return {
    kind: 'function',
    name,
    linkage: 'external',
    qualifiers: [],
    space: 0,
    span,
    type: functionType(voidType, []),
    callingConvention: undefined,
    parameters: [],
    attributes: noAttributes,
    resultAttributes: noAttributes,
    constants: new Map(),
    attachments: [],
    blocks: [],
    isComplete: true,
  };
}
