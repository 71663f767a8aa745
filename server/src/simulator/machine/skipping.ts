import { at, getOrCreate, reachableFrom } from '../../base/collections';
import type { Operation, Routine } from '../program/routine';
import { firstLane, nextLane, warpSize, type LaneMask } from './lanes';
import { findingAt, noteAt } from './machine';
import type { Warp } from './warp';

const leadingTo = new WeakMap<Operation, Uint8Array>();

/** Whether control can pass from one place in a routine to another. */
function canReach({ operations }: Routine, from: number, to: number): boolean {
  const marks = getOrCreate(leadingTo, at(operations, to), () => {
    const predecessors = operations.map((): number[] => []);
    for (const { pc, successors } of operations) for (const next of successors) predecessors[next]?.push(pc);
    const marked = new Uint8Array(operations.length);
    for (const pc of reachableFrom([to], (place) => at(predecessors, place))) marked[pc] = 1;
    return marked;
  });
  return marks[from] === 1;
}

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
    const message = `${machine.threadName(warp.firstThread + lane)} never reaches ${what}: it goes on to store, and exits`;
    const related = [noteAt(at(kernel.operations, store), 'it stores here')];
    // A store on a path of its own may be the last act of an early return.
    const severity = canReach(kernel, kernelPc, store) ? 'error' : 'warning';
    machine.report(`skipped ${operation.id}`, findingAt(operation, code, message, related, severity));
    warp.lastStores.fill(-1);
    return;
  }
}
