import { at } from '../../base/collections';
import { successorsOf, type Block } from '../../ir/module';
import type { ControlFlow } from '../control-flow';
import type { Reconvergence } from '../reconvergence';
import { valueInThread } from './lanes';
import type { Launch } from './launch';
import type { Solver } from './solver';
import { isExact, type ThreadValue } from './value';
import { Variance, warpSize } from './variance';

/** The threads that can execute a block, of those that entered the function. */
export interface ActiveThreads {
  /** 1 for each of them. Absent if all can. */
  readonly mask: Uint8Array | undefined;
  /** If one of them executes it, all of them do. */
  readonly isCertain: boolean;
}

export const allThreads: ActiveThreads = { mask: undefined, isCertain: true };
export const someThreads: ActiveThreads = { mask: undefined, isCertain: false };

export function isActive({ mask }: ActiveThreads, thread: number): boolean {
  return !mask || mask[thread] === 1;
}

export function activeInBoth(left: ActiveThreads, right: ActiveThreads): ActiveThreads {
  if (left === allThreads || right === allThreads) return left === allThreads ? right : left;
  const mask = left.mask?.map((bit, thread) => bit & Number(isActive(right, thread))) ?? right.mask;
  return { mask, isCertain: left.isCertain && right.isCertain };
}

function alongEdge(
  solver: Solver,
  reconvergence: Reconvergence,
  from: Block,
  to: Block,
  before: ActiveThreads,
): ActiveThreads {
  const choice = solver.choices.get(from);
  if (!choice || choice.variance === Variance.Block) return before;
  if (!choice.lanes || !isExact(choice)) {
    const othersTrap = reconvergence.successors(from).length === 1 && reconvergence.alwaysReaches(from, to);
    return othersTrap ? before : before.mask ? { mask: before.mask, isCertain: false } : someThreads;
  }
  const targets = successorsOf(from);
  const mask = new Uint8Array(choice.lanes.values.length);
  for (let thread = 0; thread < mask.length; thread++) {
    mask[thread] = Number(isActive(before, thread) && targets[valueInThread(choice, thread)] === to);
  }
  return { mask, isCertain: before.isCertain };
}

/** Which paths the threads took is not tracked, so a block that several lead to is not certain. */
function merge(paths: readonly ActiveThreads[]): ActiveThreads {
  const first = at(paths, 0);
  if (paths.every((path) => path === first)) return first;
  const mask = paths.every((path) => path.mask)
    ? first.mask?.map((_, thread) => Number(paths.some((path) => isActive(path, thread))))
    : undefined;
  return { mask, isCertain: false };
}

/** Lacks the blocks that no thread executes. In a loop, it describes the first trip. */
export function findActiveThreads(
  solver: Solver,
  flow: ControlFlow,
  reconvergence: Reconvergence,
): Map<Block, ActiveThreads> {
  const active = new Map([[at(flow.order, 0), allThreads]]);
  for (const block of flow.order.slice(1)) {
    const dominator = flow.dominators.parentOf(block);
    const above = dominator && active.get(dominator);
    if (!above || !solver.edges.has(block)) continue;
    // Threads that trap at a test of their index never arrive, so that test still narrows the rest.
    const isJoin = block.predecessors.length > 1 || flow.loops.loopsLeft(dominator, block).length > 0;
    if (isJoin && reconvergence.alwaysReaches(dominator, block)) {
      active.set(block, above);
      continue;
    }
    const paths = [...new Set(block.predecessors)].flatMap((from) => {
      const before = active.get(from);
      return before && solver.edges.get(from)?.has(block)
        ? [alongEdge(solver, reconvergence, from, block, before)]
        : [];
    });
    const threads = paths.length > 0 ? merge(paths) : undefined;
    if (threads && (threads.mask?.includes(1) ?? true)) active.set(block, threads);
  }
  return active;
}

/**
 * The threads that provably execute a block, if any does. Where the block's size is open, only
 * the first warp is sure to exist.
 */
export function activeThreadsOf(active: ActiveThreads, { shape, threads, isOrdered }: Launch): number[] {
  if (!active.isCertain) return [];
  const existing = shape ? threads : isOrdered ? Math.min(threads, warpSize) : 1;
  return Array.from({ length: existing }, (_, thread) => thread).filter((thread) => isActive(active, thread));
}

/** Whether two lanes of one warp provably hold different values. An operation for whole warps may assume that all its lanes run. */
export function differsWithinWarp(value: ThreadValue, active: ActiveThreads, launch: Launch): boolean {
  if (value.lanes?.variance !== Variance.Thread || (value.rest > Variance.Block && !isExact(value)))
    return false;
  const threads = activeThreadsOf({ mask: active.mask, isCertain: true }, launch);
  return threads.some((thread, index) => {
    const previous = threads[index - 1] ?? thread;
    const isSameWarp = Math.floor(previous / warpSize) === Math.floor(thread / warpSize);
    return isSameWarp && valueInThread(value, previous) !== valueInThread(value, thread);
  });
}
