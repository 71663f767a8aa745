// What a branch has tested is known in all the code that only it leads to.
import { assuming, decide, exactFacts, type Facts } from '../../analysis/integers/facts';
import { KnownValues } from '../../analysis/integers/known-values';
import { at, getOrCreate } from '../../base/collections';
import { setOperand } from '../../ir/builder';
import { endOf, replace } from '../../ir/editing';
import { flagsOf } from '../../ir/flags';
import type { Instruction, IntegerPredicate } from '../../ir/instructions';
import { booleanConstant, definedBy, firstOf, isSame, logicalOperands, secondOf } from '../../ir/matching';
import type { Block } from '../../ir/module';
import { implies, inverseOf, mirrorOf } from '../../ir/predicates';
import { isLocal, type Value } from '../../ir/values';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';

/** Of a value: `value PREDICATE other` holds in all that `block` dominates. */
interface Relation {
  readonly block: Block;
  readonly predicate: IntegerPredicate;
  readonly other: Value;
}

const mostRelations = 8;

/** The comparisons that hold when a block is entered by its one edge. */
export function conditionsOn(block: Block): [left: Value, predicate: IntegerPredicate, right: Value][] {
  const branch = block.predecessors.length === 1 ? endOf(at(block.predecessors, 0)) : undefined;
  const [condition] = branch?.operands ?? [];
  if (!branch || !condition) return [];
  const index = branch.blocks.indexOf(block);
  if (branch.opcode === 'switch') return index > 0 ? [[condition, 'eq', at(branch.operands, index)]] : [];
  const found: ReturnType<typeof conditionsOn> = [];
  const pending = [condition];
  for (const value of pending) {
    found.push([value, 'eq', booleanConstant(index === 0)]);
    const test = definedBy(value, 'icmp');
    if (test)
      found.push([firstOf(test), index === 0 ? test.predicate : inverseOf(test.predicate), secondOf(test)]);
    if (pending.length < mostRelations)
      pending.push(...(logicalOperands(value, index === 0 ? 'and' : 'or') ?? []));
  }
  return found;
}

class Correlator {
  private readonly known = new KnownValues();
  private readonly relations = new Map<Value, Relation[]>();
  private changed = false;

  constructor(private readonly context: FunctionContext) {}

  run(): boolean {
    for (const block of this.context.flow().dominators.preorder()) {
      for (const [left, predicate, right] of conditionsOn(block)) {
        if (left.type.kind !== 'integer') continue;
        if (isLocal(left)) this.relationsOf(left, block, true).push({ block, predicate, other: right });
        if (isLocal(right))
          this.relationsOf(right, block, true).push({ block, predicate: mirrorOf(predicate), other: left });
      }
      if (this.relations.size > 0) for (const instruction of [...block.instructions]) this.visit(instruction);
    }
    return this.changed;
  }

  /** Blocks come in preorder, so a relation that does not hold here holds in no later block. */
  private relationsOf(value: Value, block: Block, create = false): Relation[] {
    const relations = create
      ? getOrCreate(this.relations, value, () => [])
      : (this.relations.get(value) ?? []);
    const { dominators } = this.context.flow();
    while (relations.length > 0 && !dominators.dominates(at(relations, -1).block, block)) relations.pop();
    return relations;
  }

  private factsOf(value: Value, block: Block): Facts {
    return this.relationsOf(value, block)
      .slice(-mostRelations)
      .reduce(
        (facts, { predicate, other }) => assuming(facts, predicate, this.known.of(other)),
        this.known.of(value),
      );
  }

  private visit(instruction: Instruction): void {
    const { operands, parent } = instruction;
    if (instruction.opcode === 'phi' || !operands.some((operand) => this.relations.has(operand))) return;
    operands.forEach((operand, index) => {
      const fixed = this.relationsOf(operand, parent).findLast(
        ({ predicate, other }) => predicate === 'eq' && other.kind === 'integer',
      );
      if (fixed) setOperand(instruction, index, fixed.other);
      this.changed ||= fixed !== undefined;
    });
    const better = this.improved(instruction);
    if (better) replace(instruction, better);
    this.changed ||= better !== undefined;
  }

  private improved(instruction: Instruction): Value | undefined {
    const { opcode, parent, operands, flags, type } = instruction;
    if (operands[0]?.type.kind !== 'integer') return undefined;
    if (instruction.opcode === 'icmp') {
      const left = firstOf(instruction);
      const right = secondOf(instruction);
      const stated = this.relationsOf(left, parent)
        .slice(-mostRelations)
        .map(({ predicate, other }) =>
          isSame(other, right) ? implies(predicate, instruction.predicate) : undefined,
        )
        .find((answer) => answer !== undefined);
      const answer =
        stated ?? decide(instruction.predicate, this.factsOf(left, parent), this.factsOf(right, parent));
      return answer === undefined ? undefined : booleanConstant(answer);
    }
    if (opcode !== 'sdiv' && opcode !== 'srem') return undefined;
    const isNonNegative = (value: Value): boolean => {
      const facts = this.factsOf(value, parent);
      return decide('slt', facts, exactFacts(facts.bits, 0n)) === false;
    };
    if (!operands.every(isNonNegative)) return undefined;
    const code = new Emitter(this.context.module, instruction);
    return code.emit(
      { opcode: opcode === 'sdiv' ? 'udiv' : 'urem' },
      type,
      [...operands],
      flagsOf(flags.has('exact') && 'exact'),
    );
  }
}

export const correlateValues: FunctionPass = {
  kind: 'function',
  name: 'correlated-propagation',
  summary: 'Decides tests, and drops signs, by what the branches before them have tested.',
  preserves: 'control-flow',
  run: (context) => new Correlator(context).run(),
};
