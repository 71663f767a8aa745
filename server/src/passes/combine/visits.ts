import type { Flags } from '../../ir/flags';
import type { Instruction } from '../../ir/instructions';
import type { Value } from '../../ir/values';

interface Look {
  readonly operands: readonly Value[];
  readonly flags: Flags;
  readonly users: number;
}

/** Combining runs after most other passes, and most of a function is then as it was left. */
export class Visits {
  private readonly looks = new Map<Instruction, Look>();

  /** Those that are new or changed, and all that follows from them. They come and go with operands first. */
  outdated(instructions: readonly Instruction[]): Instruction[] {
    const changed = new Set<Instruction>();
    return instructions.filter((instruction) => {
      const { opcode, operands, flags, users } = instruction;
      const look = this.looks.get(instruction);
      let isSame =
        look?.flags === flags && look.users === users.length && look.operands.length === operands.length;
      for (let index = 0; isSame && index < operands.length; index++) {
        const operand = operands[index];
        isSame =
          operand === look?.operands[index] && !(operand?.kind === 'instruction' && changed.has(operand));
      }
      if (!isSame) changed.add(instruction);
      // What a global holds and what a call does is learnt elsewhere, and a phi's operands may come later.
      return !isSame || opcode === 'load' || opcode === 'phi' || (opcode === 'call' && users.length === 0);
    });
  }

  record(instruction: Instruction): void {
    const { operands, flags, users } = instruction;
    this.looks.set(instruction, { operands: operands.slice(), flags, users: users.length });
  }
}
