export type Rounding = 'nearest-even' | 'nearest-away' | 'zero' | 'down' | 'up';

/** A binary float of at most 32 bits, so that a double holds each of its values. */
export interface NumberFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** What the top exponent encodes besides numbers. */
  readonly specials: 'ieee' | 'nan-only' | 'none';
  readonly largest: number;
  readonly leastNormal: number;
  readonly bias: number;
}

function format(
  exponentBits: number,
  fractionBits: number,
  specials: NumberFormat['specials'] = 'ieee',
): NumberFormat {
  const bias = 2 ** (exponentBits - 1) - 1;
  const topExponent = specials === 'ieee' ? bias : bias + 1;
  const gap = 2 ** -fractionBits * (specials === 'nan-only' ? 2 : 1);
  const largest = (2 - gap) * 2 ** topExponent;
  return { exponentBits, fractionBits, specials, largest, leastNormal: 2 ** (1 - bias), bias };
}

export const numberFormats = {
  f32: format(8, 23),
  /** Its 19 bits; a register holds them at its top. */
  tf32: format(8, 10),
  bf16: format(8, 7),
  f16: format(5, 10),
  e5m2: format(5, 2),
  e4m3: format(4, 3, 'nan-only'),
  e3m2: format(3, 2, 'none'),
  e2m3: format(2, 3, 'none'),
  e2m1: format(2, 1, 'none'),
} as const;

const scratch = new DataView(new ArrayBuffer(8));

/** The power of two at or below a normal double's magnitude. */
export function exponentOf(value: number): number {
  scratch.setFloat64(0, value);
  return ((scratch.getUint16(0) >> 4) & 0x7ff) - 1023;
}

/** Exact for the exponents of normal doubles, which `**` does not promise. */
export function powerOfTwo(exponent: number): number {
  scratch.setUint32(0, (exponent + 1023) << 20);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** A result of zero keeps the sign of `value`. */
export function roundToInteger(value: number, rounding: Rounding): number {
  switch (rounding) {
    case 'zero':
      return Math.trunc(value);
    case 'down':
      return Math.floor(value);
    case 'up':
      return Math.ceil(value);
    case 'nearest-away':
      return value < 0 ? -Math.round(-value) : Math.round(value);
    case 'nearest-even': {
      const nearest = Math.round(value);
      return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
    }
  }
}

/** Whether a result too large for its format becomes the largest number, and not an infinity. */
export function overflowStaysFinite(negative: boolean, rounding: Rounding): boolean {
  return rounding === 'zero' || rounding === (negative ? 'up' : 'down');
}

/** The value in `format` that `value` rounds to. An overflow may give an infinity that the format lacks. */
export function roundToFormat(
  value: number,
  format: NumberFormat,
  rounding: Rounding = 'nearest-even',
): number {
  if (!Number.isFinite(value) || value === 0) return value;
  const step = powerOfTwo(Math.max(exponentOf(value), 1 - format.bias) - format.fractionBits);
  // A quotient that underflows must still count as above zero.
  const steps = value / step || Math.sign(value) * Number.MIN_VALUE;
  const rounded = roundToInteger(steps, rounding) * step;
  if (Math.abs(rounded) <= format.largest) return rounded;
  return Math.sign(value) * (overflowStaysFinite(value < 0, rounding) ? format.largest : Infinity);
}

/**
 * Rounds and encodes. A NaN, and an infinity that the format lacks, get all bits but the sign set:
 * the GPU's own NaN, or the largest number of a format without one.
 */
export function encodeFloat(value: number, format: NumberFormat, rounding?: Rounding): number {
  const { exponentBits, fractionBits, bias } = format;
  const signBit = powerOfTwo(exponentBits + fractionBits);
  if (Number.isNaN(value)) return signBit - 1;
  const sign = isNegative(value) ? signBit : 0;
  const magnitude = Math.abs(roundToFormat(value, format, rounding));
  if (magnitude === Infinity) return sign + signBit - (format.specials === 'ieee' ? 1 << fractionBits : 1);
  const exponent = Math.max(exponentOf(magnitude), 1 - bias);
  return sign + ((exponent + bias - 1) << fractionBits) + magnitude * powerOfTwo(fractionBits - exponent);
}

/** Bits above the format's own are ignored. */
export function decodeFloat(bits: number, format: NumberFormat): number {
  const { exponentBits, fractionBits, bias, specials } = format;
  const sign = (bits >>> (exponentBits + fractionBits)) & 1 ? -1 : 1;
  const topExponent = (1 << exponentBits) - 1;
  const exponent = (bits >>> fractionBits) & topExponent;
  const one = 1 << fractionBits;
  const fraction = bits & (one - 1);
  if (exponent === topExponent) {
    if (specials === 'ieee') return fraction === 0 ? sign * Infinity : NaN;
    if (specials === 'nan-only' && fraction === one - 1) return NaN;
  }
  const significand = exponent === 0 ? fraction : one + fraction;
  return sign * significand * powerOfTwo(Math.max(exponent, 1) - bias - fractionBits);
}
