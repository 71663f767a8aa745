import { getOrCreate } from '../base/collections';
import {
  forEachRegister,
  forEachUse,
  successorsOf,
  type MachineBlock,
  type MachineFunction,
  type Register,
} from './machine';

/** A phi's result is not live into its block, and its inputs are live out of their predecessors. */
export interface Liveness {
  readonly liveIn: ReadonlyMap<MachineBlock, readonly Register[]>;
  readonly liveOut: ReadonlyMap<MachineBlock, readonly Register[]>;
}

function predecessorsIn(fn: MachineFunction): Map<MachineBlock, MachineBlock[]> {
  const predecessors = new Map(fn.blocks.map((block): [MachineBlock, MachineBlock[]] => [block, []]));
  for (const block of fn.blocks) for (const next of successorsOf(block)) predecessors.get(next)?.push(block);
  return predecessors;
}

/** Walks back from each use to the one definition, so the cost is the size of the tracked live ranges. */
export function computeLiveness(fn: MachineFunction, isTracked: (register: Register) => boolean): Liveness {
  const definedIn = new Map<Register, MachineBlock>();
  const usedIn = new Map<Register, { inside: MachineBlock[]; atEnd: MachineBlock[] }>();
  const note = (register: Register, where: 'inside' | 'atEnd', block: MachineBlock): void => {
    if (isTracked(register))
      getOrCreate(usedIn, register, () => ({ inside: [], atEnd: [] }))[where].push(block);
  };
  for (const block of fn.blocks) {
    const define = (register: Register): unknown => isTracked(register) && definedIn.set(register, block);
    const use = (register: Register): void => note(register, 'inside', block);
    for (const { result, inputs } of block.phis) {
      define(result);
      for (const [from, input] of inputs) if (input.kind === 'register') note(input, 'atEnd', from);
    }
    for (const instruction of block.instructions) {
      forEachRegister(instruction.results, define);
      forEachUse(instruction, use);
    }
    if (block.terminator.kind === 'branch') use(block.terminator.condition);
  }

  const predecessors = predecessorsIn(fn);
  const [liveIn, liveOut] = [new Map<MachineBlock, Register[]>(), new Map<MachineBlock, Register[]>()];
  for (const [register, { inside, atEnd }] of usedIn) {
    const add = (sets: Map<MachineBlock, Register[]>, block: MachineBlock): boolean => {
      const live = getOrCreate(sets, block, () => []);
      return live.at(-1) !== register && live.push(register) > 0;
    };
    const pending = [...inside, ...atEnd.filter((block) => add(liveOut, block))];
    for (let block = pending.pop(); block; block = pending.pop()) {
      if (block === definedIn.get(register) || !add(liveIn, block)) continue;
      for (const before of predecessors.get(block) ?? []) if (add(liveOut, before)) pending.push(before);
    }
  }
  return { liveIn, liveOut };
}
