import type { Span } from '../base/span';
import {
  typeOfWidth,
  type Immediate,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Operand,
  type Register,
  type Width,
} from './machine';
import { LocalNames, type Names } from './names';
import type { Line } from './unit';

const registerPrefixes: ReadonlyMap<Width, string> = new Map([
  [1, '%p'],
  [8, '%rb'],
  [16, '%rs'],
  [32, '%r'],
  [64, '%rd'],
  [128, '%rq'],
]);

export function printImmediate({ width, bits, isFloat }: Immediate): string {
  if (!isFloat) return String(BigInt.asIntN(width, bits));
  const digits = bits.toString(16).toUpperCase();
  return (width === 64 ? '0d' : width === 32 ? '0f' : '0x') + digits.padStart(width / 4, '0');
}

/** What allocation calls the registers, and the lines that declare them. */
export interface RegisterNames {
  readonly names: ReadonlyMap<Register, string>;
  readonly declarations: readonly string[];
}

class Printer {
  readonly lines: Line[] = [];
  /** Registers are numbered in the order in which they appear. */
  readonly registerCounts = new Map<Width, number>();
  readonly namesUsed = new Set<string>();
  private readonly registerNames: (string | undefined)[];
  private readonly labels = new Map<MachineBlock, string>();
  private readonly positions = new Map<MachineBlock, number>();
  private indent = '\t';

  constructor(fn: MachineFunction, names: Names, allocated: RegisterNames | undefined) {
    this.registerNames = new Array<undefined>(fn.registerCount);
    allocated?.names.forEach((name, { id }) => (this.registerNames[id] = name));
    const labelNames = new LocalNames(names);
    const targets = new Set(fn.blocks.flatMap((block, index) => jumpsOf(block, fn.blocks[index + 1])));
    fn.blocks.forEach((block, index) => {
      if (targets.has(block)) this.labels.set(block, labelNames.next('$L_', block.name ?? `_${index}`));
    });
    fn.blocks.forEach((block, index) => this.block(block, fn.blocks[index + 1]));
  }

  private register({ id, width }: Register): string {
    const known = this.registerNames[id];
    if (known) return known;
    const number = (this.registerCounts.get(width) ?? 0) + 1;
    this.registerCounts.set(width, number);
    return (this.registerNames[id] = `${registerPrefixes.get(width)}${number}`);
  }

  private operand(operand: Operand): string {
    switch (operand.kind) {
      case 'register':
        return this.register(operand);
      case 'immediate':
        return printImmediate(operand);
      case 'name':
        this.namesUsed.add(operand.text);
        return operand.text;
      case 'address':
        return `[${this.operand(operand.base)}${operand.offset === 0 ? '' : `+${operand.offset}`}]`;
      case 'list': {
        const items = operand.items.map((item) => this.operand(item));
        return operand.style === '|'
          ? items.join('|')
          : operand.style[0] + items.join(', ') + operand.style[1];
      }
    }
  }

  private line(text: string, origin: Span): void {
    this.lines.push({ text: this.indent + text, origin });
  }

  private instruction({ opcode, results, operands, origin, verbatim, guard }: MachineInstruction): void {
    if (!verbatim) {
      const prefix = guard ? `@${guard.isNegated ? '!' : ''}${this.register(guard.condition)} ` : '';
      let text = opcode;
      for (const operand of results) text += (text === opcode ? ' ' : ', ') + this.operand(operand);
      for (const operand of operands) text += (text === opcode ? ' ' : ', ') + this.operand(operand);
      return this.line(`${prefix}${text};`, origin);
    }
    const text = verbatim.map((piece) => (typeof piece === 'string' ? piece : this.operand(piece))).join('');
    if (opcode === 'close') this.indent = '\t';
    for (const part of (this.indent + text).split(/\r\n|\r|\n/)) this.lines.push({ text: part, origin });
    if (opcode === 'open') this.indent = '\t\t';
  }

  private block(block: MachineBlock, next: MachineBlock | undefined): void {
    const { phis, instructions, terminator } = block;
    const { origin } = terminator;
    const label = this.labels.get(block);
    if (label) this.lines.push({ text: `${label}:`, origin: instructions[0]?.origin ?? origin });
    for (const phi of phis) {
      const inputs = [...phi.inputs.values()].map((input) => this.operand(input));
      this.line(`phi ${this.register(phi.result)}, ${inputs.join(', ')};`, phi.origin);
    }
    for (const instruction of instructions) this.instruction(instruction);
    if (terminator.kind === 'ret' || terminator.kind === 'exit') this.line(`${terminator.kind};`, origin);
    // A loop's back edge, which goes to the latest block so far, is likelier and so needs one jump and not two.
    this.positions.set(block, this.positions.size);
    const positionOf = (target: MachineBlock): number => this.positions.get(target) ?? -1;
    const jumps = jumpsOf(block, next).sort((left, right) => positionOf(right) - positionOf(left));
    jumps.forEach((target, index) => {
      const isGuarded = terminator.kind === 'branch' && index === 0;
      const guard =
        isGuarded && `@${target === terminator.ifTrue ? '' : '!'}${this.register(terminator.condition)}`;
      this.line(`${guard ? `${guard} bra` : 'bra.uni'} ${this.labels.get(target)};`, origin);
    });
  }
}

/** The targets that a block cannot fall into. */
function jumpsOf({ terminator }: MachineBlock, next: MachineBlock | undefined): MachineBlock[] {
  if (terminator.kind === 'jump') return terminator.target === next ? [] : [terminator.target];
  if (terminator.kind !== 'branch') return [];
  return [terminator.ifTrue, terminator.ifFalse].filter((target) => target !== next);
}

/** The body with its braces. It prints at every stage, but is PTX only once the phis are gone. */
export function printBody(fn: MachineFunction, names: Names, allocated?: RegisterNames): Line[] {
  const { lines, registerCounts, namesUsed } = new Printer(fn, names, allocated);
  const registers = [...registerPrefixes].flatMap(([width, prefix]): Line[] => {
    const count = registerCounts.get(width);
    return count ? [{ text: `\t.reg .${typeOfWidth(width)} ${prefix}<${count + 1}>;` }] : [];
  });
  const slots = fn.slots
    .filter(({ name }) => namesUsed.has(name))
    .map(({ name, size, align, origin }) => ({
      text: `\t.local .align ${align} .b8 ${name}[${size}];`,
      origin,
    }));
  const declarations: Line[] = [...slots, ...registers];
  for (const text of allocated?.declarations ?? []) declarations.push({ text: `\t${text}` });
  if (declarations.length > 0) declarations.push({ text: '' });
  return [{ text: '{' }, ...declarations, ...lines, { text: '}' }];
}
