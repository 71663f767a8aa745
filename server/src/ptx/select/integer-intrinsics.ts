import { at } from '../../base/collections';
import type { IntegerOpcode } from '../../ir/instructions';
import { immediate, type Scalar } from '../machine';
import { extend, piecesOf, regroup, word } from './bits';
import type { Builder } from './builder';
import { binary, choose, compare, shiftBy } from './integers';
import {
  arithmetic,
  chooseLane,
  compareLanes,
  constantLane,
  integerShapes,
  isNegative,
  negateIf,
  normalize,
  resize,
  type Lane,
} from './wide-integers';

export type Extremum = 'smin' | 'smax' | 'umin' | 'umax';
type Overflowing = 'add' | 'sub' | 'mul';

export function extremum(code: Builder, name: Extremum, left: Lane, right: Lane, bits: number): Lane {
  const signed = name.startsWith('s');
  if (bits === 1 || bits > 64) {
    const predicate = `${signed ? 's' : 'u'}${name.endsWith('min') ? 'lt' : 'gt'}` as const;
    return chooseLane(code, compareLanes(code, predicate, left, right, bits), left, right);
  }
  const operands = [left, right].map((lane) => extend(code, at(lane, 0), bits, signed));
  const { width } = at(left, 0);
  return [code.compute(`${name.slice(1)}.${name[0]}${width}`, width, ...operands)];
}

function absolute(code: Builder, lane: Lane, bits: number): Lane {
  if (bits === 1 || bits > 64) return negateIf(code, isNegative(code, lane, bits), lane, bits);
  const value = extend(code, at(lane, 0), bits, true);
  return [code.compute(`abs.s${value.width}`, value.width, value)];
}

export function withOverflow(
  code: Builder,
  opcode: Overflowing,
  signed: boolean,
  [left, right]: readonly [Lane, Lane],
  bits: number,
): { result: Lane; overflows: Scalar } {
  if (opcode === 'mul') {
    const widen = (lane: Lane): Lane => resize(code, lane, bits, 2 * bits, signed);
    const product = arithmetic(code, 'mul', widen(left), widen(right), 2 * bits);
    const result = resize(code, product, 2 * bits, bits, signed);
    return { result, overflows: compareLanes(code, 'ne', product, widen(result), 2 * bits) };
  }
  const result = arithmetic(code, opcode, left, right, bits);
  if (!signed) {
    const [lesser, greater] = opcode === 'add' ? [result, left] : [left, right];
    return { result, overflows: compareLanes(code, 'ult', lesser, greater, bits) };
  }
  const moved = compareLanes(code, opcode === 'add' ? 'slt' : 'sgt', result, left, bits);
  return { result, overflows: binary(code, 'xor', moved, isNegative(code, right, bits)) };
}

function shiftWithOverflow(
  code: Builder,
  signed: boolean,
  left: Lane,
  right: Lane,
  bits: number,
): ReturnType<typeof withOverflow> {
  const result = arithmetic(code, 'shl', left, right, bits);
  const restored = arithmetic(code, signed ? 'ashr' : 'lshr', result, right, bits);
  return { result, overflows: compareLanes(code, 'ne', restored, left, bits) };
}

export function saturating(
  code: Builder,
  opcode: 'add' | 'sub' | 'shl',
  signed: boolean,
  left: Lane,
  right: Lane,
  bits: number,
): Lane {
  const { result, overflows } =
    opcode === 'shl'
      ? shiftWithOverflow(code, signed, left, right, bits)
      : withOverflow(code, opcode, signed, [left, right], bits);
  const least = -(1n << BigInt(bits - 1));
  const limit = signed
    ? chooseLane(code, isNegative(code, left, bits), constantLane(bits, least), constantLane(bits, ~least))
    : constantLane(bits, opcode === 'sub' ? 0 : -1);
  return chooseLane(code, overflows, limit, result);
}

/** The registers of an integer with zeros above it, at the 32 or 64 bits that PTX can count in. */
function countable(code: Builder, lane: Lane, bits: number): Lane {
  return bits <= 32 ? [extend(code, at(lane, 0), bits, false, 32)] : normalize(code, lane, bits, false);
}

/** The zeros before the first one, in limbs that are given in the order of the search. */
function leadingZerosOf(code: Builder, limbs: Lane): Scalar {
  const counts = limbs.map((limb) => code.compute(`clz.b${limb.width}`, 32, limb));
  return counts.reduceRight<Scalar>((later, count, index) => {
    if (index === counts.length - 1) return count;
    return choose(code, compare(code, 'eq', count, word(64)), binary(code, 'add', later, word(64)), count);
  }, word(0));
}

export function leadingZeros(code: Builder, lane: Lane, bits: number): Scalar {
  const limbs = countable(code, lane, bits);
  const padding = limbs.length * at(limbs, 0).width - bits;
  return binary(code, 'sub', leadingZerosOf(code, limbs.toReversed()), word(padding));
}

function reversedLimbs(code: Builder, limbs: Lane): Lane {
  return limbs.map((limb) => code.compute(`brev.b${limb.width}`, limb.width, limb));
}

function trailingZeros(code: Builder, lane: Lane, bits: number): Scalar {
  const count = leadingZerosOf(code, reversedLimbs(code, countable(code, lane, bits)));
  return bits === 32 || bits % 64 === 0 ? count : code.compute('min.u32', 32, count, word(bits));
}

function population(code: Builder, lane: Lane, bits: number): Scalar {
  const counts: Scalar[] = countable(code, lane, bits).map((limb) =>
    code.compute(`popc.b${limb.width}`, 32, limb),
  );
  return counts.reduce((sum, count) => binary(code, 'add', sum, count));
}

function reverseBits(code: Builder, lane: Lane, bits: number): Lane {
  const reversed = reversedLimbs(code, countable(code, lane, bits)).toReversed();
  const total = reversed.length * at(reversed, 0).width;
  return resize(
    code,
    arithmetic(code, 'lshr', reversed, constantLane(total, total - bits), total),
    total,
    bits,
    false,
  );
}

function swapBytes(code: Builder, lane: Lane, bits: number): Lane {
  const shapes = integerShapes(bits);
  const unit = bits % 32 === 0 ? ({ bits: 32, width: 32 } as const) : ({ bits: 16, width: 16 } as const);
  const units = Array.from({ length: bits / unit.bits }, () => unit);
  const swapped = regroup(code, piecesOf(lane, shapes), units).map((value) =>
    unit.bits === 32
      ? code.compute('prmt.b32', 32, value, word(0), word(0x0123))
      : binary(code, 'or', shiftBy(code, 'shl', value, 8), shiftBy(code, 'lshr', value, 8)),
  );
  return regroup(code, piecesOf(swapped.toReversed(), units), shapes);
}

export function funnelShift(
  code: Builder,
  isLeft: boolean,
  [high = [], low = [], amount = []]: readonly Lane[],
  bits: number,
): Lane {
  if (bits === 1) return isLeft ? high : low;
  if (bits === 32)
    return [code.compute(`shf.${isLeft ? 'l' : 'r'}.wrap.b32`, 32, at(low, 0), at(high, 0), at(amount, 0))];
  const apply = (opcode: IntegerOpcode, left: Lane, right: Lane): Lane =>
    arithmetic(code, opcode, left, right, bits);
  const constant = (value: number): Lane => constantLane(bits, value);
  const count =
    (bits & (bits - 1)) === 0
      ? apply('and', amount, constant(bits - 1))
      : apply('urem', amount, constant(bits));
  const [kept, other, forth, back] = isLeft
    ? ([high, low, 'shl', 'lshr'] as const)
    : ([low, high, 'lshr', 'shl'] as const);
  // One register shifts by its whole size to zero. Limbs do not, so they take two steps.
  const carried =
    bits <= 64
      ? apply(back, other, apply('sub', constant(bits), count))
      : apply(back, apply(back, other, constant(1)), apply('sub', constant(bits - 1), count));
  return apply('or', apply(forth, kept, count), carried);
}

function threeWay(
  code: Builder,
  sign: 's' | 'u',
  [left = [], right = []]: readonly Lane[],
  bits: number,
  resultBits: number,
): Lane {
  const ordered = extend(code, compareLanes(code, `${sign}gt`, left, right, bits), 1, false, 32);
  const order = choose(code, compareLanes(code, `${sign}lt`, left, right, bits), immediate(32, -1), ordered);
  return resize(code, [order], 32, resultBits, true);
}

type IntegerLowering = (code: Builder, operands: readonly Lane[], bits: number, resultBits: number) => Lane;

const unary =
  (lower: (code: Builder, lane: Lane, bits: number) => Lane): IntegerLowering =>
  (code, operands, bits) =>
    lower(code, at(operands, 0), bits);

const counting = (count: (code: Builder, lane: Lane, bits: number) => Scalar): IntegerLowering =>
  unary((code, lane, bits) => resize(code, [count(code, lane, bits)], 32, bits, false));

type Entry = readonly [name: string, operandCount: number, IntegerLowering];

/** The intrinsics that work on each lane alone. Operands past the count are flags that change no result. */
export const integerIntrinsics: readonly Entry[] = [
  ['abs', 1, unary(absolute)],
  ['ctpop', 1, counting(population)],
  ['ctlz', 1, counting(leadingZeros)],
  ['cttz', 1, counting(trailingZeros)],
  ['bitreverse', 1, unary(reverseBits)],
  ['bswap', 1, unary(swapBytes)],
  ['fshl', 3, (code, operands, bits) => funnelShift(code, true, operands, bits)],
  ['fshr', 3, (code, operands, bits) => funnelShift(code, false, operands, bits)],
  ['scmp', 2, (code, operands, bits, resultBits) => threeWay(code, 's', operands, bits, resultBits)],
  ['ucmp', 2, (code, operands, bits, resultBits) => threeWay(code, 'u', operands, bits, resultBits)],
  ...(['smin', 'smax', 'umin', 'umax'] as const).map((name): Entry => [
    name,
    2,
    (code, operands, bits) => extremum(code, name, at(operands, 0), at(operands, 1), bits),
  ]),
  ...(['add', 'sub', 'shl'] as const).flatMap((opcode) =>
    ['s', 'u'].map((sign): Entry => [
      `${sign}${opcode}.sat`,
      2,
      (code, operands, bits) =>
        saturating(code, opcode, sign === 's', at(operands, 0), at(operands, 1), bits),
    ]),
  ),
];
