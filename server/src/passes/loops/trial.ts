// Runs a loop on what is constant in it, to learn how many trips it makes and how much code they would be.
import { isDefinedIn, type SimpleLoop } from '../../analysis/loop-nests';
import { endOf, incomingFrom, phisOf } from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import type { Block, Module } from '../../ir/module';
import { isConstant, type Value } from '../../ir/values';
import { foldConstants } from '../folding/constants';
import { sizeOf } from '../rewriting/costs';
import { targetFor } from '../scalar/branches';

export interface Trial {
  /** How often the header runs, at most. */
  readonly trips: number;
  /** Of the code that would be left of all of them. */
  readonly size: number;
}

const mostTrips = 1024;

/** Absent if the loop does not surely end within this size. */
export function tryTrips(loop: SimpleLoop, { layout }: Module, mostSize: number): Trial | undefined {
  const phis = phisOf(loop.header);
  let carried = phis.map((phi): Value | undefined => incomingFrom(phi, loop.preheader));
  let size = 0;
  let work = 0;
  for (let trips = 1; trips <= mostTrips; trips++) {
    const values = new Map<Value, Value>();
    phis.forEach((phi, index) => {
      const value = carried[index];
      if (value && isConstant(value)) values.set(phi, value);
    });
    const valueOf = (value: Value): Value => values.get(value) ?? value;
    const evaluate = (instruction: Instruction): void => {
      const operands = instruction.operands.map(valueOf);
      const folded = foldConstants(instruction, operands, layout);
      if (folded) values.set(instruction, folded);
      else if (!isFoldedIntoOffset(instruction, operands)) size += sizeOf(instruction);
    };
    const reached = new Set<Block>([loop.header]);
    const skipped = new Set<Block>();
    let isDecided = false;
    let goesOn = false;
    for (const block of loop.blocks) {
      if (!reached.has(block)) skipped.add(block);
      if (!reached.has(block)) continue;
      block.instructions.slice(0, -1).forEach(evaluate);
      work += block.instructions.length;
      const branch = endOf(block);
      const only = branch.operands[0] && targetFor(branch, valueOf(branch.operands[0]));
      if (!only) size += sizeOf(branch);
      isDecided ||= only !== undefined && branch.blocks.some((target) => !loop.blocks.has(target));
      for (const target of only ? [only] : branch.blocks) {
        // Only an irreducible cycle leads back to a block that nothing had reached.
        if (skipped.has(target)) return undefined;
        goesOn ||= target === loop.header;
        reached.add(target);
      }
    }
    if (size > mostSize || work > 16 * mostSize || !isDecided) return undefined;
    if (!goesOn) return { trips, size };
    carried = phis.map((phi) => {
      const next = valueOf(incomingFrom(phi, loop.latch));
      return isDefinedIn(loop, next) ? undefined : next;
    });
  }
  return undefined;
}

/** An index that has become a constant costs nothing, and neither does adding one to another. */
function isFoldedIntoOffset(instruction: Instruction, operands: readonly Value[]): boolean {
  const becameConstant = operands.some((operand, index) => operand !== instruction.operands[index]);
  if (!becameConstant) return false;
  if (instruction.opcode === 'getelementptr') return operands.slice(1).every(isConstant);
  return instruction.opcode === 'add' && instruction.users.every(({ opcode }) => opcode === 'getelementptr');
}
