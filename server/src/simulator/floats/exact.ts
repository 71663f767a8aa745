// Doubles under any rounding mode, by exact integer arithmetic. It is slow, and so only for what the host cannot do.
import { isNegative, overflowStaysFinite, powerOfTwo, type Rounding } from '../../base/number-formats';

/** `significand` × 2^`exponent`. */
interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

const scratch = new DataView(new ArrayBuffer(8));
const leastExponent = -1074;
const precision = 53;
/** Enough bits that a quotient or root has some below its rounding point. */
const guardBits = 130;

/** For a finite value. */
export function exactOf(value: number): Exact {
  scratch.setFloat64(0, value);
  const biased = (scratch.getUint16(0) >> 4) & 0x7ff;
  const magnitude = BigInt.asUintN(52, scratch.getBigUint64(0)) + (biased === 0 ? 0n : 1n << 52n);
  return { significand: isNegative(value) ? -magnitude : magnitude, exponent: Math.max(biased, 1) - 1075 };
}

export function exactProduct(left: Exact, right: Exact): Exact {
  return { significand: left.significand * right.significand, exponent: left.exponent + right.exponent };
}

export function exactSum(left: Exact, right: Exact): Exact {
  const exponent = Math.min(left.exponent, right.exponent);
  const aligned = (term: Exact): bigint => term.significand << BigInt(term.exponent - exponent);
  return { significand: aligned(left) + aligned(right), exponent };
}

/** Not exact, but its last bit records a remainder, so it rounds as the true quotient does. */
export function stickyQuotient(left: Exact, right: Exact): Exact {
  const dividend = left.significand << BigInt(guardBits);
  const quotient = dividend / right.significand;
  const sticky = dividend % right.significand === 0n ? 0n : quotient < 0n ? -1n : 1n;
  return { significand: 2n * quotient + sticky, exponent: left.exponent - right.exponent - guardBits - 1 };
}

/** Like `stickyQuotient`, for a positive value. */
export function stickyRoot({ significand, exponent }: Exact): Exact {
  const shift = guardBits + (exponent & 1);
  const square = significand << BigInt(shift);
  let root = BigInt(Math.ceil(Math.sqrt(Number(square)) * (1 + 2 ** -50)));
  while (root * root > square) root = (root + square / root) >> 1n;
  return { significand: 2n * root + BigInt(root * root !== square), exponent: (exponent - shift) / 2 - 1 };
}

/**
 * Rounding to odd sets the last bit of an inexact result. A narrower format can then be rounded
 * from it with no error from rounding twice.
 */
export function roundExact({ significand, exponent }: Exact, rounding: Rounding | 'odd'): number {
  const negative = significand < 0n;
  const magnitude = negative ? -significand : significand;
  const dropped = Math.max(magnitude.toString(2).length - precision, leastExponent - exponent, 0);
  let kept = magnitude >> BigInt(dropped);
  const twiceRest = 2n * (magnitude - (kept << BigInt(dropped)));
  const unit = 1n << BigInt(dropped);
  if (twiceRest !== 0n) {
    if (rounding === 'odd') kept |= 1n;
    else if (rounding === 'nearest-even')
      kept += BigInt(twiceRest > unit || (twiceRest === unit && kept % 2n === 1n));
    else if (rounding === 'nearest-away') kept += BigInt(twiceRest >= unit);
    else if (rounding === (negative ? 'down' : 'up')) kept += 1n;
  }
  const scale = Math.min(exponent + dropped, 2000);
  let result = Number(kept) * powerOfTwo(scale >> 1) * powerOfTwo(scale - (scale >> 1));
  if (result === Infinity && (rounding === 'odd' || overflowStaysFinite(negative, rounding)))
    result = Number.MAX_VALUE;
  return negative ? -result : result;
}
