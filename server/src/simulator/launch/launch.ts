import { decodeFloat, encodeFloat, numberFormats } from '../../base/number-formats';
import type { Swizzle } from '../memory/swizzle';

export const launchVersion = 1;

export type Dimensions = readonly [x: number, y: number, z: number];

export function volumeOf([x, y, z]: Dimensions): number {
  return x * y * z;
}

export function coordinatesIn([x, y]: Dimensions, index: number): Dimensions {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / (x * y))];
}

export const launchLimits = {
  threadsInBlock: 1024,
  blockDepth: 64,
  blocks: 2 ** 20,
  blocksInCluster: 16,
  /** The most that any GPU gives a block. */
  sharedBytes: 227 * 1024,
  bufferElements: 2 ** 24,
} as const;

// prettier-ignore
export const elementSizes = { i8: 1, u8: 1, i16: 2, u16: 2, i32: 4, u32: 4, i64: 8, u64: 8, f16: 2, bf16: 2, f32: 4, f64: 8 } as const;
export type ElementType = keyof typeof elementSizes;

export function isFloatElement(type: ElementType): boolean {
  return type.includes('f');
}

export const tensorMapBytes = 128;

/** What `cuTensorMapEncodeTiled` is given. Each list starts with the dimension whose elements are neighbours. */
export interface TensorMap {
  readonly type: ElementType;
  /** In bytes, from the start of the buffer. */
  readonly offset: number;
  readonly sizes: readonly number[];
  /** In bytes, one for each dimension. */
  readonly strides: readonly number[];
  readonly box: readonly number[];
  readonly swizzle: Swizzle;
  readonly fill: 'zero' | 'nan';
}

export interface ValuesArgument {
  readonly kind: 'scalar' | 'buffer';
  readonly type: ElementType;
  readonly bytes: Uint8Array;
}

export type LaunchArgument =
  | ValuesArgument
  | { readonly kind: 'struct'; readonly bytes: Uint8Array }
  /** `buffer` is the index of another argument, or a buffer that only this map reaches. */
  | { readonly kind: 'tensor-map'; readonly map: TensorMap; readonly buffer: number | ValuesArgument };

/** The buffer whose values are reported under this argument's index. */
export function ownBuffer(argument: LaunchArgument): ValuesArgument | undefined {
  if (argument.kind === 'tensor-map')
    return typeof argument.buffer === 'number' ? undefined : argument.buffer;
  return argument.kind === 'buffer' ? argument : undefined;
}

export interface Launch {
  readonly kernel: string;
  readonly grid: Dimensions;
  readonly block: Dimensions;
  readonly cluster: Dimensions | undefined;
  readonly dynamicSharedBytes: number;
  readonly args: readonly LaunchArgument[];
}

export type JsonPath = readonly (string | number)[];

/** A fault of the launch file, at the value that `path` leads to. */
export class LaunchError extends Error {
  constructor(
    readonly path: JsonPath,
    message: string,
  ) {
    super(message);
  }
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
