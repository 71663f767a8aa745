import { encodeFloat, numberFormats, type NumberFormat } from '../../base/number-formats';

// prettier-ignore
const widths = {
  i1: 1, i4: 4, i8: 8, i16: 16, i32: 32, i64: 64, index: 64, ptr: 64,
  f16: 16, bf16: 16, tf32: 32, f32: 32, f64: 64,
  fp8_e4m3: 8, fp8_e5m2: 8, fp6_e2m3: 6, fp6_e3m2: 6, fp4_e2m1: 4, e8m0: 8,
} as const;

export type Element = keyof typeof widths;

/** How MLIR, and so `cuda_tile`, spells the small floats. */
// prettier-ignore
export const mlirNames: Readonly<Partial<Record<Element, string>>> = {
  fp8_e4m3: 'f8E4M3FN', fp8_e5m2: 'f8E5M2', fp6_e2m3: 'f6E2M3FN', fp6_e3m2: 'f6E3M2FN', fp4_e2m1: 'f4E2M1FN',
  e8m0: 'f8E8M0FNU',
};

// prettier-ignore
export const elementsByName: ReadonlyMap<string, Element> = new Map([
  ...Object.keys(widths).filter((name) => name !== 'ptr').map((name) => [name, name]),
  ...Object.entries(mlirNames).map(([element, name]) => [name, element]),
  ['fp16', 'f16'], ['fp32', 'f32'], ['fp64', 'f64'], ['fp8', 'fp8_e4m3'], ['fp6', 'fp6_e3m2'], ['fp4', 'fp4_e2m1'],
] as [string, Element][]);

export const bitsOf = (element: Element): number => widths[element];

/** In memory, `i1` and fp6 take a whole byte. */
export const storedBitsOf = (element: Element): number =>
  widths[element] === 4 ? 4 : Math.max(8, widths[element]);

export const isInteger = (element: Element): boolean => element.startsWith('i');
export const isFloat = (element: Element): boolean => !isInteger(element) && element !== 'ptr';
/** fp8, fp6 and fp4. */
export const isSmallFloat = (element: Element): boolean => element.startsWith('fp');
export const hasArithmetic = (element: Element): boolean => ['f16', 'bf16', 'f32', 'f64'].includes(element);

/** Every float has one but f64 and e8m0. */
export function formatOf(element: Element): NumberFormat | undefined {
  return (numberFormats as Readonly<Record<string, NumberFormat>>)[element.replace(/^fp\d_/, '')];
}

/** The bits of the nearest value of a float type. */
export function floatBits(value: number, element: Element): bigint {
  const format = formatOf(element);
  if (format) {
    const saturates = isSmallFloat(element) && Number.isFinite(value);
    const kept = saturates ? Math.max(-format.largest, Math.min(format.largest, value)) : value;
    return BigInt(encodeFloat(kept, format)) << (element === 'tf32' ? 13n : 0n);
  }
  if (element === 'f64') return new BigUint64Array(Float64Array.of(value).buffer)[0] ?? 0n;
  if (Number.isNaN(value)) return 255n;
  // The least scale is a subnormal float.
  if (Math.abs(value) <= 2 ** -127) return 0n;
  return BigInt(Math.min(254, (encodeFloat(Math.abs(value), numberFormats.f32) + 2 ** 22) >>> 23));
}

/** The bits that a literal stands for, or undefined if it is no value of the type. */
export function literalBits(text: string, element: Element): bigint | undefined {
  if (text === 'true' || text === 'false') return element === 'i1' ? BigInt(text === 'true') : undefined;
  if (!/^-?\d/.test(text) || text.length > 1000) return undefined;
  if (isFloat(element) && !text.includes('x')) return floatBits(Number(text), element);
  if (!/^-?(\d+|0x[\da-f]+)$/i.test(text)) return undefined;
  const value = text.startsWith('-') ? -BigInt(text.slice(1)) : BigInt(text);
  const size = 1n << BigInt(bitsOf(element));
  const least = isFloat(element) ? 0n : -size / 2n;
  return value >= least && value < size ? BigInt.asUintN(bitsOf(element), value) : undefined;
}
