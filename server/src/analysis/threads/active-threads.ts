import { getOrCreate, at } from '../../base/collections';
import { successorsOf, type Block } from '../../ir/module';
import type { ControlFlow } from '../control-flow';
import type { Reconvergence } from '../reconvergence';
import { type Lanes, valueInThread } from './lanes';
import type { Launch } from './launch';
import { isExact, type ThreadValue } from './value';
import { Variance, warpOf, warpSize } from './variance';

/** The threads that can execute a block, of those that entered the function. */
export interface ActiveThreads {
  /** 1 for each of them. Absent if all can. */
  readonly mask: Uint8Array | undefined;
  /** If one of them executes it, all of them do. */
  readonly isCertain: boolean;
  /** The nearest block on the way that only some inputs lead to, if any. */
  readonly guard?: Block;
}

/** What is known of the branches of a function. */
export interface Paths {
  choiceAt(block: Block): ThreadValue | undefined;
  canTake(from: Block, to: Block): boolean;
}

export const allThreads: ActiveThreads = { mask: undefined, isCertain: true };
export const someThreads: ActiveThreads = { mask: undefined, isCertain: false };

export function isActive({ mask }: ActiveThreads, thread: number): boolean {
  return !mask || mask[thread] === 1;
}

export function isNobody({ mask }: ActiveThreads): boolean {
  return mask !== undefined && !mask.includes(1);
}

export function activeInBoth(outer: ActiveThreads, inner: ActiveThreads): ActiveThreads {
  if (outer === allThreads || inner === allThreads) return outer === allThreads ? inner : outer;

  return {
    mask: outer.mask && inner.mask ? intersectionOf(outer.mask, inner.mask) : (outer.mask ?? inner.mask),
    isCertain: outer.isCertain && inner.isCertain,
    guard: inner.guard ?? outer.guard,
  };
}

/** Those of the threads in one block that go on to another. */
export function alongEdge(
  paths: Paths,
  reconvergence: Reconvergence,
  from: Block,
  to: Block,
  before: ActiveThreads,
): ActiveThreads {
  const choice = paths.choiceAt(from);
  if (!choice || (isExact(choice) && !choice.lanes)) return before;
  if (!choice.lanes || !isExact(choice)) {
    const othersTrap = reconvergence.successors(from).length === 1 && reconvergence.alwaysReaches(from, to);
    if (othersTrap) return before;
    return {
      mask: before.mask,
      isCertain: before.isCertain && choice.variance === Variance.Block,
      guard: to,
    };
  }
  const taking = threadsTaking(choice.lanes, choice.offset, successorsOf(from), to);
  return { ...before, mask: before.mask ? intersectionOf(before.mask, taking) : taking };
}

/** The branches of a module test the same few conditions, such as being thread 0. */
const masksByChoice = new WeakMap<Lanes, Map<string, Uint8Array>>();

function threadsTaking(lanes: Lanes, offset: number, targets: readonly Block[], to: Block): Uint8Array {
  const find = (): Uint8Array =>
    Uint8Array.from(lanes.values, (value) => Number(targets[offset + value] === to));
  if (targets.length > 2) return find();
  const known = getOrCreate(masksByChoice, lanes, () => new Map<string, Uint8Array>());
  return getOrCreate(known, `${offset} ${targets[0] === to} ${targets[1] === to}`, find);
}

function intersectionOf(left: Uint8Array, right: Uint8Array): Uint8Array {
  const both = new Uint8Array(left.length);
  for (let thread = 0; thread < both.length; thread++)
    both[thread] = (left[thread] ?? 0) & (right[thread] ?? 0);
  return both;
}

function haveSameThreads({ mask: left }: ActiveThreads, { mask: right }: ActiveThreads): boolean {
  return left === right || (!!left && !!right && left.every((bit, thread) => bit === right[thread]));
}

/** Which path each thread took is not tracked, so a block is certain only if all paths bring the same threads. */
function merge(ways: readonly ActiveThreads[], block: Block): ActiveThreads {
  const first = at(ways, 0);
  if (ways.every((way) => way === first)) return first;
  if (ways.every((way) => haveSameThreads(way, first))) {
    return { mask: first.mask, isCertain: ways.every((way) => way.isCertain), guard: block };
  }
  const mask = ways.every((way) => way.mask)
    ? first.mask?.map((_, thread) => Number(ways.some((way) => isActive(way, thread))))
    : undefined;
  return { mask, isCertain: false, guard: block };
}

/** Lacks the blocks that no thread executes. */
export function findActiveThreads(
  paths: Paths,
  flow: ControlFlow,
  reconvergence: Reconvergence,
): Map<Block, ActiveThreads> {
  const active = new Map([[at(flow.order, 0), allThreads]]);
  for (const block of flow.order.slice(1)) {
    const dominator = flow.dominators.parentOf(block);
    const above = dominator && active.get(dominator);
    if (!above) continue;
    // Threads that trap at a test of their index never arrive, so that test still narrows the rest.
    const isJoin = block.predecessors.length > 1 || flow.loops.loopsLeft(dominator, block).length > 0;
    if (isJoin && reconvergence.alwaysReaches(dominator, block)) {
      active.set(block, above);
      continue;
    }
    const ways = [...new Set(block.predecessors)].flatMap((from) => {
      const before = active.get(from);
      return before && paths.canTake(from, block) && reconvergence.goesOn(from)
        ? [alongEdge(paths, reconvergence, from, block, before)]
        : [];
    });
    const threads = ways.length > 0 ? merge(ways, block) : undefined;
    if (threads && !isNobody(threads)) active.set(block, threads);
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
    const isSameWarp = warpOf(previous) === warpOf(thread);
    return isSameWarp && valueInThread(value, previous) !== valueInThread(value, thread);
  });
}
