import { satisfies, type Gpu } from '../../target/gpus';
import { removeDeadCode } from '../dead-code';
import { Definitions, pureResultOf, substitute } from '../definitions';
import {
  immediate,
  move,
  newRegister,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Register,
  type Scalar,
} from '../machine';
import { foldAddress, narrowStore, widenLoads } from './accesses';
import { costOf } from './costs';
import { mergeLogic } from './logic';
import { match, rulesFor, type Match, type Rule } from './matching';
import type { Operation, Term } from './pattern';

function spell({ opcode }: Operation, { words }: Match): string {
  return opcode.replace(/<(\w+)>/g, (_, name: string) => words[name] ?? '');
}

function costOfTerm(term: Term, found: Match): number {
  if (term.kind !== 'operation') return 0;
  return term.operands.reduce((sum, inner) => sum + costOfTerm(inner, found), costOf(spell(term, found)));
}

/** Checks a rule's conditions, and adds what they compute to the match. */
function holds({ pattern: { requires, where }, to }: Rule, found: Match, gpu: Gpu): boolean {
  if (requires && !(satisfies(gpu, requires) && (requires.ptx ?? 0) <= gpu.leastPtx)) return false;
  const computed = where?.(found) ?? true;
  for (const [name, value] of Object.entries(typeof computed === 'object' ? computed : {})) {
    if (typeof value === 'string') found.words[name] = value;
    else found.values[name] = value;
  }
  // Some users of the result may need it in a register.
  return computed !== false && (to.kind !== 'value' || found.values[to.name]?.kind === 'register');
}

class Combiner {
  private readonly definitions: Definitions;
  readonly substitutes = new Map<Register, Register>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly gpu: Gpu,
  ) {
    this.definitions = new Definitions(fn);
  }

  run(block: MachineBlock): void {
    const old = block.instructions;
    block.instructions = [];
    for (let instruction of old) {
      // Each rewrite lowers the cost, so this ends.
      for (let better; (better = this.improve(instruction, block)); instruction = better) {
        this.definitions.add(better, block);
        this.definitions.remove(instruction);
      }
      block.instructions.push(instruction);
    }
    this.branchOnOpposite(block);
  }

  private improve(root: MachineInstruction, block: MachineBlock): MachineInstruction | undefined {
    const { definitions } = this;
    const result = pureResultOf(root);
    if (!result) return foldAddress(root, definitions) ?? narrowStore(root, definitions);
    if (definitions.usesOf(result) === 0) return undefined;
    let best: { rule: Rule; found: Match; gain: number } | undefined;
    for (const rule of rulesFor(root)) {
      const found = match(rule, root, block, definitions);
      if (!found || !holds(rule, found, this.gpu)) continue;
      const gain = found.saved - costOfTerm(rule.to, found);
      if (gain > (best?.gain ?? 0)) best = { rule, found, gain };
    }
    if (!best) return mergeLogic(root, block, definitions);

    const { found, rule } = best;
    const build = (term: Operation, into: Register): MachineInstruction => ({
      opcode: spell(term, found),
      results: [into],
      operands: term.operands.map(valueOf),
      effects: 'none',
      origin: root.origin,
    });
    const valueOf = (term: Term): Scalar => {
      if (term.kind === 'literal') return immediate(32, term.bits);
      if (term.kind !== 'operation') return found.values[term.name] as Scalar;
      const inner = newRegister(this.fn, result.width);
      const instruction = build(term, inner);
      definitions.add(instruction, block);
      block.instructions.push(instruction);
      return inner;
    };
    if (rule.to.kind === 'operation') return build(rule.to, result);
    const same = valueOf(rule.to) as Register;
    this.substitutes.set(result, same);
    return move(result, same, root.origin);
  }

  private branchOnOpposite(block: MachineBlock): void {
    const { terminator } = block;
    if (terminator.kind !== 'branch') return;
    const negation = this.definitions.of(terminator.condition);
    const condition = negation?.opcode === 'not.pred' ? negation.operands[0] : undefined;
    if (condition?.kind !== 'register') return;
    this.definitions.retain(condition);
    block.terminator = { ...terminator, condition, ifTrue: terminator.ifFalse, ifFalse: terminator.ifTrue };
  }
}

/** Replaces each tree of instructions by the pattern that saves most. */
export function combine(fn: MachineFunction, gpu: Gpu): void {
  const combiner = new Combiner(fn, gpu);
  for (const block of fn.blocks) combiner.run(block);
  substitute(fn, combiner.substitutes);
  removeDeadCode(fn);
  // Last, since `mul.wide` makes better use of an extension than a load does. It needs exact counts of uses.
  const definitions = new Definitions(fn);
  for (const block of fn.blocks) widenLoads(block, definitions);
}
