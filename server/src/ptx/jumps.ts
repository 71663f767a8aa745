import { reachableFrom } from '../base/collections';
import { retarget, successorsOf, type MachineBlock, type MachineFunction } from './machine';

/** Sends jumps past blocks that only jump on, and drops what is then unreachable. It runs after phi elimination. */
export function shortenJumps(fn: MachineFunction): void {
  const destinations = new Map<MachineBlock, MachineBlock>();
  const destinationOf = (start: MachineBlock): MachineBlock => {
    const passed = new Set<MachineBlock>();
    let block = start;
    while (!destinations.has(block) && !passed.has(block)) {
      if (block.instructions.length > 0 || block.terminator.kind !== 'jump') break;
      passed.add(block);
      block = block.terminator.target;
    }
    const destination = destinations.get(block) ?? block;
    for (const empty of passed) destinations.set(empty, destination);
    return destination;
  };
  for (const block of fn.blocks) retarget(block, destinationOf);
  const reached = reachableFrom(fn.blocks.slice(0, 1), successorsOf);
  fn.blocks = fn.blocks.filter((block) => reached.has(block));
}
