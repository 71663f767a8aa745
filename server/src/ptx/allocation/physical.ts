import { getOrCreate } from '../../base/collections';
import type { Span } from '../../base/span';
import {
  listOf,
  move,
  newRegister,
  resultsOf,
  typeOfWidth,
  unitsOf,
  usesOf,
  type MachineFunction,
  type MachineInstruction,
  type Register,
  type Width,
} from '../machine';
import type { RegisterNames } from '../printer';
import { copyIn, plain, renamed, replaceInstructions } from './rewriting';

/**
 * PTX registers cannot overlap, as a pair overlaps its halves. So values live only in `%R0`, `%R1`… and `%P0`…,
 * and an operand of another width is a view, such as `%R4_5`, that is filled before its instruction and emptied after it.
 * Running the code then proves the allocation.
 */
class PhysicalFile {
  readonly names = new Map<Register, string>();
  private readonly byName = new Map<string, Register>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly places: ReadonlyMap<Register, number>,
  ) {}

  readonly viewOf = (register: Register): Register => this.at(this.places.get(register) ?? 0, register.width);

  private at(place: number, width: Width): Register {
    const suffix = width > 32 ? `_${place + width / 32 - 1}` : width < 32 ? `_b${width}` : '';
    return getOrCreate(this.byName, width === 1 ? `%P${place}` : `%R${place}${suffix}`, (name) => {
      const register = newRegister(this.fn, width);
      this.names.set(register, name);
      return register;
    });
  }

  partsOf(register: Register): Register[] {
    const place = this.places.get(register) ?? 0;
    const width = register.width === 1 ? 1 : 32;
    return Array.from({ length: unitsOf(register) }, (_, index) => this.at(place + index, width));
  }

  transfer(register: Register, direction: 'fill' | 'empty', origin: Span): MachineInstruction[] {
    const { width } = register;
    if (width === 1 || width === 32) return [];
    const parts = width < 32 ? this.partsOf(register) : [listOf('{}', this.partsOf(register))];
    const view = [this.viewOf(register)];
    return direction === 'fill'
      ? [plain(width < 32 ? `cvt.u${width}.u32` : `mov.b${width}`, view, parts, origin)]
      : [plain(width < 32 ? `cvt.u32.u${width}` : `mov.b${width}`, parts, view, origin)];
  }
}

function declarationsOf(names: ReadonlyMap<Register, string>, counts: PlacesUsed): string[] {
  const views = new Map<Width, string[]>();
  for (const [{ width }, name] of names)
    if (name.includes('_')) getOrCreate(views, width, () => []).push(name);
  return [
    ...(counts.predicates > 0 ? [`.reg .pred %P<${counts.predicates}>;`] : []),
    ...(counts.registers > 0 ? [`.reg .b32 %R<${counts.registers}>;`] : []),
    ...[...views].map(([width, list]) => `.reg .${typeOfWidth(width)} ${list.join(', ')};`),
  ];
}

interface PlacesUsed {
  readonly registers: number;
  readonly predicates: number;
}

export function placesUsed(places: ReadonlyMap<Register, number>): PlacesUsed {
  const counts = { registers: 0, predicates: 0 };
  for (const [register, place] of places) {
    const file = register.width === 1 ? 'predicates' : 'registers';
    counts[file] = Math.max(counts[file], place + unitsOf(register));
  }
  return counts;
}

/** Rewrites the function over the registers that it was given. */
export function assignPlaces(fn: MachineFunction, places: ReadonlyMap<Register, number>): RegisterNames {
  const file = new PhysicalFile(fn, places);
  replaceInstructions(fn, (instruction) => {
    const { origin } = instruction;
    const copy = copyIn(instruction);
    if (copy) {
      const sources = file.partsOf(copy.from);
      return file.partsOf(copy.to).flatMap((to, index) => {
        const from = sources[index];
        return from && from !== to ? [move(to, from, origin)] : [];
      });
    }
    return [
      ...usesOf(instruction).flatMap((register) => file.transfer(register, 'fill', origin)),
      renamed(instruction, file.viewOf),
      ...resultsOf(instruction).flatMap((register) => file.transfer(register, 'empty', origin)),
    ];
  });
  for (const block of fn.blocks) {
    const { terminator } = block;
    if (terminator.kind === 'branch')
      block.terminator = { ...terminator, condition: file.viewOf(terminator.condition) };
  }
  return { names: file.names, declarations: declarationsOf(file.names, placesUsed(places)) };
}
