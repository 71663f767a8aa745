// Changes to the shape of the control flow that keep the phis true.
import { loopAttachment } from '../../analysis/loop-hints';
import { at, reachableFrom } from '../../base/collections';
import { append, createBlock, createInstruction } from '../../ir/builder';
import {
  addIncoming,
  endOf,
  erase,
  eraseAll,
  indexInBlock,
  insertAt,
  phisOf,
  removeIncoming,
  removeOperand,
  setTarget,
} from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import { isSame } from '../../ir/matching';
import { attached, type Metadata } from '../../ir/metadata';
import { instructionsOfBlocks, successorsOf, type Block, type IrFunction } from '../../ir/module';
import { voidType, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { locationOf } from './emitter';

export function addBlock(fn: IrFunction, name: string, { span }: Block | Instruction): Block {
  const block = createBlock(name, span);
  fn.blocks.push(block);
  return block;
}

export function addPhi(
  block: Block,
  type: Type,
  { name, span }: Pick<Instruction, 'name' | 'span'>,
): Instruction {
  const phi = createInstruction({ operation: { opcode: 'phi' }, type, operands: [] }, block, span);
  phi.name = name;
  insertAt(phi, 0);
  return phi;
}

/** Ends a block that has no terminator: with no target it is unreachable, and with two it needs a condition. */
export function terminate(
  block: Block,
  origin: Instruction,
  targets: Block[],
  condition?: Value,
): Instruction {
  const operation = { opcode: targets.length === 0 ? 'unreachable' : 'br' } as const;
  const parts = { operation, type: voidType, operands: condition ? [condition] : [], blocks: targets };
  const branch = createInstruction(parts, block, origin.span);
  branch.attachments = locationOf(origin);
  append(branch);
  return branch;
}

export function setLoopHints(branch: Instruction, hints: Metadata | undefined): void {
  if (hints === attached(branch, loopAttachment)) return;
  const others = branch.attachments.filter(({ name }) => name !== loopAttachment);
  branch.attachments = hints ? [...others, { name: loopAttachment, value: hints }] : others;
}

/** Gives a block a new branch. Phis lose the edges that go; the caller feeds them for those that are new. */
export function rebranch(block: Block, targets: Block[], condition?: Value): Instruction {
  const old = endOf(block);
  const kept = [...targets];
  for (const target of old.blocks) {
    if (kept.includes(target)) kept.splice(kept.indexOf(target), 1);
    else removeIncoming(target, block);
  }
  erase(old);
  const branch = terminate(block, old, targets, condition);
  // The hints of a latch that now only leaves would pass for those of the loop around it.
  if (targets.length === 2 || (targets.length === 1 && new Set(old.blocks).size === 1))
    setLoopHints(branch, attached(old, loopAttachment));
  return branch;
}

/** The phis of `from` and `to` stay as they are. */
export function retarget(block: Block, from: Block, to: Block): void {
  const branch = endOf(block);
  branch.blocks.forEach((target, index) => target === from && setTarget(branch, index, to));
}

export function renamePredecessor(block: Block, from: Block, to: Block): void {
  for (const { blocks } of phisOf(block))
    blocks.forEach((source, index) => source === from && (blocks[index] = to));
}

/** Moves instructions, the terminator among them, to the end of a block that has none. */
export function moveTail(from: Block, start: number, to: Block): void {
  for (const target of new Set(successorsOf(from))) {
    renamePredecessor(target, from, to);
    target.predecessors.forEach((source, index) => source === from && (target.predecessors[index] = to));
  }
  for (const instruction of from.instructions.splice(start)) {
    instruction.parent = to;
    to.instructions.push(instruction);
  }
}

/** Gives the new block, which starts with `first`. The old one is left without a terminator. */
export function splitBefore(fn: IrFunction, first: Instruction, name: string): Block {
  const rest = addBlock(fn, name, first);
  moveTail(first.parent, indexInBlock(first), rest);
  return rest;
}

/** Leads the edges from `sources` to `block` through a new block. */
export function mergeEdges(fn: IrFunction, block: Block, sources: readonly Block[], suffix: string): Block {
  const merged = addBlock(fn, `${block.name}.${suffix}`, block);
  const moved = new Set(sources);
  for (const source of moved) retarget(source, block, merged);
  terminate(merged, endOf(at(sources, 0)), [block]);
  for (const phi of phisOf(block)) {
    const inputs: [Value, Block][] = [];
    for (let index = phi.blocks.length - 1; index >= 0; index--) {
      if (!moved.has(at(phi.blocks, index))) continue;
      inputs.push([at(phi.operands, index), at(phi.blocks.splice(index, 1), 0)]);
      removeOperand(phi, index);
    }
    const [first] = at(inputs, 0);
    const own = inputs.every(([value]) => isSame(value, first)) ? undefined : addPhi(merged, phi.type, phi);
    if (own) for (const [value, source] of inputs.reverse()) addIncoming(own, value, source);
    addIncoming(phi, own ?? first, merged);
  }
  return merged;
}

/** Takes blocks out of the function. Nothing that stays may lead to them or use their values. */
export function removeBlocks(fn: IrFunction, removed: ReadonlySet<Block>): void {
  for (const block of removed)
    for (const target of successorsOf(block)) if (!removed.has(target)) removeIncoming(target, block);
  eraseAll(instructionsOfBlocks(removed));
  let kept = 0;
  for (const block of fn.blocks) if (!removed.has(block)) fn.blocks[kept++] = block;
  fn.blocks.length = kept;
}

/** No pass leaves such blocks behind, since a value in one may be its own operand. */
export function removeUnreachable(fn: IrFunction): boolean {
  const reached = reachableFrom([at(fn.blocks, 0)], successorsOf);
  if (reached.size === fn.blocks.length) return false;
  removeBlocks(fn, new Set(fn.blocks.filter((block) => !reached.has(block))));
  return true;
}
