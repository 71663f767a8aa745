// What `ld`, `st` and `atom` can do themselves: add an offset, name a space, extend and truncate.
import { at } from '../../base/collections';
import type { Definitions } from '../definitions';
import type { MachineBlock, MachineInstruction, Register } from '../machine';

const genericAccess = /^(ld|st)((?:\.v\d)?\.[bu]\d+)$/;
const conversionToGeneric = /^cvta\.(global|shared|local)\.u64$/;

/** Looks one step through the instruction that computes the address. */
export function foldAddress(
  access: MachineInstruction,
  definitions: Definitions,
): MachineInstruction | undefined {
  const { opcode, operands } = access;
  const address = operands[0];
  if (address?.kind !== 'address' || access.verbatim) return undefined;
  const source = definitions.of(address.base);
  if (!source || !/^(ld|st|atom)\./.test(opcode)) return undefined;
  const [base, step] = source.operands;
  if (base?.kind !== 'register') return undefined;

  if (step?.kind === 'immediate' && source.opcode === `add.s${base.width}`) {
    const offset = BigInt(address.offset) + BigInt.asIntN(step.width, step.bits);
    if (offset !== BigInt.asIntN(32, offset)) return undefined;
    return { ...access, operands: operands.with(0, { kind: 'address', base, offset: Number(offset) }) };
  }
  const space = conversionToGeneric.exec(source.opcode)?.[1];
  if (!space || !genericAccess.test(opcode)) return undefined;
  const direct = opcode.replace(genericAccess, `$1.${space}$2`);
  return { ...access, opcode: direct, operands: operands.with(0, { ...address, base }) };
}

const plainStore = /^st(\.(global|shared|local))?\.[bu](8|16|32)$/;
const truncation = /^cvt\.u(16\.u(32|64)|32\.u64)$/;

/** A store takes the low bits of a wider register. */
export function narrowStore(
  store: MachineInstruction,
  definitions: Definitions,
): MachineInstruction | undefined {
  const cut = definitions.of(store.operands[1]);
  if (!cut || store.verbatim || !truncation.test(cut.opcode) || !plainStore.test(store.opcode))
    return undefined;
  return { ...store, operands: store.operands.with(1, at(cut.operands, 0)) };
}

const plainLoad = /^(ld(?:\.(?:global|shared|local|const|param))?(?:\.nc)?)\.[bu](8|16|32)$/;
const extension = /^cvt\.([su])(\d+)\.\1(\d+)$/;

/** A load whose only user extends it fills the wider register itself. */
export function widenLoads(block: MachineBlock, definitions: Definitions): void {
  const { instructions } = block;
  const loads = new Map<Register, number>();
  const absorbed = new Set<MachineInstruction>();
  instructions.forEach((instruction, index) => {
    const { opcode, results, operands, effects, verbatim } = instruction;
    const [result, source] = [results[0], operands[0]];
    if (result?.kind !== 'register' || verbatim) return;
    if (effects === 'read' && definitions.usesOf(result) === 1) loads.set(result, index);
    const position = source?.kind === 'register' ? loads.get(source) : undefined;
    if (position === undefined) return;
    const load = at(instructions, position);
    const [, sign, to, from] = extension.exec(opcode) ?? [];
    const [, stem, loaded] = plainLoad.exec(load.opcode) ?? [];
    if (!sign || !stem || Number(to) <= Number(from) || Number(from) < Number(loaded)) return;
    // A byte that is read as 16 bits has zeros above it.
    const type = `${from === loaded ? sign : 'u'}${loaded}`;
    instructions[position] = { ...load, opcode: `${stem}.${type}`, results };
    absorbed.add(instruction);
  });
  if (absorbed.size > 0)
    block.instructions = instructions.filter((instruction) => !absorbed.has(instruction));
}
