import { at, getOrCreate } from '../../base/collections';
import type { Definitions } from '../definitions';
import type { MachineBlock, MachineInstruction, Operand, Scalar } from '../machine';
import { costOf } from './costs';
import { placeholders, readTerm, variantsOf, type Operation, type Pattern, type Term } from './pattern';
import { patterns } from './table';

type Words = Readonly<Record<string, string>>;

/** One order of a pattern's operands. */
export interface Rule {
  readonly pattern: Pattern;
  readonly from: Operation;
  readonly to: Term;
}

export interface Match {
  readonly values: Record<string, Scalar>;
  readonly constants: Record<string, bigint>;
  readonly words: Record<string, string>;
  /** The cost of the instructions that a rewrite makes dead. */
  saved: number;
}

const opcodeReaders = new Map<string, (opcode: string) => Words | false>();

function newOpcodeReader(template: string): (opcode: string) => Words | false {
  const named = new Set<string>();
  const source = template.replaceAll('.', '\\.').replace(/<(\w+)>/g, (_, name: string) => {
    if (named.has(name)) return `\\k<${name}>`;
    named.add(name);
    return `(?<${name}>${placeholders[name]})`;
  });
  const expression = new RegExp(`^${source}$`);
  const known = new Map<string, Words | false>();
  const read = (opcode: string): Words | false => {
    const found = expression.exec(opcode);
    return found !== null && { ...found.groups };
  };
  return (opcode) => getOrCreate(known, opcode, read);
}

function wordsIn(template: string, opcode: string): Words | false {
  return getOrCreate(opcodeReaders, template, newOpcodeReader)(opcode);
}

function isPacking({ opcode, operands }: MachineInstruction): boolean {
  return operands[0]?.kind === 'list' && opcode.startsWith('mov.');
}

function opcodeOf(instruction: MachineInstruction): string {
  return isPacking(instruction) ? instruction.opcode.replace('mov', 'pack') : instruction.opcode;
}

function operandsOf(instruction: MachineInstruction): readonly Operand[] {
  const first = instruction.operands[0];
  return first?.kind === 'list' && isPacking(instruction) ? first.items : instruction.operands;
}

let allRules: readonly Rule[] | undefined;
const rulesByOpcode = new Map<string, readonly Rule[]>();

function findRules(opcode: string): readonly Rule[] {
  allRules ??= patterns.flatMap((pattern) =>
    variantsOf(readTerm(pattern.from)).flatMap((from) =>
      from.kind === 'operation' ? { pattern, from, to: readTerm(pattern.to) } : [],
    ),
  );
  return allRules.filter(({ from }) => wordsIn(from.opcode, opcode));
}

/** The rules whose root is an instruction of this kind. */
export function rulesFor(instruction: MachineInstruction): readonly Rule[] {
  return getOrCreate(rulesByOpcode, opcodeOf(instruction), findRules);
}

/** Most rules fail here, before anything is allocated. */
function hasShape(term: Operation, instruction: MachineInstruction, definitions: Definitions): boolean {
  const operands = operandsOf(instruction);
  if (operands.length !== term.operands.length) return false;
  for (let index = 0; index < operands.length; index++) {
    const [wanted, operand] = [at(term.operands, index), at(operands, index)];
    if (wanted.kind === 'operation') {
      const inner = definitions.of(operand);
      if (!inner || !wordsIn(wanted.opcode, opcodeOf(inner)) || !hasShape(wanted, inner, definitions))
        return false;
    } else if (operand.kind !== 'immediate') {
      if (wanted.kind !== 'value' || operand.kind !== 'register') return false;
    } else if (wanted.kind === 'literal' && operand.bits !== wanted.bits) return false;
  }
  // `cvt` may read the low part of a wider register, which other instructions cannot.
  const source = operands[0];
  const isConversion = source?.kind === 'register' && instruction.opcode.startsWith('cvt.');
  return !isConversion || instruction.opcode.endsWith(String(source.width));
}

export function isSameValue(left: Operand, right: Operand): boolean {
  return (
    left === right || (left.kind === 'immediate' && right.kind === 'immediate' && left.bits === right.bits)
  );
}

export function match(
  { from }: Rule,
  root: MachineInstruction,
  block: MachineBlock,
  definitions: Definitions,
): Match | undefined {
  if (!hasShape(from, root, definitions)) return undefined;
  const found: Match = { values: {}, constants: {}, words: {}, saved: 0 };
  const bind = (term: Operation, instruction: MachineInstruction, dies: boolean): boolean => {
    if (dies) found.saved += costOf(instruction.opcode);
    for (const [name, word] of Object.entries(wordsIn(term.opcode, opcodeOf(instruction))))
      if ((found.words[name] ??= word) !== word) return false;
    return term.operands.every((wanted, index) => {
      const operand = at(operandsOf(instruction), index) as Scalar;
      if (wanted.kind === 'literal') return true;
      if (wanted.kind === 'operation') {
        const inner = definitions.of(operand);
        const isPrivate = operand.kind === 'register' && definitions.isPrivateTo(operand, block);
        return inner !== undefined && bind(wanted, inner, dies && isPrivate);
      }
      if (operand.kind === 'immediate') found.constants[wanted.name] = operand.bits;
      return isSameValue((found.values[wanted.name] ??= operand), operand);
    });
  };
  return bind(from, root, true) ? found : undefined;
}
