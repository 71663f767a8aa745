// Rewrites of one block's terminator.
import { at } from '../../base/collections';
import { setOperand } from '../../ir/builder';
import { endOf, removeCase } from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import { complemented, firstOf, integerOf, isUndefined } from '../../ir/matching';
import type { Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import { rebranch } from '../rewriting/edges';
import { Emitter } from '../rewriting/emitter';
import type { Workspace } from '../workspace';

/** Where a `br` or `switch` goes if its operand has this value, where that is a constant. */
export function targetFor({ opcode, operands, blocks }: Instruction, value: Value): Block | undefined {
  const constant = isUndefined(value) ? 0n : integerOf(value);
  if (constant === undefined) return undefined;
  if (opcode === 'br') return blocks[constant === 0n ? 1 : 0];
  return blocks[
    Math.max(
      0,
      operands.findIndex((label, index) => index > 0 && integerOf(label) === constant),
    )
  ];
}

function isDeadEnd({ instructions }: Block): boolean {
  return instructions.length === 1 && instructions[0]?.opcode === 'unreachable';
}

export function simplifyBranch(block: Block, module: Workspace): boolean {
  const branch = endOf(block);
  const { opcode, operands, blocks } = branch;
  if (blocks.length === 0) return false;
  const live = new Set(blocks.filter((target) => !isDeadEnd(target)));
  const only =
    operands[0] && (targetFor(branch, operands[0]) ?? (live.size === 1 ? [...live][0] : undefined));
  if (only || live.size === 0) {
    rebranch(block, only ? [only] : []);
    return true;
  }
  if (opcode === 'br') {
    const condition = operands[0] && complemented(operands[0]);
    if (!condition) return false;
    setOperand(branch, 0, condition);
    blocks.reverse();
    return true;
  }
  const count = blocks.length;
  for (let index = count - 1; index > 0; index--) if (blocks[index] === blocks[0]) removeCase(branch, index);
  const tested = blocks.length === 2 || (blocks.length === 3 && isDeadEnd(at(blocks, 0)));
  if (!tested) return blocks.length < count;
  const test = new Emitter(module, branch).compare('eq', firstOf(branch), at(operands, 1));
  rebranch(block, [at(blocks, 1), blocks[2] ?? at(blocks, 0)], test);
  return true;
}
