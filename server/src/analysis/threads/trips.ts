// Inside a loop, a counter has no single value. On one chosen trip it has, and with it come exact addresses.
import { at, getOrCreate } from '../../base/collections';
import { isCall, type Instruction } from '../../ir/instructions';
import { successorsOf, type Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import { controlFlowOf, type ControlFlow } from '../control-flow';
import type { Loop } from '../loops';
import type { Program } from '../program';
import { reconvergenceOf, type Reconvergence } from '../reconvergence';
import { promotedSlotsOf } from '../slots';
import { alongEdge, findActiveThreads, someThreads, type ActiveThreads, type Paths } from './active-threads';
import { add, scaled } from './arithmetic';
import { choiceOf } from './choices';
import { isLinear, soleExitingBlock, tripOfExit, type Progression } from './induction';
import type { Invocation } from './invocation';
import { Lanes, valueInThread } from './lanes';
import { transfer } from './transfer';
import { constantOf, isExact, threadValue, type ThreadValue } from './value';
import { Variance } from './variance';

/** A trip counted from 0, or the last one that each thread begins. */
export type Trip = 0 | 1 | 2 | 'last' | 'before-last';

/** An address is a few operations away from its counter. This keeps long chains off the stack. */
const deepestExpression = 48;

/** An invocation with each loop held at one trip. What cannot be computed so keeps its general value. */
export class TripView implements Paths {
  private readonly values = new Map<Instruction, ThreadValue>();
  private readonly variants = new Map<Loop, Map<Trip, TripView>>();
  private readonly flow: ControlFlow;
  private readonly reconvergence: Reconvergence;
  private active: ReadonlyMap<Block, ActiveThreads> | undefined;

  constructor(
    private readonly invocation: Invocation,
    private readonly program: Program,
    private readonly tripOf: (loop: Loop) => Trip = () => 0,
  ) {
    this.flow = program.get(controlFlowOf, invocation.fn);
    this.reconvergence = program.get(reconvergenceOf, invocation.fn);
  }

  /** The same view, but with this loop at another trip. */
  with(loop: Loop, trip: Trip): TripView {
    if (this.tripOf(loop) === trip) return this;
    const views = getOrCreate(this.variants, loop, () => new Map<Trip, TripView>());
    const tripOf = (other: Loop): Trip => (other === loop ? trip : this.tripOf(other));
    return getOrCreate(views, trip, () => new TripView(this.invocation, this.program, tripOf));
  }

  valueAt(value: Value, user: Instruction, depth = 0): ThreadValue {
    const general = this.invocation.valueAt(value, user);
    if (value.kind !== 'instruction' || isExact(general) || depth > deepestExpression) return general;
    const loop = this.flow.loops.loopOf(value.parent);
    if (!loop || !this.flow.loops.contains(loop, user.parent)) return general;
    return getOrCreate(this.values, value, () => this.compute(value, loop, depth + 1) ?? general);
  }

  choiceAt(block: Block): ThreadValue | undefined {
    const terminator = at(block.instructions, -1);
    const general = this.invocation.choiceAt(block);
    const [condition] = terminator.operands;
    return general && condition ? choiceOf(terminator, this.valueAt(condition, terminator)) : general;
  }

  canTake(from: Block, to: Block): boolean {
    const choice = this.choiceAt(from);
    const index = choice && constantOf(choice);
    return (
      this.invocation.activeIn(to) !== undefined && (index === undefined || successorsOf(from)[index] === to)
    );
  }

  /** Nothing if no thread comes there on these trips. It takes for granted that the trips are begun. */
  activeIn(block: Block): ActiveThreads | undefined {
    if (this.flow.loops.isEmpty) return this.invocation.activeIn(block);
    return (this.active ??= findActiveThreads(this, this.flow, this.reconvergence)).get(block);
  }

  /** The threads that go round a loop once more after this trip. */
  repeating(loop: Loop): ActiveThreads | undefined {
    const [latch, other] = loop.header.predecessors.filter((block) => this.flow.loops.contains(loop, block));
    const before = latch && this.activeIn(latch);
    if (!before || !this.canTake(latch, loop.header)) return undefined;
    return other ? someThreads : alongEdge(this, this.reconvergence, latch, loop.header, before);
  }

  private compute(instruction: Instruction, loop: Loop, depth: number): ThreadValue | undefined {
    const promoted = this.program.get(promotedSlotsOf, this.invocation.fn).loaded.get(instruction);
    if (promoted) return this.valueAt(promoted, instruction, depth);
    if (instruction.opcode === 'phi')
      return instruction.parent === loop.header ? this.counter(instruction, loop, depth) : undefined;
    if (instruction.opcode === 'load' || isCall(instruction)) return undefined;
    const inputs = instruction.operands.map((operand) => this.valueAt(operand, instruction, depth));
    return transfer(instruction, inputs, this.program);
  }

  private counter(phi: Instruction, loop: Loop, depth: number): ThreadValue | undefined {
    const trip = this.tripOf(loop);
    if (typeof trip === 'string') return this.counterAtEnd(phi, loop, trip === 'last' ? 0 : -1, depth);
    const fromInside = trip > 0;
    const [index, other] = [...phi.blocks.keys()].filter(
      (key) => this.flow.loops.contains(loop, at(phi.blocks, key)) === fromInside,
    );
    if (index === undefined || other !== undefined) return undefined;
    const view = fromInside ? this.with(loop, (trip - 1) as Trip) : this;
    return view.valueAt(at(phi.operands, index), at(at(phi.blocks, index).instructions, -1), depth);
  }

  /** A value on the first trip, and the step that it makes on each, if its first three trips are in line. */
  private progression(value: Value, user: Instruction, loop: Loop, depth: number): Progression | undefined {
    const samples = ([0, 1, 2] as const).map((trip) => this.with(loop, trip).valueAt(value, user, depth));
    if (
      !samples.every(isExact) ||
      !isLinear(value, loop, this.flow, this.program.get(promotedSlotsOf, this.invocation.fn).loaded)
    )
      return undefined;
    const bare = samples.map((sample) => ({ ...sample, pointees: undefined }));
    const [step, next] = [1, 2].map((trip) =>
      constantOf(add(at(bare, trip), scaled(at(bare, trip - 1), -1))),
    );
    return step !== undefined && step === next ? [at(samples, 0), step] : undefined;
  }

  private counterAtEnd(phi: Instruction, loop: Loop, shift: number, depth: number): ThreadValue | undefined {
    const [start, step] = this.progression(phi, phi, loop, depth) ?? [];
    const last = start && this.lastTrip(loop, depth);
    if (!last || step === undefined) return undefined;
    const trips = Lanes.of(last.lanes?.values.length ?? 1, (thread) =>
      Math.max(0, valueInThread(last, thread) + shift),
    );
    return add(start, scaled(threadValue(trips, 0, Variance.Block, undefined), step));
  }

  /** The number of the trip on which each thread leaves, in a loop with one exit that compares two progressions. */
  private lastTrip(loop: Loop, depth: number): ThreadValue | undefined {
    const exiting = soleExitingBlock(loop, this.flow, this.reconvergence);
    const branch = exiting && at(exiting.instructions, -1);
    const test = branch?.opcode === 'br' ? branch.operands[0] : undefined;
    if (
      !branch ||
      test?.kind !== 'instruction' ||
      test.opcode !== 'icmp' ||
      at(test.operands, 0).type.kind !== 'integer'
    )
      return undefined;
    const [left, right] = test.operands.map((operand) => this.progression(operand, test, loop, depth));
    if (!left || !right || left[1] === right[1]) return undefined;

    return tripOfExit(test.predicate, this.flow.loops.contains(loop, at(branch.blocks, 0)), left, right);
  }
}
