import { decodeFloat, encodeFloat, numberFormats, type NumberFormat } from '../base/number-formats';
import { floatWidths, type FloatFormat } from './types';

const narrowFormats: Partial<Record<FloatFormat, NumberFormat>> = {
  half: numberFormats.f16,
  bfloat: numberFormats.bf16,
  float: numberFormats.f32,
};

/** The letter after `0x` in a literal that gives the format's own bits, and how many digits follow. */
const ownLiterals: Partial<Record<FloatFormat, readonly [letter: string, digits: number]>> = {
  half: ['H', 4],
  bfloat: ['R', 4],
  x86_fp80: ['K', 20],
  fp128: ['L', 32],
  ppc_fp128: ['M', 32],
};

const scratch = new DataView(new ArrayBuffer(8));

function bitsOfDouble(value: number): bigint {
  scratch.setFloat64(0, value);
  return scratch.getBigUint64(0);
}

// NaNs are moved bit by bit, because arithmetic need not keep their sign and payload.
function widen(bits: bigint, format: NumberFormat): bigint {
  const value = decodeFloat(Number(bits), format);
  if (!Number.isNaN(value)) return bitsOfDouble(value);
  const sign = bits >> BigInt(format.exponentBits + format.fractionBits);
  const payload = BigInt.asUintN(format.fractionBits, bits) << BigInt(52 - format.fractionBits);
  return (sign << 63n) | (0x7ffn << 52n) | payload;
}

function narrow(doubleBits: bigint, format: NumberFormat): bigint {
  scratch.setBigUint64(0, doubleBits);
  const value = scratch.getFloat64(0);
  if (!Number.isNaN(value)) return BigInt(encodeFloat(value, format));
  const signAndExponent = BigInt.asUintN(
    format.exponentBits + 1,
    doubleBits >> BigInt(63 - format.exponentBits),
  );
  const payload = BigInt.asUintN(52, doubleBits) >> BigInt(52 - format.fractionBits);
  return (signAndExponent << BigInt(format.fractionBits)) | payload;
}

/** The spellings that came with LLVM 23: `f0x3F800000`, `+inf`, `-qnan`, `+nan(0x1)` and `0x1.8p3`. */
export const isNewerFloatLiteral = (text: string): boolean => /^(f|[-+][a-z]|[-+]?0x\w+\.)/.test(text);

/** Since LLVM 23, a decimal of seven digits stands for the nearest value of its type. */
export const isPrintedDecimal = (text: string): boolean => /^-?\d\.\d{6}e[-+]\d+$/.test(text);

function fromDouble(doubleBits: bigint, format: FloatFormat): bigint | undefined {
  const narrowFormat = narrowFormats[format];
  return narrowFormat ? narrow(doubleBits, narrowFormat) : format === 'double' ? doubleBits : undefined;
}

function parseOwnBits(digits: string, format: FloatFormat): bigint | undefined {
  if (4 * digits.length !== floatWidths[format]) return undefined;
  // The older spelling, which is kept, has the low half of 128 bits first.
  return BigInt(`0x${digits.length === 32 ? digits.slice(16) + digits.slice(0, 16) : digits}`);
}

function parseNonFinite(text: string, format: FloatFormat): bigint | undefined {
  const infinity = fromDouble(bitsOfDouble(text.startsWith('-') ? -Infinity : Infinity), format);
  if (infinity === undefined || text.endsWith('inf')) return infinity;
  const quiet = 1n << BigInt((narrowFormats[format]?.fractionBits ?? 52) - 1);
  const payload = BigInt(/0x\w+/.exec(text)?.[0] ?? 0);
  if (payload >= quiet) return undefined;
  return infinity | (text.includes('snan') ? payload || quiet >> 1n : quiet | payload);
}

function parseNewerLiteral(text: string, format: FloatFormat): bigint | undefined {
  if (text.startsWith('f')) return parseOwnBits(text.slice(3), format);
  const [, whole, fraction = '', exponent] = /0x(\w+)\.(\w*)p(.+)/i.exec(text) ?? [];
  if (whole === undefined) return parseNonFinite(text, format);
  const significand = Number(BigInt(`0x${whole}${fraction}`)) / 16 ** fraction.length;
  const value = (text.startsWith('-') ? -significand : significand) * 2 ** Number(exponent);
  return Number.isFinite(value) ? fromDouble(bitsOfDouble(value), format) : undefined;
}

/** The bits that a literal denotes; `isExact` is false if they had to be rounded, which LLVM 22 refuses. */
export function parseFloatLiteral(
  text: string,
  format: FloatFormat,
): { bits: bigint; isExact: boolean } | undefined {
  if (isNewerFloatLiteral(text)) {
    const bits = parseNewerLiteral(text, format);
    return bits === undefined ? undefined : { bits, isExact: true };
  }
  const [, letter, digits] = /^0x([KLMHR]?)(.+)/.exec(text) ?? [];
  if (letter) {
    const own = ownLiterals[format];
    return own?.[0] === letter
      ? { bits: BigInt.asUintN(4 * own[1], BigInt(`0x${digits}`)), isExact: true }
      : undefined;
  }
  if (!digits && !text.includes('.')) return undefined;
  const doubleBits = digits ? BigInt.asUintN(64, BigInt(`0x${digits}`)) : bitsOfDouble(Number(text));
  if (format === 'double') return { bits: doubleBits, isExact: true };
  const narrowFormat = narrowFormats[format];
  if (!narrowFormat) return undefined;
  const bits = narrow(doubleBits, narrowFormat);
  return { bits, isExact: widen(bits, narrowFormat) === doubleBits };
}

/** Whether rounding to the format made a number infinite, or zero. */
export function leftRange(bits: bigint, format: FloatFormat): boolean {
  const narrowFormat = narrowFormats[format];
  const value = narrowFormat && decodeFloat(Number(bits), narrowFormat);
  return !value || !Number.isFinite(value);
}

export function floatLiteral(bits: bigint, format: FloatFormat): string {
  const hex = (value: bigint, digits: number): string =>
    value.toString(16).toUpperCase().padStart(digits, '0');
  const own = ownLiterals[format];
  if (own) return `0x${own[0]}${hex(bits, own[1])}`;
  const doubleBits = format === 'float' ? widen(bits, numberFormats.f32) : bits;
  scratch.setBigUint64(0, doubleBits);
  const value = scratch.getFloat64(0);
  const decimal = value.toExponential(6).replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isFinite(value) && Object.is(Number(decimal), value) ? decimal : `0x${hex(doubleBits, 16)}`;
}
