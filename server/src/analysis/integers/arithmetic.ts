// The facts of a result, from those of its operands.
import type { Flags } from '../../ir/flags';
import type { Opcode } from '../../ir/instructions';
import {
  factsFrom,
  fits,
  larger,
  maskOf,
  smaller,
  trailingZerosOf,
  unknownFacts,
  unsignedRange,
  type Facts,
} from './facts';

type Range = readonly [min: bigint, max: bigint];
export type WrappingOpcode = 'add' | 'sub' | 'mul' | 'shl';

/** The range of the true result, before it is cut to the width. */
export function exactRange(opcode: WrappingOpcode, [a, b]: Range, [c, d]: Range): Range {
  if (opcode === 'add') return [a + c, b + d];
  if (opcode === 'sub') return [a - d, b - c];
  const [low, high] = opcode === 'shl' ? [1n << c, 1n << d] : [c, d];
  const corners = [a * low, a * high, b * low, b * high];
  return [corners.reduce(smaller), corners.reduce(larger)];
}

export function isShiftAmount({ bits, min, max }: Facts): boolean {
  return min >= 0n && max < bits;
}

/** The sums with every open bit clear and with every open bit set show which carries are certain. */
function bitsOfSum(left: Facts, zeros: bigint, ones: bigint, carry: bigint): [zeros: bigint, ones: bigint] {
  const highest = ~left.zeros + ~zeros + carry;
  const lowest = left.ones + ones + carry;
  const carries = ~(highest ^ left.zeros ^ zeros) | (lowest ^ left.ones ^ ones);
  const known = (left.zeros | left.ones) & (zeros | ones) & carries;
  return [~highest & known, lowest & known];
}

function wrappingBits(opcode: WrappingOpcode, left: Facts, right: Facts): [zeros: bigint, ones: bigint] {
  const { bits } = left;
  if (opcode === 'add') return bitsOfSum(left, right.zeros, right.ones, 0n);
  if (opcode === 'sub') return bitsOfSum(left, right.ones, right.zeros, 1n);
  const added = opcode === 'mul' ? trailingZerosOf(right) : Number(right.min);
  const low = maskOf(Math.min(bits, trailingZerosOf(left) + added));
  if (opcode === 'mul' || right.min !== right.max) return [low, 0n];
  return [((left.zeros << right.min) | low) & maskOf(bits), (left.ones << right.min) & maskOf(bits)];
}

function wrapping(opcode: WrappingOpcode, left: Facts, right: Facts, flags: Flags): Facts {
  if (opcode === 'shl' && !isShiftAmount(right)) return unknownFacts(left.bits);
  const [zeros, ones] = wrappingBits(opcode, left, right);
  const [min, max] = exactRange(opcode, [left.min, left.max], [right.min, right.max]);
  const isExact = flags.has('nsw') || fits(left.bits, min, max);
  return isExact ? factsFrom(left.bits, zeros, ones, min, max) : factsFrom(left.bits, zeros, ones);
}

function fromUnsigned(bits: number, zeros: bigint, ones: bigint, min: bigint, max: bigint): Facts {
  return fits(bits, min, max) ? factsFrom(bits, zeros, ones, min, max) : factsFrom(bits, zeros, ones);
}

function shiftedRight(opcode: 'lshr' | 'ashr', left: Facts, right: Facts): Facts {
  const { bits } = left;
  const [least, most] = isShiftAmount(right) ? [right.min, right.max] : [0n, BigInt(bits - 1)];
  const moved = (mask: bigint): bigint => (least === most ? mask >> least : 0n);
  if (opcode === 'lshr') {
    const [min, max] = unsignedRange(left);
    return fromUnsigned(bits, moved(left.zeros), moved(left.ones), min >> most, max >> least);
  }
  const min = smaller(left.min >> least, left.min >> most);
  const max = larger(left.max >> least, left.max >> most);
  return factsFrom(bits, moved(left.zeros), moved(left.ones), min, max);
}

export function binaryFacts(opcode: Opcode, left: Facts, right: Facts, flags: Flags): Facts {
  const { bits } = left;
  switch (opcode) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'shl':
      return wrapping(opcode, left, right, flags);
    case 'and': {
      const most = smaller(unsignedRange(left)[1], unsignedRange(right)[1]);
      return fromUnsigned(bits, left.zeros | right.zeros, left.ones & right.ones, 0n, most);
    }
    case 'or':
      return factsFrom(bits, left.zeros & right.zeros, left.ones | right.ones);
    case 'xor': {
      const zeros = (left.zeros & right.zeros) | (left.ones & right.ones);
      return factsFrom(bits, zeros, (left.zeros & right.ones) | (left.ones & right.zeros));
    }
    case 'lshr':
    case 'ashr':
      return shiftedRight(opcode, left, right);
    case 'udiv':
      return fromUnsigned(bits, 0n, 0n, 0n, unsignedRange(left)[1] / larger(1n, unsignedRange(right)[0]));
    case 'urem': {
      const most = smaller(unsignedRange(left)[1], larger(0n, unsignedRange(right)[1] - 1n));
      return fromUnsigned(bits, 0n, 0n, 0n, most);
    }
    case 'sdiv':
      if (right.min <= 0n) return unknownFacts(bits);
      return factsFrom(bits, 0n, 0n, smaller(0n, left.min / right.min), larger(0n, left.max / right.min));
    case 'srem': {
      const most = larger(1n, larger(right.max, -right.min)) - 1n;
      return factsFrom(bits, 0n, 0n, left.min >= 0n ? 0n : -most, smaller(most, larger(0n, left.max)));
    }
    default:
      return unknownFacts(bits);
  }
}

export function castFacts(
  opcode: 'zext' | 'sext' | 'trunc',
  source: Facts,
  bits: number,
  flags: Flags,
): Facts {
  const { zeros, ones, min, max } = source;
  if (opcode === 'sext') return factsFrom(bits, zeros, ones, min, max);
  if (opcode === 'zext') {
    const [least, most] = flags.has('nneg') ? [larger(0n, min), max] : unsignedRange(source);
    return factsFrom(bits, zeros, ones, least, most);
  }
  const mask = maskOf(bits);
  return fits(bits, min, max)
    ? factsFrom(bits, zeros & mask, ones & mask, min, max)
    : factsFrom(bits, zeros & mask, ones & mask);
}

/** Of `llvm.smax` and its like. */
export function intrinsicFacts(family: string, first: Facts, second: Facts | undefined): Facts {
  const { bits } = first;
  if (family === 'ctpop' || family === 'ctlz' || family === 'cttz')
    return fromUnsigned(bits, 0n, 0n, 0n, BigInt(bits));
  if (family === 'abs') return fromUnsigned(bits, 0n, 0n, 0n, larger(first.max, -first.min));
  if (!second || !/^[su](min|max)$/.test(family)) return unknownFacts(bits);
  const pick = family.endsWith('min') ? smaller : larger;
  const zeros = first.zeros & second.zeros;
  const ones = first.ones & second.ones;
  if (family.startsWith('s'))
    return factsFrom(bits, zeros, ones, pick(first.min, second.min), pick(first.max, second.max));
  const [a, b] = unsignedRange(first);
  const [c, d] = unsignedRange(second);
  return fromUnsigned(bits, zeros, ones, pick(a, c), pick(b, d));
}
