// Changes to a function that keep its use lists and predecessor lists true.
import { at } from '../base/collections';
import { createBlock, setOperand } from './builder';
import { isTerminator, type Instruction, type Operation } from './instructions';
import type { Block } from './module';
import { isLocal, type Local, type Value } from './values';

const nowhere = createBlock('', {
  anchor: { positionAt: () => ({ line: 0, character: 0 }) },
  start: 0,
  end: 0,
});

export function isErased(instruction: Instruction): boolean {
  return instruction.parent === nowhere;
}

/** Edits cluster, so looking near the last one spares long blocks a search from their start. */
let lastIndex = 0;

export function indexInBlock(instruction: Instruction): number {
  const { instructions } = instruction.parent;
  const end = Math.min(instructions.length, lastIndex + 16);
  for (let index = Math.max(0, lastIndex - 8); index < end; index++) {
    if (instructions[index] === instruction) return (lastIndex = index);
  }
  if (instructions.at(-1) === instruction) return instructions.length - 1;
  return (lastIndex = instructions.indexOf(instruction));
}

function removeOne<T>(items: T[], item: T): void {
  const index = items.lastIndexOf(item);
  if (index === items.length - 1) items.pop();
  else if (index >= 0) items.splice(index, 1);
}

/** Adds a new instruction that is no terminator to its block. */
export function insertAt(instruction: Instruction, index: number): void {
  instruction.parent.instructions.splice(index, 0, instruction);
  for (const operand of instruction.operands) if (isLocal(operand)) operand.users.push(instruction);
}

export function moveBefore(instruction: Instruction, next: Instruction): void {
  instruction.parent.instructions.splice(indexInBlock(instruction), 1);
  instruction.parent = next.parent;
  next.parent.instructions.splice(indexInBlock(next), 0, instruction);
}

function dropEdges({ opcode, blocks, parent }: Instruction): void {
  if (isTerminator(opcode)) for (const target of blocks) removeOne(target.predecessors, parent);
}

/** Erasing a terminator leaves the phis of its targets as they are. */
export function erase(instruction: Instruction): void {
  for (const operand of instruction.operands) if (isLocal(operand)) removeOne(operand.users, instruction);
  dropEdges(instruction);
  instruction.parent.instructions.splice(indexInBlock(instruction), 1);
  instruction.parent = nowhere;
}

function dropErased(instructions: Instruction[]): void {
  let kept = 0;
  for (const instruction of instructions) if (!isErased(instruction)) instructions[kept++] = instruction;
  instructions.length = kept;
}

/** In time that is linear in what they touch. They may use each other. */
export function eraseAll(instructions: Iterable<Instruction>): void {
  const lists = new Set<Instruction[]>();
  for (const instruction of instructions) {
    if (isErased(instruction)) continue;
    lists.add(instruction.parent.instructions);
    for (const operand of instruction.operands) if (isLocal(operand)) lists.add(operand.users);
    dropEdges(instruction);
    instruction.parent = nowhere;
  }
  for (const list of lists) dropErased(list);
}

export function replaceUses(old: Local, value: Value): void {
  if (old === value) return;
  const users = isLocal(value) ? value.users : undefined;
  for (const user of old.users) {
    user.operands[user.operands.indexOf(old)] = value;
    users?.push(user);
  }
  old.users.length = 0;
}

export function replace(old: Instruction, value: Value): void {
  replaceUses(old, value);
  erase(old);
}

export function replaceOperand(user: Instruction, old: Value, value: Value): void {
  user.operands.forEach((operand, index) => operand === old && setOperand(user, index, value));
}

export function removeOperand(user: Instruction, index: number): void {
  const operand = at(user.operands.splice(index, 1), 0);
  if (isLocal(operand)) removeOne(operand.users, user);
}

/** The phis of both targets stay as they are. */
export function setTarget(terminator: Instruction, index: number, target: Block): void {
  removeOne(at(terminator.blocks, index).predecessors, terminator.parent);
  terminator.blocks[index] = target;
  target.predecessors.push(terminator.parent);
}

export function removeCase(terminator: Instruction, index: number): void {
  const target = at(terminator.blocks.splice(index, 1), 0);
  removeOperand(terminator, index);
  removeOne(target.predecessors, terminator.parent);
  removeIncoming(target, terminator.parent);
}

export function endOf(block: Block): Instruction {
  return at(block.instructions, -1);
}

export function phiCountOf({ instructions }: Block): number {
  let count = 0;
  while (instructions[count]?.opcode === 'phi') count++;
  return count;
}

export function phisOf(block: Block): Instruction[] {
  return block.instructions.slice(0, phiCountOf(block));
}

export function firstAfterPhis(block: Block): Instruction {
  return at(block.instructions, phiCountOf(block));
}

/** The first place where a value is at hand. `entry` is the first block of its function. */
export function placeAfter(value: Value, entry: Block): Instruction {
  if (value.kind !== 'instruction') return at(entry.instructions, 0);
  const { parent } = value;
  return value.opcode === 'phi' ? firstAfterPhis(parent) : at(parent.instructions, indexInBlock(value) + 1);
}

export function incomingFrom(phi: Instruction, predecessor: Block): Value {
  return at(phi.operands, phi.blocks.indexOf(predecessor));
}

export function addIncoming(phi: Instruction, value: Value, predecessor: Block): void {
  phi.operands.push(value);
  phi.blocks.push(predecessor);
  if (isLocal(value)) value.users.push(phi);
}

/** Forgets one edge in each phi. */
export function removeIncoming(block: Block, predecessor: Block): void {
  for (const phi of phisOf(block)) {
    const index = phi.blocks.lastIndexOf(predecessor);
    phi.blocks.splice(index, 1);
    removeOperand(phi, index);
  }
}

/** The block in which an operand must be at hand: for a phi, the predecessor. */
export function blockOfUse(user: Instruction, index: number): Block {
  return user.opcode === 'phi' ? at(user.blocks, index) : user.parent;
}

/** What an instruction or constant expression does, apart from its operands and its place. */
export function operationOf(source: Operation): Operation {
  switch (source.opcode) {
    case 'icmp':
      return { opcode: source.opcode, predicate: source.predicate };
    case 'fcmp':
      return { opcode: source.opcode, predicate: source.predicate };
    case 'extractvalue':
    case 'insertvalue':
      return { opcode: source.opcode, indices: source.indices };
    case 'getelementptr':
      return { opcode: source.opcode, sourceType: source.sourceType };
    case 'alloca':
      return { opcode: source.opcode, allocatedType: source.allocatedType, align: source.align };
    case 'load':
    case 'store':
      return { opcode: source.opcode, align: source.align, atomic: source.atomic };
    case 'atomicrmw':
      return {
        opcode: source.opcode,
        operation: source.operation,
        align: source.align,
        atomic: source.atomic,
      };
    case 'cmpxchg': {
      const { opcode, align, atomic, failureOrdering } = source;
      return { opcode, align, atomic, failureOrdering };
    }
    case 'fence':
      return { opcode: source.opcode, atomic: source.atomic };
    case 'call':
    case 'invoke':
    case 'callbr':
      return {
        opcode: source.opcode,
        functionType: source.functionType,
        callingConvention: source.callingConvention,
        attributes: source.attributes,
        resultAttributes: source.resultAttributes,
        argumentAttributes: source.argumentAttributes,
        bundles: source.bundles,
      };
    default:
      return (
        'pattern' in source ? { opcode: source.opcode, pattern: source.pattern } : { opcode: source.opcode }
      ) as Operation;
  }
}
