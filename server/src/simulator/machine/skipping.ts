import { at } from '../../base/collections';
import { canReach, indexBranchesAwayFrom } from '../program/flow';
import type { Operation } from '../program/routine';
import { firstLane, nextLane, warpSize, type LaneMask } from './lanes';
import { findingAt, noteAt } from './machine';
import type { Warp } from './warp';

/**
 * Looks at exited lanes that a barrier or warp operation did not wait for. One that only returned is common
 * and harmless. One that stored after its last chance to get there was meant to be running, and skipped it.
 */
export function reportSkipping(
  warp: Warp,
  exited: LaneMask,
  operation: Operation,
  kernelPc: number,
  code: 'divergent-barrier' | 'divergent-warp-op',
): void {
  const { machine } = warp;
  const { kernel } = machine.program;
  for (let lane = firstLane(exited); lane < warpSize; lane = nextLane(exited, lane)) {
    const store = warp.lastStores[lane] as number;
    if (store < 0 || canReach(kernel, store, kernelPc)) continue;
    const what =
      code === 'divergent-barrier' ? 'this barrier' : `this ${operation.name}, whose mask names it`;
    const message = `${warp.threadName(lane)} never reaches ${what}: it goes on to store, and exits`;
    const related = [noteAt(at(kernel.operations, store), 'it stores here')];
    // A store on a path of its own may be the last act of an early return.
    const severity = canReach(kernel, kernelPc, store) ? 'error' : 'warning';
    machine.report(`skipped ${operation.id}`, findingAt(operation, code, message, related, severity));
    warp.lastStores.fill(-1);
    return;
  }
}

/**
 * An early return is no bounds guard if it splits a warp by a constant thread index: the barrier is then under
 * a condition such as `tid < 16`. A GPU lets the others through, so this is only a warning.
 */
export function reportReturnByIndex(warp: Warp, barrier: Operation, kernelPc: number): void {
  const { machine, launched, live } = warp;
  if (live === 0 || live === launched) return;
  const branches = indexBranchesAwayFrom(machine.program.kernel, kernelPc);
  const branch = branches.find(({ counts }) => counts.divergentBranches > 0);
  if (!branch) return;
  const who = warp.threadName(firstLane(launched & ~live));
  const message = `${who} never reaches this barrier, though others in its warp do`;
  const related = [noteAt(branch, 'threads part here, by their index')];
  machine.report(
    `skipped ${barrier.id}`,
    findingAt(barrier, 'divergent-barrier', message, related, 'warning'),
  );
}
