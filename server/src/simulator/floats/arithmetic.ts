import { isNegative, powerOfTwo, type Rounding } from '../../base/number-formats';
import { exactOf, exactProduct, exactSum, roundExact, stickyQuotient, stickyRoot } from './exact';

export interface Arithmetic {
  readonly add: (a: number, b: number) => number;
  readonly multiply: (a: number, b: number) => number;
  readonly fusedMultiplyAdd: (a: number, b: number, c: number) => number;
  readonly divide: (a: number, b: number) => number;
  readonly squareRoot: (a: number) => number;
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** Knuth's two-sum: what rounding took from `sum`, which is `a + b`. */
function errorOfSum(a: number, b: number, sum: number): number {
  const part = sum - a;
  return a - (sum - part) + (b - part);
}

/** `a + b`, with the last bit set if it is inexact, so that it can be rounded again. */
export function sumToOdd(a: number, b: number): number {
  const sum = a + b;
  const error = errorOfSum(a, b, sum);
  if (error === 0 || error !== error) return sum;
  double[0] = sum;
  const low = halves[0] as number;
  if (low & 1) return sum;
  const isAway = error > 0 === sum > 0;
  halves[0] = isAway ? low + 1 : low - 1;
  if (!isAway && low === 0) halves[1] = (halves[1] as number) - 1;
  return double[0];
}

/** Terms that cancel give -0 when rounding down, and else +0. */
function zeroSum(a: number, b: number, rounding: Rounding): number {
  return rounding === 'down' ? -(-a - b) : a + b;
}

/**
 * For floats of up to 32 bits. Each result is a double that rounds to their format as the true result would:
 * products are exact, and a double's quotient or root is never close enough to mislead.
 */
function narrowArithmetic(rounding: Rounding): Arithmetic {
  const add = (a: number, b: number): number => (a === -b ? zeroSum(a, b, rounding) : sumToOdd(a, b));
  return {
    add,
    multiply: (a, b) => a * b,
    fusedMultiplyAdd: (a, b, c) => add(a * b, c),
    divide: (a, b) => a / b,
    squareRoot: Math.sqrt,
  };
}

export const isOrdinary = (value: number): boolean => value !== 0 && Number.isFinite(value);

function exactMultiplyAdd(a: number, b: number, c: number, rounding: Rounding): number {
  if (!isOrdinary(a) || !isOrdinary(b)) return zeroSum(a * b, c, rounding);
  if (!Number.isFinite(c)) return c;
  const sum = exactSum(exactProduct(exactOf(a), exactOf(b)), exactOf(c));
  return sum.significand === 0n ? zeroSum(1, -1, rounding) : roundExact(sum, rounding);
}

/** Far from overflow and underflow, where splitting a product is exact. */
const isModerate = (value: number): boolean => Math.abs(value) > 1e-120 && Math.abs(value) < 1e120;

/** Dekker's split: the upper 26 bits. */
function upperHalf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}

/** Boldo and Melquiond, "Emulation of a FMA and correctly rounded sums". */
function nearestMultiplyAdd(a: number, b: number, c: number): number {
  if (!isModerate(a) || !isModerate(b) || !(Math.abs(c) < 1e250))
    return exactMultiplyAdd(a, b, c, 'nearest-even');
  const product = a * b;
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  const productError =
    aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
  const sum = product + c;
  return sum + sumToOdd(errorOfSum(product, c, sum), productError);
}

function doubleArithmetic(rounding: Rounding): Arithmetic {
  if (rounding === 'nearest-even') {
    return { ...narrowArithmetic(rounding), add: (a, b) => a + b, fusedMultiplyAdd: nearestMultiplyAdd };
  }
  return {
    add: (a, b) => exactMultiplyAdd(a, 1, b, rounding),
    multiply: (a, b) => (isOrdinary(a) && isOrdinary(b) ? exactMultiplyAdd(a, b, 0, rounding) : a * b),
    fusedMultiplyAdd: (a, b, c) => exactMultiplyAdd(a, b, c, rounding),
    divide: (a, b) =>
      isOrdinary(a) && isOrdinary(b) ? roundExact(stickyQuotient(exactOf(a), exactOf(b)), rounding) : a / b,
    squareRoot: (a) => (isOrdinary(a) && a > 0 ? roundExact(stickyRoot(exactOf(a)), rounding) : Math.sqrt(a)),
  };
}

/** For doubles the results are final; for narrower floats, `roundToFormat` must follow. */
export function arithmeticFor(isDouble: boolean, rounding: Rounding): Arithmetic {
  return isDouble ? doubleArithmetic(rounding) : narrowArithmetic(rounding);
}

/** Prefers a number to a NaN, and takes -0 as less than +0. */
export function minimumNumber(a: number, b: number): number {
  return a !== a ? b : b !== b ? a : Math.min(a, b);
}

export function maximumNumber(a: number, b: number): number {
  return a !== a ? b : b !== b ? a : Math.max(a, b);
}

/** `div.approx` multiplies by a reciprocal, which is flushed to zero for the largest divisors. */
export function approximateQuotient(a: number, b: number): number {
  return Math.abs(b) > powerOfTwo(126) ? a * (0 / b) : a / b;
}

export function copySign(magnitude: number, sign: number): number {
  return (isNegative(sign) ? -1 : 1) * Math.abs(magnitude);
}
