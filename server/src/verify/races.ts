// Finds races on shared memory by computing each thread's address, on the first two trips of loops.
import { controlFlowOf } from '../analysis/control-flow';
import type { Loop } from '../analysis/loops';
import { accessOf } from '../analysis/memory-accesses';
import { activeInBoth, allThreads, type ActiveThreads } from '../analysis/threads/active-threads';
import type { Phase, Phases } from '../analysis/threads/phases';
import { TripView } from '../analysis/threads/trips';
import { isExact } from '../analysis/threads/value';
import { at, getOrCreate } from '../base/collections';
import type { Instruction } from '../ir/instructions';
import { AddressSpace } from '../target/address-spaces';
import { findCollision, likelyThreads, type Collision, type Touch } from './collisions';
import { knownSizeOf, solePointee } from './pointers';
import type { InvocationContext } from './rule';

export type Scene = Pick<InvocationContext, 'invocation' | 'program' | 'activeIn'>;

export interface Race extends Collision {
  readonly isNextTrip: boolean;
}

/** Each one costs a pass over the function. */
const mostLoops = 8;

function touchOf(
  instruction: Instruction,
  view: TripView,
  phase: Phase,
  among: ActiveThreads,
  context: Scene,
): Touch[] {
  const { invocation, program, activeIn } = context;
  const access = accessOf(instruction);
  const pointer = access && view.valueAt(access.pointer, instruction);
  const pointee = pointer && isExact(pointer) && solePointee(pointer);
  const here = pointee && view.activeIn(instruction.parent);
  if (!access || !pointee || !here) return [];
  const active = activeInBoth(activeInBoth(activeIn(at(invocation.fn.blocks, 0)), among), here);
  if (!active.isCertain) return [];
  return [
    {
      instruction,
      pointer,
      object: pointee.object,
      objectSize: knownSizeOf(pointee, program),
      bytes: program.module.layout.storeSizeOf(access.type),
      writes: access.writes,
      isAtomic: access.isAtomic,
      stored:
        instruction.opcode === 'store' ? view.valueAt(at(instruction.operands, 0), instruction) : undefined,
      active,
      guard: here.guard,
      phase,
    },
  ];
}

/** The end of a loop's first trip, and the start of its second, as one phase. */
function acrossTrips(
  loop: Loop,
  first: TripView,
  touches: readonly Touch[],
  phases: Phases,
  context: Scene,
): Touch[] {
  const { loops } = context.program.get(controlFlowOf, context.invocation.fn);
  const latch = loop.header.predecessors.find((block) => loops.contains(loop, block));
  const start = phases.atStart.get(loop.header);
  const end = latch && phases.atEnd.get(latch);
  const repeating = first.repeating(loop);
  if (!start || !end || !repeating?.isCertain) return [];
  const isInLoop = (instruction: Instruction): boolean => loops.contains(loop, instruction.parent);
  const ending = touches.filter(
    ({ instruction, phase }) => phase.block === end.block && isInLoop(instruction),
  );
  if (ending.length === 0) return [];
  const starting = [...phases.before].flatMap(([instruction, phase]) => {
    if (phase.block !== start.block || !isInLoop(instruction)) return [];
    const joined = { block: end.block, warp: phase.warp === start.warp ? end.warp : -phase.warp };
    return touchOf(instruction, first.with(loop, 1), joined, { ...repeating, guard: undefined }, context);
  });
  return [...ending, ...starting];
}

export function sharedAccessesAmong(uses: readonly Instruction[], { invocation }: Scene): Instruction[] {
  return uses.filter((instruction) => {
    const access = accessOf(instruction);
    return (
      access && solePointee(invocation.valueAt(access.pointer, instruction))?.space === AddressSpace.Shared
    );
  });
}

/** One missing barrier makes many races, so this gives only the first of each variable. */
export function findRaces(phases: Phases, context: Scene): Race[] {
  const { invocation, program } = context;
  const { loops, dominators } = program.get(controlFlowOf, invocation.fn);
  const first = new TripView(invocation, program);
  const touches = [...phases.before].flatMap(([instruction, phase]) =>
    touchOf(instruction, first, phase, allThreads, context),
  );
  const threads = likelyThreads(touches, invocation.launch);

  const races = new Map<Touch['object'], Race>();
  const search = (list: readonly Touch[], isNextTrip: boolean): void => {
    const groups = new Map<Touch['object'], Map<number, Touch[]>>();
    for (const touch of list)
      getOrCreate(
        getOrCreate(groups, touch.object, () => new Map()),
        touch.phase.block,
        () => [],
      ).push(touch);
    for (const [object, byPhase] of groups) {
      for (const group of byPhase.values()) {
        const collision = !races.has(object) && findCollision(group, threads, invocation.launch, dominators);
        if (collision) races.set(object, { ...collision, isNextTrip });
      }
    }
  };
  search(touches, false);
  const around = new Set(touches.flatMap(({ instruction }) => loops.loopsAround(instruction.parent)));
  for (const loop of [...around].slice(0, mostLoops))
    search(acrossTrips(loop, first, touches, phases, context), true);
  return [...races.values()];
}
