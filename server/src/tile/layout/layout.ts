// Every size is a power of two, so an element's row-major index is a string of bits, and a layout says which
// bit of a thread's number, or of a register's, gives each of them. A reshape then changes nothing, and a
// transpose or broadcast only moves or drops bits.
import { at } from '../../base/collections';
import { countOf } from '../model/types';

export interface Layout {
  /** What each bit of a register's number adds to the index: a power of two, or 0 for a copy. */
  readonly registers: readonly number[];
  /** Likewise for a thread's number, lanes first. */
  readonly threads: readonly number[];
  /** Added to every index, in a layout of only part of a tile. */
  readonly origin?: number;
}

/** 1, 2, 4 … below a size. */
export const bitsBelow = (size: number): number[] =>
  Array.from({ length: Math.log2(size) }, (_, bit) => 2 ** bit);

export const strideOf = (shape: readonly number[], axis: number): number => countOf(shape.slice(axis + 1));

/** The bits of the index that make up one axis, lowest first. */
export const axisBits = (shape: readonly number[], axis: number): number[] =>
  bitsBelow(at(shape, axis)).map((bit) => bit * strideOf(shape, axis));

export const coordinateOf = (index: number, shape: readonly number[], axis: number): number =>
  Math.floor(index / strideOf(shape, axis)) % at(shape, axis);

export const keyOf = ({ registers, threads, origin = 0 }: Layout): string =>
  `${registers.join()};${threads.join()};${origin}`;

/** The XOR of each subset of the images, in the order of counting. */
export function combinations(images: readonly number[], origin = 0): number[] {
  const all = [origin];
  for (const image of images) for (const earlier of [...all]) all.push(earlier ^ image);
  return all;
}

/** What each register adds to its thread's index. */
export const indicesOf = ({ registers, origin }: Layout): number[] => combinations(registers, origin);

/** `move` must treat each bit of an index on its own. */
export function mapLayout(
  { registers, threads, origin = 0 }: Layout,
  move: (index: number) => number,
): Layout {
  return { registers: registers.map(move), threads: threads.map(move), origin: move(origin) };
}

/** The layout with no copies among a thread's registers. */
export const withoutCopies = (layout: Layout): Layout => ({
  ...layout,
  registers: [...new Set(layout.registers)].filter(Boolean),
});

/** Where each wanted register is among those held. Undefined if threads would have to exchange elements. */
export function registersFor(held: Layout, wanted: Layout): number[] | undefined {
  if (held.threads.some((bit, position) => bit !== wanted.threads[position])) return undefined;
  const own = held.registers.reduce((mask, bit) => mask | bit, 0);
  const shift = (wanted.origin ?? 0) ^ (held.origin ?? 0);
  if ([shift, ...wanted.registers].some((bits) => bits & ~own)) return undefined;
  const numberOf = (index: number): number =>
    held.registers.reduce((sum, bit, position) => sum + (index & bit ? 2 ** position : 0), 0);
  return combinations(wanted.registers.map(numberOf), numberOf(shift));
}

/** The registers in groups that differ only in some bits, each group in the order of those. */
export function groupsOf(layout: Layout, inner: readonly number[]): { index: number; registers: number[] }[] {
  const outer = layout.registers.filter((bit) => !inner.includes(bit));
  const numberOf = (bit: number): number => 2 ** layout.registers.indexOf(bit);
  const firsts = combinations(outer.map(numberOf));
  const offsets = combinations(inner.map(numberOf));
  return combinations(outer, layout.origin).map((index, group) => ({
    index,
    registers: offsets.map((offset) => at(firsts, group) + offset),
  }));
}

/** Neighbouring threads get neighbouring runs along `axis`. Runs shrink before any thread goes idle. */
export function blocked(
  shape: readonly number[],
  threadCount: number,
  run = 1,
  axis = shape.length - 1,
): Layout {
  const others = shape
    .map((_, dimension) => dimension)
    .filter((dimension) => dimension !== axis)
    .reverse();
  const bits = shape.length === 0 ? [] : [axis, ...others].flatMap((dimension) => axisBits(shape, dimension));
  const length = Math.max(1, Math.min(run, shape[axis] ?? 1, countOf(shape) / threadCount));
  const inRun = bits.splice(0, Math.log2(length));
  const threads = bitsBelow(threadCount).map(() => bits.shift() ?? 0);
  return { registers: [...inRun, ...bits], threads };
}

/** From an index of `from` to that of `to`, where axis d of `from` is axis `axes[d]` of `to`. Bits that `to` lacks are dropped. */
export function indexMap(
  from: readonly number[],
  to: readonly number[],
  axes: readonly number[],
): (index: number) => number {
  return (index) =>
    axes.reduce(
      (sum, axis, dimension) =>
        sum + (axis < 0 ? 0 : (coordinateOf(index, from, dimension) % at(to, axis)) * strideOf(to, axis)),
      0,
    );
}

/** From an index of a broadcast tile to that of its source, whose axes are its last. */
export const broadcastMap = (
  result: readonly number[],
  source: readonly number[],
): ((index: number) => number) =>
  indexMap(
    result,
    source,
    result.map((_, axis) => axis - (result.length - source.length)),
  );

/** The axis whose first elements a thread or its neighbour holds, or -1. */
export function runningAxis(shape: readonly number[], { registers, threads }: Layout): number {
  const startingWith = (bit: number | undefined): number =>
    shape.findIndex((_, axis) => axisBits(shape, axis)[0] === (bit ?? 0));
  const inRegisters = startingWith(registers[0]);
  const inLanes = startingWith(threads[0]);
  return inRegisters >= 0 ? inRegisters : inLanes;
}
