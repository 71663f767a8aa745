import { from } from './requirements';

export type Role = 'a' | 'b' | 'c' | 'd';
export type Shape = readonly [m: number, n: number, k: number];

// prettier-ignore
export const elementBits: Readonly<Record<string, number>> = {
  b1: 1, s4: 4, u4: 4, e2m1: 4, e2m3: 8, e3m2: 8, s8: 8, u8: 8, e4m3: 8, e5m2: 8,
  f16: 16, bf16: 16, tf32: 32, f32: 32, s32: 32, f64: 64,
};

// prettier-ignore
const wideShapes: readonly Shape[] = [[16, 16, 16], [32, 8, 16], [8, 32, 16]];

/** The element types of A and B, with their accumulators. */
export const wmmaFamilies = [
  { shapes: wideShapes, inputs: ['f16'], accumulators: ['f16', 'f32'], requires: from(70) },
  { shapes: wideShapes, inputs: ['s8', 'u8'], accumulators: ['s32'], requires: from(72) },
  { shapes: [[8, 8, 32]], inputs: ['s4', 'u4'], accumulators: ['s32'], requires: from(75) },
  { shapes: [[8, 8, 128]], inputs: ['b1'], accumulators: ['s32'], requires: from(75) },
  { shapes: wideShapes, inputs: ['bf16'], accumulators: [], requires: from(80) },
  { shapes: [[16, 16, 8]], inputs: ['tf32'], accumulators: ['f32'], requires: from(80) },
  { shapes: [[8, 8, 4]], inputs: ['f64'], accumulators: ['f64'], requires: from(80) },
] as const;

export const shapeName = ([m, n, k]: Shape): string => `m${m}n${n}k${k}`;
export const bitsOf = (element: string): number => elementBits[element] ?? 32;
export const isInput = (role: Role): boolean => role === 'a' || role === 'b';

export function tileOf([m, n, k]: Shape, role: Role): { rows: number; columns: number } {
  return { rows: role === 'b' ? k : m, columns: role === 'a' ? k : n };
}

export function registerCount(shape: Shape, role: Role, element: string): number {
  if (element === 'f16' && isInput(role)) return 8;
  const { rows, columns } = tileOf(shape, role);
  return (rows * columns * bitsOf(element)) / (32 * Math.max(32, bitsOf(element)));
}
