import type { Span } from '../base/span';
import type { DataLayout } from '../ir/layout';
import type { IrFunction, Variable } from '../ir/module';
import { quoteName } from '../ir/names';
import { memberType, spaceOf, type Type } from '../ir/types';
import type { Constant, Value } from '../ir/values';
import { AddressSpace } from '../target/address-spaces';
import { refuse } from './refusal';
import type { Unit } from './unit';

/** The indices of a `getelementptr`, as bytes: a constant plus each variable index times its scale. */
interface Displacement {
  readonly constant: bigint;
  readonly scaled: readonly { readonly index: Value; readonly scale: number }[];
}

function constantIndex(index: Value): bigint | undefined {
  if (index.kind === 'integer') return index.value;
  return index.kind === 'zero' || index.kind === 'undef' || index.kind === 'poison' ? 0n : undefined;
}

export function displacementOf(
  layout: DataLayout,
  sourceType: Type,
  indices: readonly Value[],
): Displacement {
  const scaled: Displacement['scaled'][number][] = [];
  let [type, constant] = [sourceType, 0n];
  indices.forEach((index, position) => {
    if (position > 0 && type.kind === 'struct') {
      // In a vector of addresses, a field's index is the same in every lane.
      const field = Number(constantIndex(index.kind === 'aggregate' ? (index.elements[0] ?? index) : index));
      constant += BigInt(layout.fieldOffsets(type)[field] ?? 0);
      type = memberType(type, field) ?? type;
      return;
    }
    if (position > 0 && (type.kind === 'array' || type.kind === 'vector')) type = type.element;
    const [known, scale] = [constantIndex(index), layout.sizeOf(type)];
    if (known !== undefined) constant += known * BigInt(scale);
    else if (scale > 0) scaled.push({ index, scale });
  });
  return { constant, scaled };
}

/** Where a global lives: a variable in the generic space is moved to global memory. */
export function homeOf(global: Variable): number {
  return global.space === AddressSpace.Generic ? AddressSpace.Global : global.space;
}

/** A number, or an address that the loader fills in. */
interface LinkedValue {
  readonly global?: Variable | IrFunction;
  /** The space that the address is expressed in. */
  readonly space: number;
  readonly offset: bigint;
}

const greatestDepth = 200;

/** Evaluates a scalar constant of an initializer or alias. */
export function linkedValueOf(unit: Unit, constant: Constant, span: Span, depth = 0): LinkedValue {
  const number = (offset: bigint): LinkedValue => ({ space: AddressSpace.Generic, offset });
  const fail = (what: string): never => refuse(span, `PTX cannot express ${what} in a constant`);
  if (depth > greatestDepth) return fail('a cycle of aliases');
  const evaluate = (inner: Constant | undefined): LinkedValue =>
    inner ? linkedValueOf(unit, inner, span, depth + 1) : fail('an incomplete expression');
  const known = constant.kind === 'float' ? constant.bits : constantIndex(constant);
  if (known !== undefined) return number(known);
  if (constant.kind === 'global') {
    const global = unit.module.globals.get(constant.name);
    if (global?.kind === 'alias') return evaluate(global.target);
    const isAddressable = global?.kind === 'variable' || global?.kind === 'function';
    if (!isAddressable || global.name.startsWith('llvm.'))
      return fail(`the address of @${quoteName(constant.name)}`);
    return { global, space: constant.type.space, offset: 0n };
  }
  if (constant.kind !== 'expression') return fail(constant.kind === 'foreign' ? constant.text : 'this value');

  const [source, ...rest] = constant.operands;
  const first = evaluate(source);
  const sourceBits = source ? unit.layout.bitsOf(source.type) : 0;
  switch (constant.opcode) {
    case 'getelementptr': {
      const { constant: bytes, scaled } = displacementOf(unit.layout, constant.sourceType, rest);
      return scaled.length > 0
        ? fail('an index that is an address')
        : { ...first, offset: first.offset + bytes };
    }
    case 'addrspacecast':
      return { ...first, space: spaceOf(constant.type) ?? first.space };
    case 'bitcast':
    case 'ptrtoint':
    case 'ptrtoaddr':
    case 'inttoptr':
    case 'trunc':
      return first.global ? first : number(BigInt.asUintN(sourceBits, first.offset));
    case 'add':
    case 'sub': {
      const second = evaluate(rest[0]);
      if (second.global) return fail('arithmetic on two addresses');
      return {
        ...first,
        offset: first.offset + (constant.opcode === 'add' ? second.offset : -second.offset),
      };
    }
    default:
      return fail(`\`${constant.opcode}\``);
  }
}
