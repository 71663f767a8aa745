// Constants, names and strings as MLIR writes them.
import { decodeFloat } from '../../base/number-formats';
import { chunksOf } from '../emit/words';
import { bitsOf, formatOf, isInteger, literalBits, type Element } from '../model/elements';
import { elementText, type TileType } from '../model/types';

function valueOf(bits: bigint, element: Element): number {
  const format = formatOf(element);
  if (format) return decodeFloat(Number(element === 'tf32' ? bits >> 13n : bits), format);
  if (element === 'e8m0') return bits === 255n ? NaN : 2 ** (Number(bits) - 127);
  return new Float64Array(BigUint64Array.of(bits).buffer)[0] ?? NaN;
}

/** A short decimal that gives the same bits, or else the bits. */
export function elementLiteral(bits: bigint, element: Element): string {
  if (element === 'i1') return String(bits !== 0n);
  if (isInteger(element)) return String(BigInt.asIntN(bitsOf(element), bits));
  const value = valueOf(bits, element);
  for (let digits = 6; Number.isFinite(value) && digits <= 17; digits++) {
    const plain = Object.is(value, -0) ? '-0' : String(Number(value.toPrecision(digits)));
    const text = plain.replace(/^-?\d+(?=e|$)/, '$&.0');
    if (literalBits(text, element) === bits) return text;
  }
  return `0x${bits.toString(16).toUpperCase()}`;
}

export function tileLiteral(values: readonly bigint[], { shape, element }: TileType): string {
  const nested = (values.length > 1 ? shape : []).reduceRight(
    (items, size) => chunksOf(items, size).map((row) => `[${row.join(', ')}]`),
    values.map((bits) => elementLiteral(bits, element)),
  );
  return `<${elementText(element, 'cuda_tile')}: ${nested.join()}>`;
}

export function stringLiteral(text: string): string {
  const escaped = [...new TextEncoder().encode(text)].map((byte) =>
    byte < 32 || byte > 126 || byte === 34 || byte === 92
      ? `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`
      : String.fromCharCode(byte),
  );
  return `"${escaped.join('')}"`;
}

export const symbolText = (name: string): string =>
  `@${/^[a-z_][\w$.]*$/i.test(name) ? name : stringLiteral(name)}`;
