import { volumeOf } from '../launch/launch';
import type { Operation } from '../program/routine';
import { acquireView, orderBlock, orderWarps, viewOfLanes } from '../races/ordering';
import { emptyView, joinViews, type View } from '../races/views';
import type { Block, Cluster } from './block';
import { kernelPcOf, type Frame } from './frame';
import { countBits, firstLane, warpSize, type LaneMask } from './lanes';
import { findingAt, noteAt } from './machine';
import { reportReturnByIndex, reportSkipping } from './skipping';
import type { Strand, Warp } from './warp';

const barrierCount = 16;

export interface BarrierWait {
  readonly kind: 'barrier';
  readonly operation: Operation;
  readonly id: number;
  /** Absent if it is for the whole block. */
  readonly threads: number | undefined;
  readonly isAligned: boolean;
  /** False for `bar.arrive`, which waits only for the rest of its warp. */
  readonly blocks: boolean;
  /** How many of these lanes brought a true predicate. */
  readonly votes: number;
  readonly finish?: (frame: Frame, mask: LaneMask, votes: number, voters: number) => void;
}

/** A barrier that some warps have reached. As on a GPU, it counts whole warps. */
export interface Barrier {
  readonly first: BarrierWait;
  readonly firstWarp: Warp;
  readonly kernelPc: number;
  readonly warps: Warp[];
  readonly waiting: Strand[];
  arrivedView: View;
  votes: number;
  voters: number;
}

function checkOperands(warp: Warp, { id, threads, blocks }: BarrierWait): void {
  const { machine } = warp;
  if (id >= barrierCount) machine.fault('invalid-barrier', `there is no barrier ${id}; they go from 0 to 15`);
  if (threads === undefined) return;
  const launched = volumeOf(machine.launch.block);
  if (threads % warpSize !== 0 || (threads === 0 && !blocks)) {
    machine.fault('invalid-barrier', `a barrier's count must be a positive multiple of 32, not ${threads}`);
  }
  if (threads > warp.block.warps.length * warpSize) {
    machine.fault(
      'invalid-barrier',
      `barrier ${id} waits for ${threads} threads, but the block has ${launched}`,
    );
  }
}

function splitMessage(here: string, there: string): string {
  return `${here} reaches this barrier while ${there} waits at another; all must reach the same one`;
}

export function arriveAtBarrier(frame: Frame, mask: LaneMask, wait: BarrierWait): void {
  const { warp } = frame;
  checkOperands(warp, wait);
  for (const { wait: other, mask: others } of warp.strands) {
    if (other?.kind !== 'barrier' || other.operation === wait.operation) continue;
    if (!other.isAligned && !wait.isAligned) continue;
    const message = splitMessage(warp.threadName(firstLane(mask)), warp.threadName(firstLane(others)));
    warp.machine.fault('divergent-barrier', message, [noteAt(other.operation, 'the other barrier')]);
  }
  warp.strandOf(mask).wait = wait;
  warp.polling.interactions++;
  settleWarpAtBarrier(warp);
}

const isForBlock = (wait: BarrierWait): boolean => !wait.threads;

function checkSameInstruction(warp: Warp, wait: BarrierWait, { first, firstWarp }: Barrier): void {
  if (wait.operation === first.operation) return;
  if (![wait, first].every((each) => each.isAligned && isForBlock(each))) return;
  const message = splitMessage(
    warp.threadName(firstLane(warp.live)),
    firstWarp.threadName(firstLane(firstWarp.live)),
  );
  const related = [noteAt(first.operation, 'the other barrier')];
  warp.machine.report(
    `split ${wait.operation.id}`,
    findingAt(wait.operation, 'divergent-barrier', message, related),
  );
}

/** Counts a warp as arrived once all its threads wait at one barrier. */
export function settleWarpAtBarrier(warp: Warp): void {
  const { block, strands } = warp;
  const [leader] = strands;
  const first = leader?.wait;
  if (!leader || first?.kind !== 'barrier') return;
  if (strands.some(({ wait }) => wait?.kind !== 'barrier' || wait.id !== first.id)) return;
  const barrier = (block.barriers[first.id] ??= {
    first,
    firstWarp: warp,
    kernelPc: kernelPcOf(leader.frame, first.operation.pc),
    warps: [],
    waiting: [],
    arrivedView: emptyView,
    votes: 0,
    voters: 0,
  });
  checkSameInstruction(warp, first, barrier);
  barrier.warps.push(warp);
  if (first.threads) barrier.arrivedView = joinViews(barrier.arrivedView, viewOfLanes(warp, warp.launched));
  for (const strand of strands) {
    const wait = strand.wait as BarrierWait;
    barrier.votes += wait.votes;
    barrier.voters += countBits(strand.mask);
    if (wait.blocks) barrier.waiting.push(strand);
    else strand.wait = undefined;
  }
  settleBarrier(block, first.id);
}

/** How many warps a barrier waits for. One for the whole block does not wait for those that have exited. */
export function expectedWarps(block: Block, { first, warps }: Barrier): number {
  const counted = (first.threads ?? 0) / warpSize;
  if (counted > 0 && counted < block.warps.length) return counted;
  return block.liveWarps + warps.filter((warp) => warp.live === 0).length;
}

export function settleBarrier(block: Block, id: number): void {
  const barrier = block.barriers[id];
  if (!barrier || barrier.warps.length < expectedWarps(block, barrier)) return;
  block.barriers[id] = undefined;
  const { first, waiting, votes, voters } = barrier;
  if (isForBlock(first)) {
    orderBlock(block);
    if (first.isAligned) {
      for (const warp of block.warps) {
        reportSkipping(
          warp,
          warp.launched & ~warp.live,
          first.operation,
          barrier.kernelPc,
          'divergent-barrier',
        );
        reportReturnByIndex(warp, first.operation, barrier.kernelPc);
      }
    }
  } else orderWarps(waiting, barrier.arrivedView);
  for (const strand of waiting) {
    (strand.wait as BarrierWait).finish?.(strand.frame, strand.mask, votes, voters);
    strand.wait = undefined;
  }
}

export function arriveAtClusterBarrier(warp: Warp, mask: LaneMask): void {
  const { cluster } = warp.block;
  cluster.arrivedView = joinViews(cluster.arrivedView, viewOfLanes(warp, mask));
  warp.clusterArrivals |= mask;
  warp.polling.interactions++;
  settleClusterBarrier(cluster);
}

export function waitAtClusterBarrier(warp: Warp, mask: LaneMask): void {
  const early = mask & warp.clusterArrivals;
  acquireView(warp, mask & ~early, warp.block.cluster.completedView);
  if (early !== 0) warp.strandOf(early).wait = { kind: 'cluster', operation: warp.machine.operation };
}

export function settleClusterBarrier(cluster: Cluster): void {
  if (cluster.arrivedView === emptyView) return;
  const warps = cluster.blocks.flatMap((block) => block.warps);
  if (warps.some((warp) => (warp.live & ~warp.clusterArrivals) !== 0)) return;
  [cluster.completedView, cluster.arrivedView] = [cluster.arrivedView, emptyView];
  for (const warp of warps) {
    warp.clusterArrivals = 0;
    for (const strand of warp.strands) {
      if (strand.wait?.kind !== 'cluster') continue;
      acquireView(warp, strand.mask, cluster.completedView);
      strand.wait = undefined;
    }
  }
}
