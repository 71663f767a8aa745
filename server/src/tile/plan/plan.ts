// Every choice that the lowering follows. It emits nothing, so hover can afford it.
import { swizzled, type Arrangement } from '../layout/shared';
import { storedBitsOf } from '../model/elements';
import { wholeTile } from '../model/operations';
import { opsIn, resultOf, type Op, type TileFunction, type TileValue } from '../model/program';
import { scheduleOf, type Schedule } from '../model/schedule';
import { countOf, isPowerOfTwo } from '../model/types';
import type { Target } from '../targets/target';
import { planLayouts, type Placement } from './layouts';
import { arrangeOperand, planMultiplies, roleOf, type MultiplyPlan } from './multiplies';
import { planPipeline, type Pipeline } from './pipelines';
import { isTensorCopy, planWaits } from './waits';

export interface Plan {
  readonly ops: readonly Op[];
  readonly schedule: Schedule;
  readonly threads: number;
  readonly multiplies: ReadonlyMap<Op, MultiplyPlan>;
  readonly placements: ReadonlyMap<TileValue, Placement>;
  /** By loop. */
  readonly pipelines: ReadonlyMap<Op, Pipeline>;
  /** The shared buffers whose sizes are powers of two. Any other is plain row-major. */
  readonly buffers: ReadonlyMap<TileValue, Arrangement>;
  readonly waits: ReadonlyMap<Op, number>;
}

/** What the stages of a pipeline leave for exchanges. */
const reservedBytes = 16 * 1024;

function arrangeBuffer(
  buffer: TileValue,
  multiplies: Plan['multiplies'],
  target: Target,
): Arrangement | undefined {
  const tile = wholeTile(buffer.type);
  if (!tile?.shape.every(isPowerOfTwo)) return undefined;
  const [bits, last] = [storedBitsOf(tile.element), tile.shape.length - 1];
  const user = buffer.users.find((each) => multiplies.has(each));
  const plan = user && multiplies.get(user);
  if (!plan || buffer.users.some(isTensorCopy)) return swizzled(tile.shape, bits, last);
  const { instruction } = plan;
  const needsKMajor =
    instruction?.kind === 'shared' && instruction.needsKMajor && roleOf(buffer, user) === 'rhs';
  return arrangeOperand(plan, roleOf(buffer, user), tile, needsKMajor ? 0 : last, target);
}

/** The function must have no errors. */
export function planKernel(fn: TileFunction, target: Target): Plan {
  const [ops, schedule] = [opsIn(fn.body), scheduleOf(fn)];
  const { threads, multiplies } = planMultiplies(ops, schedule, target);
  const buffers = new Map<TileValue, Arrangement>();
  let room = target.chip.sharedBytes - reservedBytes;
  for (const buffer of ops.filter(({ name }) => name === 'tile.alloc_shared').map(resultOf)) {
    const arrangement = arrangeBuffer(buffer, multiplies, target);
    const tile = wholeTile(buffer.type);
    if (arrangement) buffers.set(buffer, arrangement);
    if (tile) room -= (countOf(tile.shape) * storedBitsOf(tile.element)) / 8;
  }
  // The author's own copies would be counted among the pipeline's groups.
  const hasCopies = ops.some(({ name }) => name === 'tile.cp_async');
  const pipelines = new Map<Op, Pipeline>();
  for (const loop of target.asyncCopies && !hasCopies ? ops.filter(({ name }) => name === 'for') : []) {
    const pipeline = planPipeline(loop, { schedule, multiplies, target, room });
    if (pipeline) pipelines.set(loop, pipeline);
  }
  const staged = new Set([...pipelines.values()].flatMap(({ loads }) => [...loads.keys()]));
  const placements = planLayouts(fn.body, { threads, vector: schedule.vector, multiplies, staged });
  return {
    ops,
    schedule,
    threads,
    multiplies,
    placements,
    pipelines,
    buffers,
    waits: hasCopies ? planWaits(fn.body) : new Map(),
  };
}
