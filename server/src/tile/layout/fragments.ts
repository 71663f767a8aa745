// How the operands of a matrix instruction lie in a wave, and how a larger multiply is dealt out to waves.
import type { ProductSizes } from '../model/operations';
import { bitsBelow, type Layout } from './layout';

/** One bit of a coordinate: of the batch, of M, N or K, or none, for a copy. */
export interface Bit {
  readonly axis: 'b' | 'm' | 'n' | 'k' | '-';
  readonly step: number;
}

export interface Fragment {
  readonly registers: readonly Bit[];
  /** The bits of a lane's number, and then those of the waves that one instruction takes. */
  readonly threads: readonly Bit[];
}

export const copy: Bit = { axis: '-', step: 0 };

const parse = (text: string): Bit[] =>
  text
    .split(' ')
    .filter(Boolean)
    .map((word) => ({ axis: word[0] as Bit['axis'], step: Number(word.slice(1)) }));

/** Lowest bit first: `fragment('n1 m8', 'n2 n4 m1 m2 m4')` puts column 2 in lane 1, and row 8 in register 2. */
export const fragment = (registers: string, threads: string): Fragment => ({
  registers: parse(registers),
  threads: parse(threads),
});

/** Such as `k4 k8`, for the steps from 4 up to a size of 16. */
export const stepsText = (axis: string, from: number, size: number): string =>
  bitsBelow(size)
    .filter((step) => step >= from)
    .map((step) => axis + step)
    .join(' ');

export const stepsOf = (axis: Bit['axis'], from: number, size: number): Bit[] =>
  parse(stepsText(axis, from, size));

export const sizeAlong = ({ registers, threads }: Fragment, axis: Bit['axis']): number =>
  2 ** [...registers, ...threads].filter((bit) => bit.axis === axis).length;

/** The bits of the result that one instruction does not cover. */
export interface Deal {
  /** One for each remaining bit of a thread's number. */
  readonly waves: readonly Bit[];
  /** Those for which a wave repeats the instruction, N first. */
  readonly repeats: readonly Bit[];
}

export interface DealOptions {
  /** How many waves should lie along M and along N. By default the longer side is halved first. */
  readonly grid?: readonly number[];
  /** A wave's part is never narrower. */
  readonly leastN?: number;
}

export function deal(
  c: Fragment,
  sizes: ProductSizes,
  threadCount: number,
  { grid, leastN = 1 }: DealOptions,
): Deal {
  const batch = stepsOf('b', 1, sizes.batch);
  const rows = stepsOf('m', sizeAlong(c, 'm'), sizes.m);
  const columns = stepsOf('n', sizeAlong(c, 'n'), sizes.n);
  const waves = bitsBelow(threadCount)
    .slice(c.threads.length)
    .map((_, position): Bit => {
      const [row, column] = [rows.at(-1)?.step ?? 0, columns.at(-1)?.step ?? 0];
      const prefersRows = grid ? 2 ** position < (grid[0] ?? 1) : row >= column;
      const side = row > 0 && (prefersRows || column < leastN) ? rows : column >= leastN ? columns : [];
      return batch.pop() ?? side.pop() ?? copy;
    });
  return { waves, repeats: [...columns, ...rows, ...batch] };
}

/** The layout of a batch of matrices whose rows and columns are two of the axes. Other bits make copies. */
export function layoutOf(
  { registers, threads }: Fragment,
  axes: 'mn' | 'mk' | 'kn',
  rows: number,
  columns: number,
): Layout {
  const indexOf = ({ axis, step }: Bit): number => {
    if (axis === 'b') return step * rows * columns;
    return axis === axes[0] && step < rows ? step * columns : axis === axes[1] && step < columns ? step : 0;
  };
  return { registers: registers.map(indexOf), threads: threads.map(indexOf) };
}

/** One instruction's fragment, spread over the block and repeated along the bits that matter to an operand. */
export function spread(one: Fragment, { waves, repeats }: Deal, ignored?: Bit['axis']): Fragment {
  return {
    registers: [...one.registers, ...repeats.filter(({ axis }) => axis !== ignored)],
    threads: [...one.threads, ...waves],
  };
}
