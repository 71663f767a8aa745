import { at } from '../base/collections';
import type { Span } from '../base/span';
import { isTerminator, type Instruction, type InstructionState, type Operation } from './instructions';
import type { Block } from './module';
import type { Type } from './types';
import { isLocal, type Value } from './values';

export const noFlags: ReadonlySet<string> = new Set();
const nothing: readonly never[] = [];
let created = 0;

export interface InstructionParts {
  readonly operation: Operation;
  readonly type: Type;
  readonly operands: Value[];
  readonly blocks?: Block[];
  readonly flags?: ReadonlySet<string>;
}

export function createBlock(name: string, span: Span): Block {
  return { name, instructions: [], predecessors: [], span };
}

/** An instruction that no block or use list knows yet. */
export function createInstruction(parts: InstructionParts, parent: Block, span: Span): Instruction {
  const state: InstructionState & Pick<Operation, 'opcode'> = {
    kind: 'instruction',
    id: created++,
    opcode: parts.operation.opcode,
    type: parts.type,
    name: undefined,
    operands: parts.operands,
    blocks: parts.blocks ?? [],
    flags: parts.flags ?? noFlags,
    users: [],
    parent,
    span,
    attachments: nothing,
    debugRecords: nothing,
  };
  return Object.assign(state, parts.operation);
}

/** Adds an instruction to the end of its block, and records its uses and edges. */
export function append(instruction: Instruction): void {
  instruction.parent.instructions.push(instruction);
  for (const operand of instruction.operands) if (isLocal(operand)) operand.users.push(instruction);
  if (!isTerminator(instruction.opcode)) return;
  for (const target of instruction.blocks) target.predecessors.push(instruction.parent);
}

export function setOperand(user: Instruction, index: number, value: Value): void {
  const old = at(user.operands, index);
  if (isLocal(old)) old.users.splice(old.users.lastIndexOf(user), 1);
  user.operands[index] = value;
  if (isLocal(value)) value.users.push(user);
}
