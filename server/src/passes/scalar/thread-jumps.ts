import { cycleHeadersIn } from '../../analysis/control-flow';
import { endOf, incomingFrom, phisOf } from '../../ir/editing';
import { successorsOf, type Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import { foldConstants } from '../folding/constants';
import type { FunctionContext, FunctionPass } from '../pass';
import { sizeOfBlocks } from '../rewriting/costs';
import { duplicateFor, mayBranchToCopies } from '../rewriting/duplication';
import { rebranch, removeUnreachable } from '../rewriting/edges';
import { targetFor } from './branches';

const mostCopied = 6;

/** Where a block branches when it is entered from this predecessor, if its phis decide that. */
function decidedTarget(block: Block, predecessor: Block, { module }: FunctionContext): Block | undefined {
  const values = new Map<Value, Value>(phisOf(block).map((phi) => [phi, incomingFrom(phi, predecessor)]));
  for (const instruction of block.instructions.slice(values.size, -1)) {
    const operands = instruction.operands.map((operand) => values.get(operand) ?? operand);
    const folded = foldConstants(instruction, operands, module.layout);
    if (folded) values.set(instruction, folded);
  }
  const [condition] = endOf(block).operands;
  const value = condition && values.get(condition);
  return value && targetFor(endOf(block), value);
}

function threadThrough(block: Block, headers: ReadonlySet<Block>, context: FunctionContext): boolean {
  const { fn, module } = context;
  if (block.instructions[0]?.opcode !== 'phi' || successorsOf(block).length < 2 || headers.has(block))
    return false;
  if (block.instructions.length > 64 || sizeOfBlocks([block]) - endOf(block).operands.length > mostCopied)
    return false;
  if (!block.instructions.every((instruction) => mayBranchToCopies(instruction, module))) return false;
  let changed = false;
  for (const predecessor of [...block.predecessors]) {
    const edges = successorsOf(predecessor).filter((target) => target === block).length;
    const target =
      edges === 1 && block.predecessors.length > 1 ? decidedTarget(block, predecessor, context) : undefined;
    // A second way back to a header would let threads of different trips run together.
    if (!target || headers.has(target)) continue;
    rebranch(duplicateFor(fn, module, block, predecessor), [target]);
    changed = true;
  }
  return changed;
}

export const threadJumps: FunctionPass = {
  kind: 'function',
  name: 'jump-threading',
  summary: 'Sends an edge straight past a test whose answer it brings along.',
  preserves: 'nothing',
  run(context) {
    const { order, positions } = context.flow();
    const headers = cycleHeadersIn(order, positions);
    // Each block keeps one predecessor and all its edges, so nothing becomes unreachable on the way.
    const changed = order.filter((block) => threadThrough(block, headers, context)).length > 0;
    if (changed) removeUnreachable(context.fn);
    return changed;
  },
};
