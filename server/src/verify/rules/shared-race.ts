/*
## Synchronization

### shared-race

> Two threads touch one shared address with nothing to order them.

Two threads provably touch one shared address with no barrier between, at least one writes, and not both are
atomic. A warp barrier orders the lanes of a warp. Two writes of one value are fine.

Wrong:

```llvm
@tile = internal addrspace(3) global [64 x i32] undef
define ptx_kernel void @k() "nvvm.reqntid"="64" {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %partner = xor i32 %tid, 32
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %tid
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
  store i32 %tid, ptr addrspace(3) %own
  %v = load i32, ptr addrspace(3) %other
  ret void
}
```

Right:

```llvm
@tile = internal addrspace(3) global [64 x i32] undef
define ptx_kernel void @k() "nvvm.reqntid"="64" {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %partner = xor i32 %tid, 32
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %tid
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
  store i32 %tid, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %v = load i32, ptr addrspace(3) %other
  ret void
}
```
*/

// Finds races on shared memory by computing each thread's address, on the first two trips of loops.
import { controlFlowOf } from '../../analysis/control-flow';
import type { Loop } from '../../analysis/loops';
import { accessOf } from '../../analysis/memory-accesses';
import { activeInBoth, allThreads, type ActiveThreads } from '../../analysis/threads/active-threads';
import { findPhases, type Phase, type Phases } from '../../analysis/threads/phases';
import { TripView } from '../../analysis/threads/trips';
import { isExact } from '../../analysis/threads/value';
import { at, getOrCreate } from '../../base/collections';
import type { Instruction } from '../../ir/instructions';
import { AddressSpace } from '../../target/address-spaces';
import { findCollision, likelyThreads, type Collision, type Touch } from '../collisions';
import { knownSizeOf, solePointee } from '../pointers';
import type { InvocationContext, Rule } from '../rule';
import { nameOf } from '../wording';

/** Each one costs a pass over the function. */
const mostLoops = 8;

function touchOf(
  instruction: Instruction,
  view: TripView,
  phase: Phase,
  among: ActiveThreads,
  context: InvocationContext,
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
  context: InvocationContext,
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

function reportRace(
  { earlier, later, threads, offset }: Collision,
  isNextTrip: boolean,
  { report }: InvocationContext,
): void {
  const verb = ({ writes }: Touch): string => (writes ? 'writes' : 'reads');
  const isSelf = earlier === later;
  const other = isSelf
    ? 'too'
    : isNextTrip
      ? 'on the trip before, with no barrier between'
      : 'with no barrier between';
  report({
    code: 'shared-race',
    severity: 'warning',
    span: later.instruction.span,
    message: `thread ${threads[1]} ${verb(later)} byte ${offset} of ${nameOf(later.object)}, which thread ${threads[0]} ${verb(earlier)} ${other}`,
    related: isSelf
      ? []
      : [{ span: earlier.instruction.span, message: `thread ${threads[0]} ${verb(earlier)} it here` }],
    dependsOnCaller: true,
  });
}

export const sharedRace: Rule = {
  checkInvocation(context: InvocationContext): void {
    const { invocation, memoryUses, program } = context;
    const accesses = memoryUses.filter((instruction) => {
      const access = accessOf(instruction);
      return (
        access && solePointee(invocation.valueAt(access.pointer, instruction))?.space === AddressSpace.Shared
      );
    });
    if (accesses.every(({ opcode }) => opcode === 'load')) return;
    const { loops, dominators } = program.get(controlFlowOf, invocation.fn);
    const phases = findPhases(invocation, program, new Set(accesses));
    const first = new TripView(invocation, program);
    const touches = [...phases.before].flatMap(([instruction, phase]) =>
      touchOf(instruction, first, phase, allThreads, context),
    );

    const threads = likelyThreads(touches, invocation.launch);

    // One missing barrier makes many races, so each variable gets one report.
    const reported = new Set<Touch['object']>();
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
          const collision = reported.has(object)
            ? undefined
            : findCollision(group, threads, invocation.launch, dominators);
          if (!collision) continue;
          reported.add(object);
          reportRace(collision, isNextTrip, context);
        }
      }
    };
    search(touches, false);
    const around = new Set(touches.flatMap(({ instruction }) => loops.loopsAround(instruction.parent)));
    for (const loop of [...around].slice(0, mostLoops))
      search(acrossTrips(loop, first, touches, phases, context), true);
  },
};
