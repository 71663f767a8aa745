// The types of a launch's values, and their bytes.
import { decodeFloat, encodeFloat, numberFormats } from '../../base/number-formats';

// prettier-ignore
export const elementSizes = { i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f16: 2, bf16: 2, f32: 4, f64: 8 } as const;
export type ElementType = keyof typeof elementSizes;

export function isFloatElement(type: ElementType): boolean {
  return type.includes('f');
}

export function writeFloatElement(view: DataView, type: ElementType, index: number, value: number): void {
  if (type === 'f64') view.setFloat64(8 * index, value, true);
  else if (type === 'f16' || type === 'bf16') {
    view.setUint16(2 * index, encodeFloat(value, numberFormats[type]), true);
  } else view.setFloat32(4 * index, value, true);
}

export function writeIntegerElement(view: DataView, type: ElementType, index: number, value: bigint): void {
  const size = elementSizes[type];
  if (size === 8) view.setBigUint64(8 * index, value, true);
  else if (size === 4) view.setUint32(4 * index, Number(value), true);
  else if (size === 2) view.setUint16(2 * index, Number(value), true);
  else view.setUint8(index, Number(value));
}

/** The fewest digits that read back as the same float. Whole numbers stay exact. */
function shortest(value: number): number {
  if (Number.isInteger(value)) return value;
  for (let digits = 6; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}

function spelled(value: number): number | string {
  if (Number.isFinite(value)) return value;
  return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
}

const readers: Readonly<Record<ElementType, (view: DataView, offset: number) => number | string>> = {
  i8: (view, offset) => view.getInt8(offset),
  u8: (view, offset) => view.getUint8(offset),
  i16: (view, offset) => view.getInt16(offset, true),
  u16: (view, offset) => view.getUint16(offset, true),
  i32: (view, offset) => view.getInt32(offset, true),
  u32: (view, offset) => view.getUint32(offset, true),
  i64: (view, offset) => String(view.getBigInt64(offset, true)),
  u64: (view, offset) => String(view.getBigUint64(offset, true)),
  f16: (view, offset) => spelled(decodeFloat(view.getUint16(offset, true), numberFormats.f16)),
  bf16: (view, offset) => spelled(decodeFloat(view.getUint16(offset, true), numberFormats.bf16)),
  f32: (view, offset) => spelled(shortest(view.getFloat32(offset, true))),
  f64: (view, offset) => spelled(view.getFloat64(offset, true)),
};

/** A buffer's values, spelled as in a launch file. */
export function readElements(type: ElementType, bytes: Uint8Array): (number | string)[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [size, read] = [elementSizes[type], readers[type]];
  return Array.from({ length: bytes.length / size }, (_, index) => read(view, index * size));
}
