import { at } from '../../base/collections';
import {
  listOf,
  move,
  newRegister,
  unitsOf,
  usesOf,
  type MachineFunction,
  type MachineInstruction,
  type Operand,
  type Register,
} from '../machine';
import { replaceInstructions } from './rewriting';

/** Registers that an instruction addresses as one aligned pair or quad. */
export interface Tuple {
  readonly units: number;
  readonly offsets: ReadonlyMap<Register, number>;
}

const unitsInQuad = 4;

/** The units of each element of a vector operand; 0 if the hardware does not need them side by side. */
function elementUnits(instruction: MachineInstruction, operand: Operand): number {
  if (operand.kind !== 'list' || operand.style !== '{}' || operand.items.length < 2) return 0;
  if (instruction.verbatim || instruction.opcode.startsWith('mov.')) return 0;
  const registers = operand.items.filter((item) => item.kind === 'register');
  const width = registers[0]?.width ?? 0;
  const isEven = registers.every((register) => register.width === width);
  return isEven && (width === 32 || width === 64) ? unitsOf(at(registers, 0)) : 0;
}

/**
 * Puts the elements of each vector operand into a tuple. One that has another place already is copied, and the
 * copy joins `temporaries`.
 */
export function formTuples(fn: MachineFunction, temporaries: Set<Register>): Map<Register, Tuple> {
  const tuples = new Map<Register, Tuple>();
  const isFormed = (items: readonly Operand[], size: number, units: number): boolean => {
    const [first] = items;
    const tuple = first?.kind === 'register' ? tuples.get(first) : undefined;
    const start = first?.kind === 'register' ? (tuple?.offsets.get(first) ?? 0) : 0;
    const isInPlace = (item: Operand, index: number): boolean =>
      item.kind === 'register' && tuple?.offsets.get(item) === start + index * size;
    return tuple !== undefined && tuple.units >= units && start % units === 0 && items.every(isInPlace);
  };
  const form = (
    items: readonly Operand[],
    size: number,
    copy: (old: Register) => Register,
  ): readonly Operand[] => {
    const units = 2 ** Math.ceil(Math.log2(items.length * size));
    if (isFormed(items, size, units)) return items;
    const offsets = new Map<Register, number>();
    const tuple = { units, offsets };
    return items.map((item, index) => {
      if (item.kind !== 'register') return item;
      const member = tuples.has(item) ? copy(item) : item;
      offsets.set(member, index * size);
      tuples.set(member, tuple);
      return member;
    });
  };

  replaceInstructions(fn, (instruction) => {
    const [before, after]: [MachineInstruction[], MachineInstruction[]] = [[], []];
    const place = (operand: Operand, isResult: boolean): Operand => {
      const size = elementUnits(instruction, operand);
      if (size === 0 || operand.kind !== 'list') return operand;
      const copy = (old: Register): Register => {
        const fresh = newRegister(fn, old.width);
        temporaries.add(fresh);
        if (usesOf(instruction).includes(old)) before.push(move(fresh, old, instruction.origin));
        if (isResult) after.push(move(old, fresh, instruction.origin));
        return fresh;
      };
      const items: Operand[] = [];
      for (let start = 0; start < operand.items.length; start += unitsInQuad / size)
        items.push(...form(operand.items.slice(start, start + unitsInQuad / size), size, copy));
      return listOf('{}', items);
    };
    const operands = instruction.operands.map((operand) => place(operand, false));
    const results = instruction.results.map((operand) => place(operand, true));
    return [...before, { ...instruction, results, operands }, ...after];
  });
  return tuples;
}
