import {
  renameOperand,
  usesOf,
  type MachineFunction,
  type MachineInstruction,
  type Operand,
  type Register,
} from '../machine';
import type { Span } from '../../base/span';

export function plain(
  opcode: string,
  results: Operand[],
  operands: Operand[],
  origin: Span,
): MachineInstruction {
  return { opcode, results, operands, origin, effects: results.length > 0 ? 'none' : 'write' };
}

/** The two registers of a move from one to the other. */
export function copyIn(instruction: MachineInstruction): { to: Register; from: Register } | undefined {
  const [[to], [from]] = [instruction.results, instruction.operands];
  if (!instruction.opcode.startsWith('mov.') || to?.kind !== 'register' || from?.kind !== 'register')
    return undefined;
  return to.width === from.width && usesOf(instruction).length === 1 ? { to, from } : undefined;
}

export function renamed(
  instruction: MachineInstruction,
  rename: (register: Register) => Register,
): MachineInstruction {
  const operand = (old: Operand): Operand => renameOperand(old, rename);
  return {
    ...instruction,
    results: instruction.results.map(operand),
    operands: instruction.operands.map(operand),
    verbatim: instruction.verbatim?.map((piece) => (typeof piece === 'string' ? piece : operand(piece))),
  };
}

export function replaceInstructions(
  fn: MachineFunction,
  replace: (instruction: MachineInstruction) => readonly MachineInstruction[],
): void {
  for (const block of fn.blocks) block.instructions = block.instructions.flatMap(replace);
}
