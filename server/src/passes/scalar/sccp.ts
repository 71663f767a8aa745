// Sparse conditional constant propagation (Wegman and Zadeck): a value is a constant until a path that can
// really be taken shows otherwise, which finds constants that go round loops.
import { at, getOrCreate } from '../../base/collections';
import { eraseAll, replaceUses } from '../../ir/editing';
import { isTerminator, type Instruction } from '../../ir/instructions';
import { isSame, isUndefined } from '../../ir/matching';
import type { Block } from '../../ir/module';
import { isLocal, type Value } from '../../ir/values';
import { foldConstants } from '../folding/constants';
import type { FunctionContext, FunctionPass } from '../pass';
import { targetFor } from './branches';

const varies = Symbol('varies');
/** Absent while nothing has reached the value. */
type State = Value | typeof varies | undefined;

class Solver {
  readonly states = new Map<Instruction, State>();
  private readonly taken = new Map<Block, Set<Block>>();
  private readonly pending: Instruction[] = [];

  constructor(private readonly context: FunctionContext) {}

  run(): void {
    const entry = at(this.context.fn.blocks, 0);
    this.enter(entry, entry);
    for (const instruction of this.pending) {
      if (this.states.get(instruction) === varies || !this.taken.has(instruction.parent)) continue;
      if (isTerminator(instruction.opcode)) this.branch(instruction);
      else
        this.update(
          instruction,
          instruction.opcode === 'phi' ? this.merge(instruction) : this.fold(instruction),
        );
    }
  }

  private stateOf(value: Value): State {
    return value.kind === 'instruction' ? this.states.get(value) : isLocal(value) ? varies : value;
  }

  private enter(block: Block, from: Block): void {
    const sources = getOrCreate(this.taken, block, () => new Set());
    if (sources.has(from)) return;
    sources.add(from);
    for (const instruction of block.instructions) {
      if (sources.size > 1 && instruction.opcode !== 'phi') break;
      this.pending.push(instruction);
    }
  }

  private branch(terminator: Instruction): void {
    const [condition] = terminator.operands;
    const state = condition ? this.stateOf(condition) : varies;
    if (state === undefined) return;
    const only = state !== varies && state.kind === 'integer' ? targetFor(terminator, state) : undefined;
    for (const target of only ? [only] : terminator.blocks) this.enter(target, terminator.parent);
  }

  private merge(phi: Instruction): State {
    const sources = this.taken.get(phi.parent);
    let merged: State;
    for (const [index, operand] of phi.operands.entries()) {
      const state = sources?.has(at(phi.blocks, index)) ? this.stateOf(operand) : undefined;
      if (state === undefined) continue;
      if (state === varies || isUndefined(state) || (merged && !isSame(merged as Value, state)))
        return varies;
      merged = state;
    }
    return merged;
  }

  private fold(instruction: Instruction): State {
    const values: Value[] = [];
    for (const operand of instruction.operands) {
      const state = this.stateOf(operand);
      if (state === undefined || state === varies) return state;
      values.push(state);
    }
    return foldConstants(instruction, values, this.context.module.layout) ?? varies;
  }

  private update(instruction: Instruction, state: State): void {
    const old = this.states.get(instruction);
    if (state === undefined || (old !== undefined && state !== varies)) return;
    this.states.set(instruction, state);
    for (const user of instruction.users) if (this.states.get(user) !== varies) this.pending.push(user);
  }
}

export const propagateConstants: FunctionPass = {
  kind: 'function',
  name: 'sccp',
  summary: 'Finds the values that are constant on every path that can be taken.',
  preserves: 'control-flow',
  run(context) {
    const solver = new Solver(context);
    solver.run();
    const folded: Instruction[] = [];
    for (const [instruction, state] of solver.states) {
      if (state === undefined || state === varies) continue;
      replaceUses(instruction, state);
      folded.push(instruction);
    }
    eraseAll(folded);
    return folded.length > 0;
  },
};
