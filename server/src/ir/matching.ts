// Small questions about the shape of a value, for code that rewrites by pattern.
import { at } from '../base/collections';
import { calleeName, isCall, type Instruction, type InstructionOf, type Opcode } from './instructions';
import { i1 } from './types';
import { integerConstant, type IntegerConstant, type Value } from './values';

export const [falseValue, trueValue] = [integerConstant(i1, 0), integerConstant(i1, 1)];

export function booleanConstant(value: boolean): IntegerConstant {
  return value ? trueValue : falseValue;
}

export function definedBy<O extends Opcode>(
  value: Value | undefined,
  opcode: O,
): InstructionOf<O> | undefined {
  return value?.kind === 'instruction' && value.opcode === opcode ? (value as InstructionOf<O>) : undefined;
}

export const firstOf = ({ operands }: Instruction): Value => at(operands, 0);
export const secondOf = ({ operands }: Instruction): Value => at(operands, 1);

export function integerOf(value: Value | undefined): bigint | undefined {
  return value?.kind === 'integer' ? value.value : undefined;
}

export function isUndefined(value: Value): boolean {
  return value.kind === 'undef' || value.kind === 'poison';
}

export function hasOneUse(value: Value): boolean {
  return value.kind === 'instruction' && value.users.length === 1;
}

/** Constants are not interned, so equal ones may be different objects. */
export function isSame(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (left.type !== right.type || left.kind !== right.kind) return false;
  switch (left.kind) {
    case 'integer':
      return right.kind === 'integer' && left.value === right.value;
    case 'float':
      return right.kind === 'float' && left.bits === right.bits;
    case 'global':
      return right.kind === 'global' && left.name === right.name;
    case 'asm':
      return (
        right.kind === 'asm' && left.template === right.template && left.constraints === right.constraints
      );
    case 'aggregate':
      return (
        right.kind === 'aggregate' &&
        left.elements.every((element, index) => isSame(element, at(right.elements, index)))
      );
    default:
      return left.kind === 'zero' || isUndefined(left);
  }
}

export interface WithConstant {
  readonly instruction: Instruction;
  readonly value: Value;
  readonly constant: bigint;
}

/** `value OPCODE constant`. */
export function withConstant(value: Value, opcode: Opcode): WithConstant | undefined {
  if (value.kind !== 'instruction' || value.opcode !== opcode) return undefined;
  const constant = integerOf(value.operands[1]);
  return constant === undefined ? undefined : { instruction: value, value: firstOf(value), constant };
}

/** An `or` of values with no common bit is a sum that wraps in neither sense. */
export function isSum(value: Value): value is Instruction {
  return (
    value.kind === 'instruction' &&
    (value.opcode === 'add' || (value.opcode === 'or' && value.flags.has('disjoint')))
  );
}

export function cannotWrap({ opcode, flags }: Instruction, sense: 'nsw' | 'nuw'): boolean {
  return flags.has(opcode === 'or' ? 'disjoint' : sense);
}

export function plusConstant(value: Value): WithConstant | undefined {
  return isSum(value) ? withConstant(value, value.opcode) : undefined;
}

/** The `x` of `xor x, -1`. */
export function complemented(value: Value): Value | undefined {
  const flip = withConstant(value, 'xor');
  return flip?.constant === -1n ? flip.value : undefined;
}

/** The operands of an `and` or `or` of conditions, also in its short-circuit form as a `select`. */
export function logicalOperands(value: Value, opcode: 'and' | 'or'): [Value, Value] | undefined {
  if (value.kind !== 'instruction' || value.type !== i1) return undefined;
  if (value.opcode === opcode) return [firstOf(value), secondOf(value)];
  if (value.opcode !== 'select') return undefined;
  const [fixed, other, decided] = opcode === 'and' ? [2, 1, 0n] : [1, 2, -1n];
  return integerOf(value.operands[fixed]) === decided
    ? [firstOf(value), at(value.operands, other)]
    : undefined;
}

/** `smax` for a call of `llvm.smax.i32`, and `nvvm` for all of NVIDIA's. */
export function intrinsicFamilyOf(value: Value): string | undefined {
  const name = value.kind === 'instruction' && isCall(value) ? calleeName(value) : undefined;
  if (!name?.startsWith('llvm.')) return undefined;
  const end = name.indexOf('.', 'llvm.'.length);
  return name.slice('llvm.'.length, end < 0 ? undefined : end);
}

export function powerOfTwoIn(constant: bigint, bits: number): number | undefined {
  const unsigned = BigInt.asUintN(bits, constant);
  return unsigned > 0n && (unsigned & (unsigned - 1n)) === 0n ? unsigned.toString(2).length - 1 : undefined;
}

export function isCommutative(opcode: Opcode): boolean {
  switch (opcode) {
    case 'add':
    case 'mul':
    case 'and':
    case 'or':
    case 'xor':
    case 'fadd':
    case 'fmul':
      return true;
    default:
      return false;
  }
}
