import { at } from '../../../base/collections';
import {
  i32,
  integerType,
  pointerType,
  structType,
  vectorType,
  voidType,
  type Type,
} from '../../../ir/types';
import type { Value } from '../../../ir/values';
import { intrinsicNamed } from '../../../target/intrinsics';
import type { Emitter } from '../../emit/emitter';
import { double, float, half, toInteger } from '../../emit/words';

const types: Readonly<Record<string, Type>> = {
  f32: float,
  f64: double,
  b32: i32,
  v2f16: vectorType(2, half),
  p1: pointerType(1),
  p3: pointerType(3),
};

const typeNamed = (name: string): Type | undefined =>
  types[name] ?? (/^i\d+!?$/.test(name) ? integerType(parseInt(name.slice(1))) : undefined);

/** Calls `llvm.nvvm.NAME` with the types of its entry in the table. An operand of another type of the same width is cast. */
export function nvvm(e: Emitter, name: string, ...operands: readonly (Value | number)[]): Value[] {
  const intrinsic = intrinsicNamed(`llvm.nvvm.${name}`);
  if (!intrinsic?.signature) throw new Error(`llvm.nvvm.${name} is not in the table`);
  const { parameters, results } = intrinsic.signature;
  const values = operands.map((operand, index) => {
    const type = typeNamed(at(parameters, index));
    return typeof operand === 'number'
      ? e.integer(operand, type)
      : type
        ? e.cast('bitcast', operand, type)
        : operand;
  });
  const members = results.map((result) => typeNamed(result) ?? i32);
  const type = members.length > 1 ? structType(members) : (members[0] ?? voidType);
  const effects = intrinsic.convergent ? 'convergent' : intrinsic.effects === 'none' ? 'pure' : 'write';
  const call = e.call(`llvm.nvvm.${name}`, type, values, effects);
  return type.kind === 'vector' ? [call] : e.members(call);
}

export const nvvmValue = (e: Emitter, name: string, ...operands: readonly (Value | number)[]): Value =>
  at(nvvm(e, name, ...operands), 0);

/** The address that PTX takes for shared memory, as an `i32`. */
export const sharedOffset = (e: Emitter, pointer: Value): Value => e.cast('ptrtoint', pointer, i32);

/** `{$2, $3}`, for operands of inline asm. */
export const operandList = (first: number, count: number): string =>
  `{${Array.from({ length: count }, (_, index) => `$${first + index}`).join(', ')}}`;

/** The constraint letter and the operand with which inline asm takes a value. */
export function asmOperand(e: Emitter, value: Value): [letter: string, value: Value] {
  if (value.type === float || value.type === double) return [value.type === float ? 'f' : 'd', value];
  const bits = toInteger(e, value);
  return [bits.type.text === 'i16' ? 'h' : bits.type.text === 'i64' ? 'l' : 'r', bits];
}
