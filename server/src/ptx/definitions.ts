import {
  forEachRegister,
  forEachUse,
  renameOperand,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Operand,
  type Register,
  type Scalar,
} from './machine';

/** The register that an instruction defines, if it does nothing else. */
export function pureResultOf({ results, effects, verbatim }: MachineInstruction): Register | undefined {
  const result = results[0];
  return effects === 'none' && !verbatim && results.length === 1 && result?.kind === 'register'
    ? result
    : undefined;
}

/** Makes every use of a register a use of its substitute, where it has one. */
export function substitute(fn: MachineFunction, substitutes: ReadonlyMap<Register, Register>): void {
  if (substitutes.size === 0) return;
  const rename = (register: Register): Register => {
    let last = register;
    for (let next = substitutes.get(last); next; next = substitutes.get(last)) last = next;
    return last;
  };
  const operand = (old: Operand): Operand => renameOperand(old, rename);
  const scalar = (old: Scalar): Scalar => (old.kind === 'register' ? rename(old) : old);
  let isAffected: boolean;
  const inspect = (register: Register): unknown => (isAffected ||= substitutes.has(register));
  for (const block of fn.blocks) {
    const { phis, instructions, terminator } = block;
    for (const { inputs } of phis) for (const [from, input] of inputs) inputs.set(from, scalar(input));
    instructions.forEach((instruction, index) => {
      isAffected = false;
      forEachUse(instruction, inspect);
      if (!isAffected) return;
      instructions[index] = {
        ...instruction,
        operands: instruction.operands.map(operand),
        verbatim: instruction.verbatim?.map((piece) => (typeof piece === 'string' ? piece : operand(piece))),
        ties: instruction.ties?.map(({ to, from }) => ({ to, from: scalar(from) })),
      };
    });
    if (terminator.kind === 'branch')
      block.terminator = { ...terminator, condition: rename(terminator.condition) };
  }
}

/** For a function in SSA form that is being rewritten: what computes each register, and how often it is used. */
export class Definitions {
  private readonly instructions: (MachineInstruction | undefined)[];
  private readonly blocks: (MachineBlock | undefined)[];
  private readonly uses: number[];

  constructor(fn: MachineFunction) {
    this.instructions = new Array<undefined>(fn.registerCount);
    this.blocks = new Array<undefined>(fn.registerCount);
    this.uses = new Array<number>(fn.registerCount).fill(0);
    for (const block of fn.blocks) {
      for (const { inputs } of block.phis) forEachRegister([...inputs.values()], this.retain);
      for (const instruction of block.instructions) this.add(instruction, block);
      if (block.terminator.kind === 'branch') this.retain(block.terminator.condition);
    }
  }

  /** Only an instruction that has one result and no effects. */
  of(operand: Operand | undefined): MachineInstruction | undefined {
    return operand?.kind === 'register' ? this.instructions[operand.id] : undefined;
  }

  usesOf({ id }: Register): number {
    return this.uses[id] ?? 0;
  }

  /** Whether the work of computing it is saved if its user, in this block, does without it. */
  isPrivateTo(register: Register, block: MachineBlock): boolean {
    return this.uses[register.id] === 1 && this.blocks[register.id] === block;
  }

  readonly retain = ({ id }: Register): void => {
    this.uses[id] = (this.uses[id] ?? 0) + 1;
  };

  add(instruction: MachineInstruction, block: MachineBlock): void {
    forEachUse(instruction, this.retain);
    const result = pureResultOf(instruction);
    if (!result) return;
    this.instructions[result.id] = instruction;
    this.blocks[result.id] = block;
  }

  /** Takes back the uses of an instruction, and of those that only it needed. */
  remove(instruction: MachineInstruction): void {
    const pending = [instruction];
    const release = ({ id }: Register): void => {
      const definition = this.instructions[id];
      if ((this.uses[id] = (this.uses[id] ?? 0) - 1) === 0 && definition) pending.push(definition);
    };
    for (let next = pending.pop(); next; next = pending.pop()) forEachUse(next, release);
  }
}
