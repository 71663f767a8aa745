import { alignmentOfOffset } from '../../analysis/memory/addresses';
import { noAttributes, type Attributes } from '../../ir/attributes';
import { createInstruction, noFlags } from '../../ir/builder';
import { indexInBlock, insertAt } from '../../ir/editing';
import { flagsOf, type Flags } from '../../ir/flags';
import type {
  CastOpcode,
  FloatOpcode,
  Instruction,
  IntegerOpcode,
  IntegerPredicate,
  Operation,
} from '../../ir/instructions';
import { definedBy, integerOf } from '../../ir/matching';
import type { Attachment } from '../../ir/metadata';
import type { Module } from '../../ir/module';
import {
  arrayType,
  functionType,
  i1,
  i32,
  i64,
  i8,
  integerType,
  memberType,
  pointerType,
  shapedLike,
  voidType,
  type IntegerType,
  type Type,
} from '../../ir/types';
import { integerConstant, type Value } from '../../ir/values';
import { simplified } from '../folding/simplify';

/** A type as the names of overloaded intrinsics spell it. */
export function suffixOf(type: Type): string {
  if (type.kind === 'pointer') return `p${type.space}`;
  if (type.kind === 'vector') return `v${type.length}${suffixOf(type.element)}`;
  return type.kind === 'float' ? (type.format === 'bfloat' ? 'bf16' : `f${type.bits}`) : type.text;
}

export function constantLike({ type }: Value, value: bigint | number): Value {
  return integerConstant(type as IntegerType, value);
}

export function locationOf({ attachments }: Instruction): readonly Attachment[] {
  const isLocation = ({ name }: Attachment): boolean => name === 'dbg';
  return attachments.every(isLocation) ? attachments : attachments.filter(isLocation);
}

/** Puts new code before one instruction, and folds what it can on the way. The code gets the lines of `origin`. */
export class Emitter {
  constructor(
    private readonly module: Module,
    private readonly next: Instruction,
    private readonly origin = next,
    private readonly onInsert?: (instruction: Instruction) => void,
  ) {}

  emit(operation: Operation, type: Type, operands: Value[], flags: Flags = noFlags): Value {
    const instruction = createInstruction(
      { operation, type, operands, flags },
      this.next.parent,
      this.origin.span,
    );
    return simplified(instruction, this.module) ?? this.place(instruction);
  }

  /** Without folding. */
  insert(operation: Operation, type: Type, operands: Value[], flags: Flags = noFlags): Instruction {
    return this.place(
      createInstruction({ operation, type, operands, flags }, this.next.parent, this.origin.span),
    );
  }

  binary(opcode: IntegerOpcode | FloatOpcode, left: Value, right: Value | bigint, flags?: Flags): Value {
    return this.emit(
      { opcode },
      left.type,
      [left, typeof right === 'bigint' ? constantLike(left, right) : right],
      flags,
    );
  }

  compare(predicate: IntegerPredicate, left: Value, right: Value | bigint): Value {
    const operands = [left, typeof right === 'bigint' ? constantLike(left, right) : right];
    return this.emit({ opcode: 'icmp', predicate }, shapedLike(left.type, i1), operands);
  }

  not(value: Value): Value {
    return this.binary('xor', value, -1n);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): Value {
    return this.emit({ opcode: 'select' }, ifTrue.type, [condition, ifTrue, ifFalse]);
  }

  cast(opcode: CastOpcode, value: Value, type: Type, flags?: Flags): Value {
    return value.type === type ? value : this.emit({ opcode }, type, [value], flags);
  }

  resize(value: Value, type: Type, extension: 'zext' | 'sext'): Value {
    const { layout } = this.module;
    return this.cast(layout.bitsOf(type) < layout.bitsOf(value.type) ? 'trunc' : extension, value, type);
  }

  /** The same bits as another scalar or vector of the same size. */
  reinterpret(value: Value, type: Type): Value {
    if (value.type === type) return value;
    const integer = integerType(this.module.layout.bitsOf(type));
    if (value.type.kind === 'pointer') return this.reinterpret(this.cast('ptrtoint', value, integer), type);
    if (type.kind === 'pointer') return this.cast('inttoptr', this.reinterpret(value, integer), type);
    return this.cast('bitcast', value, type);
  }

  indexed(pointer: Value, index: Value, scale: number, flags?: Flags): Value {
    const sourceType = scale === 1 ? i8 : arrayType(scale, i8);
    return this.emit({ opcode: 'getelementptr', sourceType }, pointer.type, [pointer, index], flags);
  }

  displaced(pointer: Value, bytes: bigint | number, flags?: Flags): Value {
    const step = definedBy(pointer, 'getelementptr');
    const [source, index] = step?.sourceType === i8 ? step.operands : [];
    const earlier = integerOf(index);
    if (source && earlier !== undefined)
      return this.indexed(source, integerConstant(i64, earlier + BigInt(bytes)), 1);
    return this.indexed(pointer, integerConstant(i64, bytes), 1, flags);
  }

  element(vector: Value, index: number): Value {
    const type = memberType(vector.type, index) ?? vector.type;
    return this.emit({ opcode: 'extractelement' }, type, [vector, integerConstant(i32, index)]);
  }

  vector(type: Type, elements: readonly Value[]): Value {
    return elements.reduce<Value>(
      (vector, element, index) =>
        this.emit({ opcode: 'insertelement' }, type, [vector, element, integerConstant(i32, index)]),
      { kind: 'poison', type },
    );
  }

  /** `align` is that of `pointer`. */
  load(type: Type, pointer: Value, align: number, offset = 0): Instruction {
    const operation = { opcode: 'load', align: alignmentOfOffset(align, offset) } as const;
    return this.insert(operation, type, [offset === 0 ? pointer : this.displaced(pointer, offset)]);
  }

  store(value: Value, pointer: Value, align: number, offset = 0): Instruction {
    const operation = { opcode: 'store', align: alignmentOfOffset(align, offset) } as const;
    return this.insert(operation, voidType, [
      value,
      offset === 0 ? pointer : this.displaced(pointer, offset),
    ]);
  }

  /** `name` is whole, with its suffixes. */
  call(name: string, result: Type, values: readonly Value[], attributes: readonly Attributes[] = []): Value {
    const operation: Operation = {
      opcode: 'call',
      functionType: functionType(
        result,
        values.map(({ type }) => type),
      ),
      callingConvention: undefined,
      attributes: noAttributes,
      resultAttributes: noAttributes,
      argumentAttributes: values.map((_, index) => attributes[index] ?? noAttributes),
      bundles: [],
    };
    return this.emit(operation, result, [{ kind: 'global', type: pointerType(), name }, ...values]);
  }

  /** An intrinsic of LLVM's own that is overloaded on its first operand, and gives that type. */
  intrinsic(family: string, first: Value, ...others: Value[]): Value {
    return this.call(`llvm.${family}.${suffixOf(first.type)}`, first.type, [first, ...others]);
  }

  copyBytes(to: Value, toAlign: number, from: Value, fromAlign: number, size: number): void {
    const aligned = (align: number): Attributes =>
      new Map([['align', { quoted: false, value: String(align) }]]);
    const name = `llvm.memcpy.${suffixOf(to.type)}.${suffixOf(from.type)}.i64`;
    const values = [to, from, integerConstant(i64, size), integerConstant(i1, 0)];
    this.call(name, voidType, values, [aligned(toAlign), aligned(fromAlign)]);
  }

  private place(instruction: Instruction): Instruction {
    instruction.attachments = locationOf(this.origin);
    insertAt(instruction, indexInBlock(this.next));
    this.onInsert?.(instruction);
    return instruction;
  }
}

export const inBounds = flagsOf('inbounds');
