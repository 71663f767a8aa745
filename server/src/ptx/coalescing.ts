import { getOrCreate } from '../base/collections';
import { computeLiveness, type Liveness } from './liveness';
import {
  forEachRegister,
  forEachUse,
  type MachineFunction,
  type MachineInstruction,
  type Register,
} from './machine';

class Partition {
  private readonly parents = new Map<Register, Register>();

  find(register: Register): Register {
    let root = register;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    for (let member = register; member !== root;) {
      const parent = this.parents.get(member) ?? root;
      this.parents.set(member, root);
      member = parent;
    }
    return root;
  }

  merge(kept: Register, other: Register): void {
    const [root, otherRoot] = [this.find(kept), this.find(other)];
    if (root !== otherRoot) this.parents.set(otherRoot, root);
  }
}

type Pair = readonly [Register, Register];
type Conflicts = Map<Register, Set<Register>>;

/** The pairs that need no move if they share a register. */
function affinitiesIn(fn: MachineFunction): Pair[] {
  const pairs: Pair[] = [];
  for (const { phis, instructions } of fn.blocks) {
    for (const { result, inputs } of phis) {
      for (const input of inputs.values()) if (input.kind === 'register') pairs.push([result, input]);
    }
    for (const { ties = [] } of instructions) {
      for (const { to, from } of ties) if (from.kind === 'register') pairs.push([to, from]);
    }
  }
  // Later pairs tend to be on back edges, where a move costs most.
  return pairs.reverse();
}

/** Only registers of one web can ever be merged, so only their conflicts are recorded. */
function findConflicts(fn: MachineFunction, webOf: Map<Register, Register>, liveness: Liveness): Conflicts {
  const conflicts: Conflicts = new Map();
  const separate = (left: Register, right: Register): void => {
    const web = webOf.get(left);
    if (!web || left === right || web !== webOf.get(right)) return;
    getOrCreate(conflicts, left, () => new Set()).add(right);
    getOrCreate(conflicts, right, () => new Set()).add(left);
  };
  // Inline asm may write a result before it has read every operand.
  const separateFromOperands = ({ results, operands, ties = [] }: MachineInstruction): void => {
    const tiedTo = new Map(ties.map(({ to, from }) => [to, from]));
    forEachRegister(results, (result) => {
      forEachRegister(operands, (operand) => separate(result, operand));
      for (const { from } of ties) {
        if (from.kind === 'register' && from !== tiedTo.get(result)) separate(result, from);
      }
    });
  };

  for (const block of fn.blocks) {
    const liveByWeb = new Map<Register, Set<Register>>();
    const liveWith = (register: Register): Set<Register> | undefined => {
      const web = webOf.get(register);
      return web && getOrCreate(liveByWeb, web, () => new Set());
    };
    const use = (register: Register): unknown => liveWith(register)?.add(register);
    const define = (register: Register): void => {
      const live = liveWith(register);
      live?.delete(register);
      live?.forEach((other) => separate(register, other));
    };
    const defineTogether = (results: MachineInstruction['results']): void => {
      forEachRegister(results, use);
      forEachRegister(results, define);
    };
    liveness.liveOut.get(block)?.forEach(use);
    if (block.terminator.kind === 'branch') use(block.terminator.condition);
    for (const instruction of block.instructions.toReversed()) {
      defineTogether(instruction.results);
      if (instruction.verbatim) separateFromOperands(instruction);
      forEachUse(instruction, use);
    }
    defineTogether(block.phis.map((phi) => phi.result));
  }
  return conflicts;
}

export interface Coalescing {
  /** The register that stands for this one and all that were merged with it. */
  readonly rename: (register: Register) => Register;
  /** Of the registers that phis and ties connect, under their old names. */
  readonly liveness: Liveness;
}

/** Merges the registers that a phi or a tie connects, wherever their live ranges do not overlap. */
export function coalesce(fn: MachineFunction): Coalescing {
  const affinities = affinitiesIn(fn);
  const webs = new Partition();
  for (const [left, right] of affinities) webs.merge(left, right);
  const connected = [...affinities.flat(), ...fn.blocks.flatMap(({ phis }) => phis.map((phi) => phi.result))];
  const webOf = new Map(connected.map((register) => [register, webs.find(register)]));
  const liveness = computeLiveness(fn, (register) => webOf.has(register));
  const conflicts = findConflicts(fn, webOf, liveness);

  const merged = new Partition();
  const conflictsOf = (root: Register): Set<Register> => getOrCreate(conflicts, root, () => new Set());
  for (const pair of affinities) {
    const [left, right] = [merged.find(pair[0]), merged.find(pair[1])];
    const [small, large] = conflictsOf(left).size < conflictsOf(right).size ? [left, right] : [right, left];
    const others = [...conflictsOf(small)];
    if (left === right || others.some((other) => merged.find(other) === large)) continue;
    for (const other of others) conflictsOf(large).add(other);
    merged.merge(large, small);
  }
  return { rename: (register) => merged.find(register), liveness };
}
