import { at } from '../../base/collections';
import { commonFlags } from '../../ir/flags';
import { isComparison, isMemberAccess, isCall, type Instruction } from '../../ir/instructions';
import { isCommutative, isSame } from '../../ir/matching';
import { mirrorOf } from '../../ir/predicates';
import type { Value } from '../../ir/values';

function hashOfText(text: string): number {
  let hash = 0;
  for (let index = Math.max(0, text.length - 24); index < text.length; index++)
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

function hashOfValue(value: Value): number {
  if (value.kind === 'instruction') return value.id;
  if (value.kind === 'argument') return -1 - value.index;
  if (value.kind === 'integer') return Number(value.value % 0x3fffffffn) ^ 0x1555555;
  if (value.kind === 'float') return Number(value.bits % 0x3fffffffn);
  return value.kind === 'global' ? hashOfText(value.name) : 0;
}

/** It ignores the order of operands, which may be exchanged. */
export function hashOf({ opcode, type, operands }: Instruction): number {
  let hash = Math.imul(type.id, 977) + opcode.charCodeAt(0) * 7 + opcode.charCodeAt(1) * 131 + opcode.length;
  for (const operand of operands) {
    const mixed = Math.imul(hashOfValue(operand), 0x9e3779b1);
    hash = (hash + (mixed ^ (mixed >>> 15))) | 0;
  }
  return hash & 0x3fffffff;
}

/** Whether two instructions that are pure, or phis of one block, give the same value but for their flags. */
export function computeTheSame(left: Instruction, right: Instruction): boolean {
  const { operands } = left;
  if (left.opcode !== right.opcode || left.type !== right.type || operands.length !== right.operands.length)
    return false;
  if (left.opcode === 'phi')
    return (
      left.parent === right.parent &&
      left.blocks.every((block, index) =>
        isSame(at(operands, index), at(right.operands, right.blocks.indexOf(block))),
      )
    );
  const inOrder = operands.every((operand, index) => isSame(operand, at(right.operands, index)));
  const exchanged = (): boolean =>
    isSame(at(operands, 0), at(right.operands, 1)) && isSame(at(operands, 1), at(right.operands, 0));
  if (isComparison(left) && isComparison(right))
    return (
      (inOrder && left.predicate === right.predicate) ||
      (left.predicate === mirrorOf(right.predicate) && exchanged())
    );
  if (isMemberAccess(left) && isMemberAccess(right))
    return inOrder && left.indices.join() === right.indices.join();
  if (left.opcode === 'getelementptr' && right.opcode === 'getelementptr')
    return inOrder && left.sourceType === right.sourceType;
  return inOrder || (isCommutative(left.opcode) && exchanged());
}

/** Makes an instruction fit to stand for another that computes the same. */
export function weakenToMatch(kept: Instruction, other: Instruction): void {
  kept.flags = commonFlags(kept.flags, other.flags);
  if (!isCall(kept) || !isCall(other) || kept.operands.length === 1) return;
  const shared = [...kept.resultAttributes].filter(([name, { value }]) => {
    const theirs = other.resultAttributes.get(name);
    return theirs !== undefined && theirs.value === value;
  });
  if (shared.length < kept.resultAttributes.size) kept.resultAttributes = new Map(shared);
}
