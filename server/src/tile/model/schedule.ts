// The attributes of a function that steer its lowering.
import { productOf } from './operations';
import { numberAttribute, numbersAttribute, opsIn, type TileFunction } from './program';

export interface Schedule {
  /** The output tile of a block; by default the largest accumulator. */
  readonly block: readonly number[] | undefined;
  /** The part of it that one warp holds. */
  readonly warp: readonly number[] | undefined;
  readonly vector: number | undefined;
  readonly stages: number | undefined;
}

export function scheduleOf(fn: TileFunction): Schedule {
  const sizes = opsIn(fn.body).flatMap((op) => productOf(op)?.sizes ?? []);
  const [largest] = sizes.sort((left, right) => right.m * right.n - left.m * left.n);
  return {
    block: numbersAttribute(fn, 'block') ?? (largest && [largest.m, largest.n]),
    warp: numbersAttribute(fn, 'warp'),
    vector: numberAttribute(fn, 'vector'),
    stages: numberAttribute(fn, 'stages'),
  };
}

/** How many warps lie along each dimension of the block, if the schedule says. */
export function warpGrid({ block, warp }: Schedule): number[] | undefined {
  return block && warp && block.map((size, index) => size / (warp[index] ?? NaN));
}
