import { getOrCreate } from '../../base/collections';
import type { Span } from '../../base/span';
import {
  immediate,
  named,
  newRegister,
  resultsOf,
  usesOf,
  type Address,
  type MachineFunction,
  type MachineInstruction,
  type Register,
} from '../machine';
import { plain, renamed, replaceInstructions } from './rewriting';

/** The registers whose one definition can run again anywhere: constants, addresses of variables and parameters. */
export function findRecipes(
  fn: MachineFunction,
  parameters: ReadonlySet<string>,
): Map<Register, MachineInstruction> {
  const isRepeatable = (instruction: MachineInstruction): boolean => {
    const { opcode, effects, operands, results } = instruction;
    if (results[0]?.kind !== 'register' || usesOf(instruction).length > 0) return false;
    if (/^(mov|cvta)\./.test(opcode)) return effects === 'none';
    const base = operands[0]?.kind === 'address' ? operands[0].base : undefined;
    return opcode.startsWith('ld.param') && base?.kind === 'name' && parameters.has(base.text);
  };
  const recipes = new Map<Register, MachineInstruction>();
  const defined = new Set<Register>();
  for (const instruction of fn.blocks.flatMap((block) => block.instructions)) {
    for (const result of resultsOf(instruction)) {
      if (!defined.has(result) && isRepeatable(instruction)) recipes.set(result, instruction);
      else recipes.delete(result);
      defined.add(result);
    }
  }
  return recipes;
}

/** Moves values out of their file: a predicate into a register, and any other into local memory. */
export class Spiller {
  /** Their ranges are as short as can be, so spilling them gains nothing. */
  readonly temporaries = new Set<Register>();
  bytes = 0;
  private readonly slots = new Map<Register, Address>();
  private readonly holders = new Map<Register, Register>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly area: string,
  ) {}

  spill(spilled: ReadonlySet<Register>, recipes: ReadonlyMap<Register, MachineInstruction>): void {
    const restore = (register: Register, into: Register, origin: Span): MachineInstruction => {
      const recipe = recipes.get(register);
      return recipe ? { ...recipe, results: [into], origin } : this.load(register, into, origin);
    };
    replaceInstructions(this.fn, (instruction) => {
      const uses = usesOf(instruction).filter((register) => spilled.has(register));
      const results = resultsOf(instruction).filter((register) => spilled.has(register));
      if (results.some((register) => recipes.has(register))) return [];
      if (uses.length + results.length === 0) return [instruction];
      const standIns = new Map<Register, Register>();
      const standIn = (register: Register): Register =>
        spilled.has(register) ? getOrCreate(standIns, register, () => this.temporary(register)) : register;
      return [
        ...uses.map((register) => restore(register, standIn(register), instruction.origin)),
        renamed(instruction, standIn),
        ...results.map((register) => this.store(register, standIn(register), instruction.origin)),
      ];
    });
    for (const block of this.fn.blocks) {
      const { terminator } = block;
      if (terminator.kind !== 'branch' || !spilled.has(terminator.condition)) continue;
      const condition = this.temporary(terminator.condition);
      block.instructions.push(restore(terminator.condition, condition, terminator.origin));
      block.terminator = { ...terminator, condition };
    }
  }

  private temporary({ width }: Register): Register {
    const register = newRegister(this.fn, width);
    this.temporaries.add(register);
    return register;
  }

  private holderOf(predicate: Register): Register {
    return getOrCreate(this.holders, predicate, () => newRegister(this.fn, 32));
  }

  private slotOf(register: Register): Address {
    return getOrCreate(this.slots, register, () => {
      const size = register.width / 8;
      const offset = Math.ceil(this.bytes / size) * size;
      this.bytes = offset + size;
      return { kind: 'address', base: named(this.area), offset };
    });
  }

  private load(register: Register, into: Register, origin: Span): MachineInstruction {
    return register.width === 1
      ? plain('setp.ne.b32', [into], [this.holderOf(register), immediate(32, 0)], origin)
      : { ...plain(`ld.local.b${register.width}`, [into], [this.slotOf(register)], origin), effects: 'read' };
  }

  private store(register: Register, from: Register, origin: Span): MachineInstruction {
    return register.width === 1
      ? plain('selp.b32', [this.holderOf(register)], [immediate(32, 1), immediate(32, 0), from], origin)
      : plain(`st.local.b${register.width}`, [], [this.slotOf(register), from], origin);
  }
}
