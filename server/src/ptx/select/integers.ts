// Arithmetic on integers that fit one register. The bits above `bits` are unknown in operands and results.
import type { IntegerOpcode, IntegerPredicate } from '../../ir/instructions';
import { immediate, type Scalar } from '../machine';
import { extend, lowMask, slice, word } from './bits';
import type { Builder } from './builder';
import { divideByConstant, isDivision } from './constant-division';

type Folder = (left: bigint, right: bigint) => bigint;

const folders: Partial<Record<IntegerOpcode, Folder>> = {
  add: (left, right) => left + right,
  sub: (left, right) => left - right,
  mul: (left, right) => left * right,
  and: (left, right) => left & right,
  or: (left, right) => left | right,
  xor: (left, right) => left ^ right,
  shl: (left, right) => left << (right & 127n),
  lshr: (left, right) => left >> right,
};

// prettier-ignore
const mnemonics: Record<IntegerOpcode, string> = {
  add: 'add.s', sub: 'sub.s', mul: 'mul.lo.s', udiv: 'div.u', sdiv: 'div.s', urem: 'rem.u', srem: 'rem.s',
  shl: 'shl.b', lshr: 'shr.u', ashr: 'shr.s', and: 'and.b', or: 'or.b', xor: 'xor.b',
};
const commutative: ReadonlySet<IntegerOpcode> = new Set(['add', 'mul', 'and', 'or', 'xor']);
const onPredicates: Partial<Record<IntegerOpcode, IntegerOpcode>> = { add: 'xor', sub: 'xor', mul: 'and' };

function simplify(
  code: Builder,
  opcode: IntegerOpcode,
  left: Scalar,
  right: bigint,
  bits: number,
): Scalar | undefined {
  const fold = folders[opcode];
  if (left.kind === 'immediate' && fold) {
    return immediate(left.width, BigInt.asIntN(bits, fold(BigInt.asUintN(bits, left.bits), right)));
  }
  if (right === 0n && (opcode === 'and' || opcode === 'mul')) return immediate(left.width, 0);
  if (right === 0n && (fold || opcode === 'ashr')) return left;
  if (right === 1n && opcode === 'mul') return left;
  if (right !== lowMask(bits)) return undefined;
  if (opcode === 'and') return left;
  if (opcode === 'or') return immediate(left.width, -1);
  return opcode === 'xor'
    ? code.compute(bits === 1 ? 'not.pred' : `not.b${left.width}`, left.width, left)
    : undefined;
}

export function binary(
  code: Builder,
  opcode: IntegerOpcode,
  left: Scalar,
  right: Scalar,
  bits: number = left.width,
): Scalar {
  if (bits === 1 && left.width === 1) opcode = onPredicates[opcode] ?? opcode;
  if (left.kind === 'immediate' && commutative.has(opcode)) [left, right] = [right, left];
  const isShift = opcode === 'shl' || opcode === 'lshr' || opcode === 'ashr';
  if (right.kind === 'immediate') {
    const simple = simplify(code, opcode, left, BigInt.asUintN(bits, right.bits), bits);
    if (simple) return simple;
  }
  const { width } = left;
  // On one bit, the only shift or division that is defined changes nothing.
  if (width === 1 && opcode.endsWith('rem')) return immediate(1, 0);
  if (width === 1) return commutative.has(opcode) ? code.compute(`${opcode}.pred`, 1, left, right) : left;
  if (opcode === 'sub' && left.kind === 'immediate' && left.bits === 0n)
    return code.compute(`neg.s${width}`, width, right);

  const mnemonic = mnemonics[opcode] + width;
  const readsHighBits = bits < width && /^(div|rem|shr)/.test(mnemonic);
  const clean = (value: Scalar): Scalar =>
    readsHighBits ? extend(code, value, bits, mnemonic.includes('.s')) : value;
  const first = clean(left);
  const second = isShift ? extend(code, right, Math.min(bits, right.width), false, 32) : clean(right);
  if (isDivision(opcode) && first.kind === 'register' && second.kind === 'immediate' && second.bits !== 0n) {
    const divisor = opcode.startsWith('s') ? BigInt.asIntN(width, second.bits) : second.bits;
    return divideByConstant(code, opcode, first, divisor, bits);
  }
  return code.compute(mnemonic, width, first, second);
}

export function not(code: Builder, value: Scalar): Scalar {
  return binary(code, 'xor', value, immediate(value.width, -1));
}

export function shiftBy(
  code: Builder,
  opcode: 'shl' | 'lshr' | 'ashr',
  value: Scalar,
  amount: number,
): Scalar {
  return binary(code, opcode, value, word(amount));
}

const relations = {
  eq: (left, right) => left === right,
  ne: (left, right) => left !== right,
  lt: (left, right) => left < right,
  le: (left, right) => left <= right,
  gt: (left, right) => left > right,
  ge: (left, right) => left >= right,
} satisfies Record<string, (left: bigint, right: bigint) => boolean>;

export function compare(
  code: Builder,
  predicate: IntegerPredicate,
  left: Scalar,
  right: Scalar,
  bits: number = left.width,
): Scalar {
  const relation = predicate.slice(-2) as keyof typeof relations;
  const signed = predicate.startsWith('s');
  const isEquality = predicate.length === 2;
  if (left.width === 1 && isEquality) {
    const differ = binary(code, 'xor', left, right);
    return predicate === 'ne' ? differ : not(code, differ);
  }
  const width = left.width === 1 ? 16 : left.width;
  const [first, second] = [extend(code, left, bits, signed, width), extend(code, right, bits, signed, width)];
  if (first.kind === 'immediate' && second.kind === 'immediate') {
    const read = signed ? BigInt.asIntN : BigInt.asUintN;
    return immediate(1, Number(relations[relation](read(width, first.bits), read(width, second.bits))));
  }
  return code.compute(`setp.${relation}.${isEquality ? 'b' : signed ? 's' : 'u'}${width}`, 1, first, second);
}

export function choose(code: Builder, condition: Scalar, ifTrue: Scalar, ifFalse: Scalar): Scalar {
  if (condition.kind === 'immediate') return condition.bits ? ifTrue : ifFalse;
  if (ifTrue === ifFalse) return ifTrue;
  const { width } = ifTrue;
  if (width !== 1) {
    const isFloat =
      width > 16 && [ifTrue, ifFalse].some((value) => value.kind === 'immediate' && value.isFloat);
    return code.compute(`selp.${isFloat ? 'f' : 'b'}${width}`, width, ifTrue, ifFalse, condition);
  }
  if (ifTrue.kind === 'immediate' && ifTrue.bits) return binary(code, 'or', condition, ifFalse);
  if (ifFalse.kind === 'immediate' && !ifFalse.bits) return binary(code, 'and', condition, ifTrue);
  if (ifFalse.kind === 'immediate' && ifFalse.bits) return binary(code, 'or', not(code, condition), ifTrue);
  const otherwise = binary(code, 'and', not(code, condition), ifFalse);
  return binary(code, 'or', binary(code, 'and', condition, ifTrue), otherwise);
}

export function bitAt(code: Builder, value: Scalar, position: number): Scalar {
  return slice(code, value, position, { bits: 1, width: 1 }, false);
}
