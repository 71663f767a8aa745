import { isCall, type Instruction, type IntegerPredicate } from '../../ir/instructions';
import type { Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import type { ControlFlow } from '../control-flow';
import type { Loop } from '../loops';
import type { Reconvergence } from '../reconvergence';
import { Lanes, valueInThread } from './lanes';
import { threadValue, type ThreadValue } from './value';
import { Variance } from './variance';

/** An exact value on a loop's first trip, and what each trip adds. */
export type Progression = readonly [start: ThreadValue, step: number];

/** The number of the trip on which each thread leaves a loop that compares two progressions. */
export function tripOfExit(
  predicate: IntegerPredicate,
  staysIfTrue: boolean,
  left: Progression,
  right: Progression,
): ThreadValue | undefined {
  const valueOf = ([start, step]: Progression, thread: number, trip: number): number =>
    valueInThread(start, thread) + step * trip;
  const threads = (left[0].lanes ?? right[0].lanes)?.values.length ?? 1;
  const trips = Lanes.of(threads, (thread) => {
    const gap = valueOf(right, thread, 0) - valueOf(left, thread, 0);
    const meeting = Math.max(0, Math.floor(gap / (left[1] - right[1])));
    const leaves = (trip: number): boolean =>
      holds(predicate, valueOf(left, thread, trip), valueOf(right, thread, trip)) !== staysIfTrue;
    return [0, meeting, meeting + 1].find(leaves) ?? NaN;
  });
  return Number.isNaN(trips.offset) ? undefined : threadValue(trips, 0, Variance.Block, undefined);
}

function holds(predicate: IntegerPredicate, left: number, right: number): boolean {
  if (predicate === 'eq' || predicate === 'ne') return (left === right) === (predicate === 'eq');
  // As unsigned, a negative number is above every other.
  const [first, second] = [left, right].map((value) =>
    value < 0 && predicate.startsWith('u') ? value + 2 ** 52 : value,
  );
  const difference = (first ?? NaN) - (second ?? NaN);
  return difference === 0 ? predicate.endsWith('e') : difference < 0 === (predicate[1] === 'l');
}

const linearOpcodes = new Set(['add', 'sub', 'sext', 'zext', 'trunc', 'getelementptr', 'bitcast']);

/** Whether a value comes from the loop's counters by sums alone, so that three trips tell of all. */
export function isLinear(
  value: Value,
  loop: Loop,
  { loops }: ControlFlow,
  loaded: ReadonlyMap<Instruction, Value>,
): boolean {
  const pending = new Set([value]);
  for (const next of pending) {
    if (next.kind !== 'instruction' || !loops.contains(loop, next.parent)) continue;
    const promoted = loaded.get(next);
    const isCounter = next.opcode === 'phi' && next.parent === loop.header;
    // A call with an exact result, such as one that reads the block's size, gives the same on each trip.
    if (isCall(next) && next.operands.length === 1) continue;
    if (!promoted && !isCounter && !linearOpcodes.has(next.opcode)) return false;
    for (const operand of promoted ? [promoted] : next.operands) pending.add(operand);
  }
  return true;
}

/** The one block that leaves a loop, other than to trap, if every trip passes it. */
export function soleExitingBlock(
  loop: Loop,
  { loops, dominators }: ControlFlow,
  reconvergence: Reconvergence,
): Block | undefined {
  const isInside = (block: Block): boolean => loops.contains(loop, block);
  const exits = [...loop.exits].filter((exit) => reconvergence.isLive(exit));
  const [exiting, other] = exits.flatMap((exit) => exit.predecessors.filter(isInside));
  if (!exiting || other || loops.loopOf(exiting) !== loop) return undefined;
  return loop.header.predecessors.every((from) => !isInside(from) || dominators.dominates(exiting, from))
    ? exiting
    : undefined;
}
