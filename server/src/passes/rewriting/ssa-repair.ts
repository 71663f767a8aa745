// Gives uses the right one of several definitions, with phis where those meet (after Braun et al., "Simple
// and Efficient Construction of SSA Form"). The phis are planned first, and only those that are needed get made.
import { at, getOrCreate } from '../../base/collections';
import { setOperand } from '../../ir/builder';
import { addIncoming, blockOfUse } from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import type { Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import { addPhi } from './edges';

/** The value at the start of a block. */
interface Join {
  readonly kind: 'join';
  readonly block: Block;
  readonly users: Join[];
  inputs: readonly Source[];
  same?: Source;
}

type Source = Join | Value;

function resolved(source: Source): Source {
  let root = source;
  while (root.kind === 'join' && root.same) root = root.same;
  for (let step = source; step.kind === 'join' && step.same;) [step.same, step] = [root, step.same];
  return root;
}

export class SsaRepair {
  private readonly joins = new Map<Block, Join>();

  /** `definitions` holds the value at the end of some blocks. New phis are modelled on `like`. */
  constructor(
    private readonly like: Pick<Instruction, 'name' | 'span' | 'type'>,
    private readonly definitions: ReadonlyMap<Block, Value>,
  ) {}

  atEnd(block: Block): Value {
    return this.definitions.get(block) ?? this.atStart(block);
  }

  atStart(block: Block): Value {
    const planned = this.plan(block);
    this.dropTrivial(planned);
    const needed = planned.filter((join) => !join.same);
    const phis = needed.map((join) => (join.same = addPhi(join.block, this.like.type, this.like)));
    needed.forEach(({ block: { predecessors }, inputs }, position) =>
      inputs.forEach((input, index) =>
        addIncoming(at(phis, position), resolved(input) as Value, at(predecessors, index)),
      ),
    );
    return resolved(this.joinOf(block)) as Value;
  }

  /** A use in a block that has a definition is taken to come after it. */
  rewrite(uses: readonly Use[]): void {
    for (const { user, index } of uses) setOperand(user, index, this.atEnd(blockOfUse(user, index)));
  }

  private joinOf(block: Block): Join {
    return getOrCreate(this.joins, block, () => ({ kind: 'join', block, users: [], inputs: [] }));
  }

  private plan(start: Block): Join[] {
    const planned = this.joins.has(start) ? [] : [this.joinOf(start)];
    for (const join of planned) {
      join.inputs = join.block.predecessors.map((predecessor) => {
        const defined = this.definitions.get(predecessor);
        if (defined) return defined;
        if (!this.joins.has(predecessor)) planned.push(this.joinOf(predecessor));
        const input = this.joinOf(predecessor);
        input.users.push(join);
        return input;
      });
    }
    return planned;
  }

  private dropTrivial(planned: readonly Join[]): void {
    const pending = [...planned];
    for (let join; (join = pending.pop());) {
      if (join.same) continue;
      const inputs = new Set(join.inputs.map(resolved));
      inputs.delete(join);
      if (inputs.size > 1) continue;
      const [same = { kind: 'undef', type: this.like.type } as const] = inputs;
      join.same = same;
      for (const user of join.users) {
        if (user.same) continue;
        pending.push(user);
        if (same.kind === 'join') same.users.push(user);
      }
    }
  }
}

export interface Use {
  readonly user: Instruction;
  readonly index: number;
}

export function usesOutside(value: Instruction, isInside: (block: Block) => boolean): Use[] {
  const uses: Use[] = [];
  if (value.users.every((user) => user.opcode !== 'phi' && isInside(user.parent))) return uses;
  for (const user of new Set(value.users)) {
    user.operands.forEach((operand, index) => {
      if (operand === value && !isInside(blockOfUse(user, index))) uses.push({ user, index });
    });
  }
  return uses;
}
