// What is known of an integer or pointer. It lets masks and alignment tests fold away.
import type { IntegerOpcode, IntegerPredicate } from '../../ir/instructions';

export interface Fact {
  /** Signed. A bound that a double cannot hold exactly is infinite. */
  readonly min: number;
  readonly max: number;
  /** How many of its low bits are 0. */
  readonly zeros: number;
}

export function trailingZeros(value: bigint | number): number {
  const bits = BigInt(value);
  return bits === 0n ? 64 : (bits & -bits).toString(2).length - 1;
}

export function anyValue(bits: number): Fact {
  return bits > 53
    ? { min: -Infinity, max: Infinity, zeros: 0 }
    : { min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1, zeros: 0 };
}

/** Drops the bounds if the value may have wrapped round, and else tightens them to its multiples. */
export function within({ min, max, zeros }: Fact, bits: number): Fact {
  const limit = 2 ** (Math.min(bits, 53) - 1);
  if (!(min >= -limit && max < limit)) return { ...anyValue(bits), zeros };
  const unit = 2 ** Math.min(zeros, 52);
  return { min: Math.ceil(min / unit) * unit, max: Math.floor(max / unit) * unit, zeros };
}

const allOnes = (max: number): number => 2 ** Math.ceil(Math.log2(max + 1)) - 1;

export function factOf(opcode: IntegerOpcode, left: Fact, right: Fact, bits: number): Fact {
  const fact = (min: number, max: number, zeros: number): Fact =>
    within({ min, max, zeros: Math.min(zeros, 64) }, bits);
  const common = Math.min(left.zeros, right.zeros);
  const arePositive = left.min >= 0 && right.min >= 0;
  const amount = right.min === right.max ? right.min : NaN;
  switch (opcode) {
    case 'add':
      return fact(left.min + right.min, left.max + right.max, common);
    case 'sub':
      return fact(left.min - right.max, left.max - right.min, common);
    case 'mul': {
      const corners = [
        left.min * right.min,
        left.min * right.max,
        left.max * right.min,
        left.max * right.max,
      ];
      return fact(Math.min(...corners), Math.max(...corners), left.zeros + right.zeros);
    }
    case 'shl':
      return fact(left.min * 2 ** amount, left.max * 2 ** amount, left.zeros + (amount || 0));
    case 'lshr':
    case 'ashr':
      return fact(
        left.min < 0 ? NaN : Math.floor(left.min / 2 ** amount),
        Math.floor(left.max / 2 ** amount),
        Math.max(0, left.zeros - amount) || 0,
      );
    case 'and':
      return fact(
        0,
        Math.min(...[left, right].map(({ min, max }) => (min >= 0 ? max : Infinity))),
        Math.max(left.zeros, right.zeros),
      );
    case 'or':
    case 'xor':
      return fact(arePositive ? 0 : NaN, allOnes(Math.max(left.max, right.max)), common);
    case 'udiv':
    case 'sdiv':
      return fact(arePositive ? 0 : NaN, Math.floor(left.max / Math.max(1, right.min)), 0);
    case 'urem':
    case 'srem':
      return fact(arePositive ? 0 : NaN, Math.max(0, right.max - 1), 0);
  }
}

/** The outcome of a comparison, if the bounds decide it. */
export function decide(predicate: IntegerPredicate, left: Fact, right: Fact): boolean | undefined {
  if (predicate === 'eq' || predicate === 'ne')
    return left.max < right.min || right.max < left.min ? predicate === 'ne' : undefined;
  if (predicate.startsWith('u') && (left.min < 0 || right.min < 0)) return undefined;
  const [low, high] = predicate[1] === 'l' ? [left, right] : [right, left];
  const slack = Number(predicate[2] === 'e');
  return low.max < high.min + slack ? true : low.min >= high.max + slack ? false : undefined;
}

/** Undefined where LLVM's result is. The operands are signed. */
export function foldIntegers(
  opcode: IntegerOpcode,
  left: bigint,
  right: bigint,
  bits: number,
): bigint | undefined {
  const isUnsigned = opcode.startsWith('u') || opcode === 'lshr';
  const [a, b] = isUnsigned ? [BigInt.asUintN(bits, left), BigInt.asUintN(bits, right)] : [left, right];
  if (opcode.includes('sh')) return b < 0n || b >= bits ? undefined : opcode === 'shl' ? a << b : a >> b;
  if (/div|rem/.test(opcode)) return b === 0n ? undefined : opcode.endsWith('div') ? a / b : a % b;
  return { add: a + b, sub: a - b, mul: a * b, and: a & b, or: a | b, xor: a ^ b }[opcode as 'add'];
}
