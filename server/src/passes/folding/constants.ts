import { at } from '../../base/collections';
import { calleeName, isCall, type Instruction } from '../../ir/instructions';
import type { DataLayout } from '../../ir/layout';
import { booleanConstant, integerOf, intrinsicFamilyOf, isUndefined } from '../../ir/matching';
import { holds } from '../../ir/predicates';
import type { Type } from '../../ir/types';
import { isConstant, integerConstant, zeroOf, type Constant, type Value } from '../../ir/values';
import { bitsOfConstant, constantOfBits, memberOf, membersOf } from './bytes';
import { compareFloats, floatConstant, foldFloatIntrinsic, foldFloats, numberOf } from './floats';
import { foldIntegerIntrinsic, foldIntegers } from './integers';

function integerResult(type: Type, value: bigint | undefined): Constant | undefined {
  return type.kind === 'integer' && value !== undefined ? integerConstant(type, value) : undefined;
}

function floatToInteger(type: Type, number: number | undefined, isSigned: boolean): Constant | undefined {
  if (type.kind !== 'integer' || number === undefined || !Number.isFinite(number)) return undefined;
  const whole = BigInt(Math.trunc(number));
  const fits = whole === (isSigned ? BigInt.asIntN : BigInt.asUintN)(type.bits, whole);
  return fits ? integerConstant(type, whole) : undefined;
}

function foldCall(instruction: Instruction, type: Type, values: readonly Constant[]): Constant | undefined {
  const family = intrinsicFamilyOf(instruction);
  const name = isCall(instruction) ? calleeName(instruction) : undefined;
  if (!family || name?.split('.').length !== 3) return undefined;
  const integers = values.map(integerOf);
  const numbers = values.map(numberOf);
  if (type.kind === 'integer' && integers.every((value) => value !== undefined))
    return integerResult(type, foldIntegerIntrinsic(family, integers, type.bits));
  return numbers.every((value) => value !== undefined)
    ? floatConstant(type, foldFloatIntrinsic(family, numbers))
    : undefined;
}

function foldScalar(
  instruction: Instruction,
  type: Type,
  operands: readonly Constant[],
): Constant | undefined {
  // Zero is one of the values that an undefined operand may have.
  const values = operands.map((operand) => (isUndefined(operand) ? zeroOf(operand.type) : operand));
  const [first, second] = values;
  const left = integerOf(first);
  const right = integerOf(second);
  const bits = first?.type.kind === 'integer' ? first.type.bits : 0;
  const unsigned = left === undefined ? undefined : BigInt.asUintN(bits, left);
  switch (instruction.opcode) {
    case 'call':
      return foldCall(instruction, type, values.slice(1));
    case 'icmp':
      if (first?.kind === 'zero' && second?.kind === 'zero')
        return booleanConstant(holds(instruction.predicate, 0n, 0n, 1));
      if (left === undefined || right === undefined) return undefined;
      return booleanConstant(holds(instruction.predicate, left, right, bits));
    case 'fcmp': {
      const [a, b] = values.map(numberOf);
      if (a === undefined || b === undefined) return undefined;
      return booleanConstant(compareFloats(instruction.predicate, a, b));
    }
    case 'trunc':
    case 'sext':
      return integerResult(type, left);
    case 'zext':
      return integerResult(type, unsigned);
    case 'sitofp':
    case 'uitofp': {
      const whole = instruction.opcode === 'sitofp' ? left : unsigned;
      return whole !== undefined && BigInt(Number(whole)) === whole
        ? floatConstant(type, Number(whole))
        : undefined;
    }
    case 'fptosi':
    case 'fptoui':
      return floatToInteger(type, numberOf(first), instruction.opcode === 'fptosi');
    case 'fpext':
    case 'fptrunc':
      return floatConstant(type, numberOf(first));
    case 'fneg':
      return first?.kind === 'float' && numberOf(first) !== undefined
        ? { ...first, bits: first.bits ^ (1n << BigInt(first.type.bits - 1)) }
        : undefined;
    case 'ptrtoint':
    case 'inttoptr':
      return first?.kind === 'zero' || left === 0n ? zeroOf(type) : undefined;
    default: {
      if (left !== undefined && right !== undefined)
        return integerResult(type, foldIntegers(instruction.opcode, left, right, bits));
      const [a, b] = values.map(numberOf);
      return a === undefined || b === undefined
        ? undefined
        : floatConstant(type, foldFloats(instruction.opcode, a, b));
    }
  }
}

function withMember(
  whole: Constant,
  [index, ...inner]: readonly number[],
  member: Constant,
): Constant | undefined {
  if (index === undefined) return member;
  const elements = membersOf(whole);
  const old = elements?.[index];
  const changed = old && withMember(old, inner, member);
  return changed && { kind: 'aggregate', type: whole.type, elements: elements.with(index, changed) };
}

function foldLanes(instruction: Instruction, operands: readonly Constant[]): Constant | undefined {
  const { type } = instruction;
  if (type.kind !== 'vector') return foldScalar(instruction, type, operands);
  const elements: Constant[] = [];
  for (let lane = 0; lane < type.length; lane++) {
    const own = operands.map((operand) =>
      operand.type.kind === 'vector' ? memberOf(operand, lane) : operand,
    );
    const element = own.every((value) => value !== undefined) && foldScalar(instruction, type.element, own);
    if (!element) return undefined;
    elements.push(element);
  }
  return { kind: 'aggregate', type, elements };
}

/** What an instruction gives for these operands, if they are constants and the answer is certain. */
export function foldConstants(
  instruction: Instruction,
  operands: readonly Value[],
  layout: DataLayout,
): Constant | undefined {
  if (operands.length === 0 || !operands.every(isConstant)) return undefined;
  const first = at(operands, 0);
  const { type } = instruction;
  if (type.kind === 'vector' && type.scalable) return undefined;
  const flat = (member: Constant | undefined): Constant | undefined =>
    member?.kind === 'expression' ? undefined : member;
  switch (instruction.opcode) {
    case 'phi':
    case 'load':
    case 'store':
    case 'alloca':
    case 'getelementptr':
    case 'br':
    case 'switch':
    case 'ret':
      return undefined;
    case 'addrspacecast':
      return isUndefined(first) ? { kind: 'undef', type } : undefined;
    case 'freeze':
      return isUndefined(first) ? zeroOf(type) : first.kind === 'aggregate' ? undefined : first;
    case 'select':
      return first.kind === 'integer' ? at(operands, first.value === 0n ? 2 : 1) : undefined;
    case 'bitcast': {
      const bits = isUndefined(first) ? undefined : bitsOfConstant(first, layout);
      return isUndefined(first)
        ? { kind: 'undef', type }
        : bits === undefined
          ? undefined
          : constantOfBits(type, bits, layout);
    }
    case 'extractvalue':
      return flat(
        instruction.indices.reduce<Constant | undefined>(
          (whole, index) => whole && memberOf(whole, index),
          first,
        ),
      );
    case 'extractelement':
      return flat(memberOf(first, Number(integerOf(operands[1]) ?? -1)));
    case 'insertvalue':
      return withMember(first, instruction.indices, at(operands, 1));
    case 'insertelement':
      return withMember(first, [Number(integerOf(operands[2]) ?? -1)], at(operands, 1));
    case 'shufflevector':
      return undefined;
    default:
      return foldLanes(instruction, operands);
  }
}
