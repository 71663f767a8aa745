import { liveOutOf, loopsOf, type Step } from '../../analysis/numbered-flow';
import { at, getOrCreate } from '../../base/collections';
import { resultsOf, successorsOf, usesOf, type MachineFunction, type Register } from '../machine';
import { copyIn } from './rewriting';

export interface Interference {
  /** Every register of the file, with those that are live where it is written, and the reverse. */
  readonly neighbours: Map<Register, Set<Register>>;
  /** How often it is read or written, with each loop taken to run ten times. */
  readonly costs: ReadonlyMap<Register, number>;
  /** The moves, the most often run first. */
  readonly copies: readonly { readonly to: Register; readonly from: Register }[];
}

interface RegisterStep extends Step {
  readonly copy?: { readonly to: Register; readonly from: Register };
  /** Inline asm may write a result before it has read every operand. */
  readonly writesEarly?: boolean;
}

const tripsOfLoop = 10;
const deepestCounted = 8;

export function findInterference(
  fn: MachineFunction,
  isInFile: (register: Register) => boolean,
): Interference {
  const registers: Register[] = [];
  const numbered = (found: readonly Register[]): number[] =>
    found.filter(isInFile).map((register) => (registers[register.id] = register).id);
  const indices = new Map(fn.blocks.map((block, index) => [block, index]));
  const blocks = fn.blocks.map((block): { steps: RegisterStep[]; successors: number[] } => ({
    successors: successorsOf(block).map((next) => indices.get(next) ?? 0),
    steps: [
      ...block.instructions.map((instruction) => ({
        uses: numbered(usesOf(instruction)),
        defines: numbered(resultsOf(instruction)),
        copy: copyIn(instruction),
        writesEarly: instruction.verbatim !== undefined,
      })),
      { uses: numbered(block.terminator.kind === 'branch' ? [block.terminator.condition] : []), defines: [] },
    ],
  }));

  const [liveOut, loops] = [liveOutOf(blocks, fn.registerCount), loopsOf(blocks)];
  const neighbours = new Map<Register, Set<Register>>();
  const costs = new Map<Register, number>();
  const copies: { to: Register; from: Register; weight: number }[] = [];
  const around = (id: number): Set<Register> => getOrCreate(neighbours, at(registers, id), () => new Set());
  blocks.forEach(({ steps }, index) => {
    const weight = tripsOfLoop ** Math.min(loops[index]?.depth ?? 0, deepestCounted);
    const live = new Set(at(liveOut, index));
    for (const { uses, defines, copy, writesEarly } of steps.toReversed()) {
      for (const id of [...uses, ...defines]) {
        around(id);
        costs.set(at(registers, id), (costs.get(at(registers, id)) ?? 0) + weight);
      }
      for (const id of writesEarly ? [...defines, ...uses] : defines) live.add(id);
      for (const id of defines) {
        for (const other of live) {
          if (other === id || other === copy?.from.id) continue;
          around(id).add(at(registers, other));
          around(other).add(at(registers, id));
        }
      }
      for (const id of defines) live.delete(id);
      for (const id of uses) live.add(id);
      if (copy && isInFile(copy.to)) copies.push({ ...copy, weight });
    }
  });
  return { neighbours, costs, copies: copies.sort((left, right) => right.weight - left.weight) };
}
