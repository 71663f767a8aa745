import { at } from '../../base/collections';
import type { Definitions } from '../definitions';
import { immediate, type MachineBlock, type MachineInstruction, type Operand } from '../machine';
import { isSameValue } from './matching';

/** The truth tables of `lop3`'s three inputs. */
const inputTables = [0xf0, 0xcc, 0xaa];

function lookUp(a: number, b: number, c: number, table: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++)
    if ((table >> row) & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

const tablesByOpcode: ReadonlyMap<string, number> = new Map([
  ['and.b32', 0xf0 & 0xcc],
  ['or.b32', 0xf0 | 0xcc],
  ['xor.b32', 0xf0 ^ 0xcc],
  ['not.b32', 0x0f],
]);

function tableOf({ opcode, operands }: MachineInstruction): number | undefined {
  const last = operands[3];
  return opcode === 'lop3.b32' && last?.kind === 'immediate' ? Number(last.bits) : tablesByOpcode.get(opcode);
}

const inputsOf = ({ operands }: MachineInstruction): readonly Operand[] => operands.slice(0, 3);

/** One `lop3` for a bitwise instruction and those that only it uses, if together they read at most three values. */
export function mergeLogic(
  root: MachineInstruction,
  block: MachineBlock,
  definitions: Definitions,
): MachineInstruction | undefined {
  if (tableOf(root) === undefined) return undefined;
  const absorbable = inputsOf(root).filter((input) => {
    const inner = definitions.of(input);
    const isPrivate = input.kind === 'register' && definitions.isPrivateTo(input, block);
    return isPrivate && inner && tableOf(inner) !== undefined;
  });
  if (absorbable.length === 0) return undefined;

  for (const absorbed of [absorbable, ...absorbable.map((input) => [input])]) {
    const leaves: Operand[] = [];
    const evaluate = (instruction: MachineInstruction): number => {
      const [a = 0, b = 0, c = 0] = inputsOf(instruction).map((input) => {
        const inner = absorbed.includes(input) && definitions.of(input);
        if (inner) return evaluate(inner);
        const known = leaves.findIndex((leaf) => isSameValue(leaf, input));
        return inputTables[known >= 0 ? known : leaves.push(input) - 1] ?? 0;
      });
      return lookUp(a, b, c, tableOf(instruction) ?? 0) & 0xff;
    };
    const table = evaluate(root);
    // ptxas reads masks for the bits that they prove zero, which a `lop3` would hide.
    if (leaves.length > 3 || leaves.some(({ kind }) => kind !== 'register')) continue;
    while (leaves.length < 3) leaves.push(at(leaves, 0));
    return { ...root, opcode: 'lop3.b32', operands: [...leaves, immediate(32, table)] };
  }
  return undefined;
}
