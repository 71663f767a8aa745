// The schedules that are worth a try.
import { productOf } from '../../tile/model/operations';
import { opsIn, type TileFunction } from '../../tile/model/program';
import { countOf } from '../../tile/model/types';
import type { StatedSchedule } from './model';

const warpCounts = [1, 2, 4, 8, 16];
/** One warp's part of an accumulator is at least a tensor core's, and at most what its registers hold. */
const warpTile = { leastRows: 16, leastColumns: 8, mostElements: 32 * 256 };
const mostBlocks = 2;

function accumulatorParts([rows = 1, columns = 1]: readonly number[]): number[][] {
  const { leastRows, leastColumns, mostElements } = warpTile;
  return warpCounts
    .flatMap((down) =>
      warpCounts
        .filter((across) => warpCounts.includes(down * across))
        .map((across) => [rows / down, columns / across]),
    )
    .filter(
      ([m = 0, n = 0]) =>
        m >= Math.min(rows, leastRows) && n >= Math.min(columns, leastColumns) && m * n <= mostElements,
    );
}

/** Without a multiply only the number of warps matters, so the outer dimensions are cut first. */
function plainParts(block: readonly number[]): number[][] {
  return warpCounts
    .filter((warps) => warps === 1 || 32 * warps <= countOf(block))
    .map((warps) => {
      let left = warps;
      return block.map((size) => {
        const cuts = Math.min(size, left);
        left /= cuts;
        return size / cuts;
      });
    });
}

/** Each list holds the values of one choice, and leaves the other attributes as they are. */
export function choicesFor(fn: TileFunction): StatedSchedule[][] {
  const ops = opsIn(fn.body);
  const sums = ops.flatMap((op) => productOf(op)?.sizes ?? []).map(({ m, n }) => [m, n]);
  const tiles = ops.flatMap(({ results }) =>
    results.flatMap(({ type }) => (type.kind === 'tile' && type.shape.length > 0 ? [type.shape] : [])),
  );
  const shapes = new Map((sums.length > 0 ? sums : tiles).map((shape) => [String(shape), shape]));
  const blocks = [...shapes.values()]
    .sort((left, right) => countOf(right) - countOf(left))
    .slice(0, mostBlocks);
  const partsOf = sums.length > 0 ? accumulatorParts : plainParts;
  const canPipeline = sums.length > 0 && ops.some(({ name }) => name === 'for');
  return [
    blocks.flatMap((block) => partsOf(block).map((warp) => ({ block, warp }))),
    (canPipeline ? [1, 2, 3, 4, 5] : []).map((stages) => ({ stages })),
    [16, 8, 4, 2, 1].map((vector) => ({ vector })),
  ];
}
