import type { KnownValues } from '../../analysis/integers/known-values';
import type { Instruction, Opcode } from '../../ir/instructions';
import type { IrFunction } from '../../ir/module';
import type { Value } from '../../ir/values';
import type { Emitter } from '../rewriting/emitter';
import type { Workspace } from '../workspace';

export interface Site {
  readonly fn: IrFunction;
  readonly module: Workspace;
  readonly known: KnownValues;
  /** It puts code before the instruction at hand. */
  readonly code: Emitter;
  /** The width of the instruction's result, or 0 if that is no scalar integer. */
  readonly bits: number;
}

/** Gives what replaces an instruction, or the instruction itself after changing it. Constants stand on the right. */
export type Rule = (instruction: Instruction, site: Site) => Value | undefined;

export type Rules = Partial<Record<Opcode, readonly Rule[]>>;
