import type { Instruction } from '../ir/instructions';
import { integerOf } from '../ir/matching';
import { attached, elementsOf, tupleOf, type Metadata, type MetadataSource } from '../ir/metadata';
import { i32 } from '../ir/types';
import { integerConstant } from '../ir/values';

export const loopAttachment = 'llvm.loop';

/** What `!llvm.loop` on a branch to a loop's header asks for. */
export interface LoopHints {
  /** A number is the count of `#pragma unroll N`. */
  readonly unroll?: 'disable' | 'enable' | 'full' | number;
  readonly noRemainder?: boolean;
  readonly mustProgress?: boolean;
}

export function loopHintsOf(branch: Instruction, source: MetadataSource): LoopHints {
  let hints: LoopHints = {};
  for (const entry of elementsOf(source, attached(branch, loopAttachment))) {
    const [name, argument] = elementsOf(source, entry);
    const hint = name?.kind === 'string' ? name.value.replace(/^llvm\.loop\./, '') : '';
    const count = Number(integerOf(argument?.kind === 'value' ? argument.value : undefined) ?? 0);
    if (hint === 'mustprogress') hints = { ...hints, mustProgress: true };
    else if (hint === 'unroll.runtime.disable') hints = { ...hints, noRemainder: true };
    else if (hints.unroll === 'disable') continue;
    else if (hint === 'unroll.count' && count > 0)
      hints = { ...hints, unroll: count > 1 ? count : 'disable' };
    else if (hint === 'unroll.disable') hints = { ...hints, unroll: 'disable' };
    else if (hint === 'unroll.enable') hints = { ...hints, unroll: 'enable' };
    else if (hint === 'unroll.full') hints = { ...hints, unroll: 'full' };
  }
  return hints;
}

/** The entries of a node that says the same. */
export function metadataOfHints({ unroll, noRemainder, mustProgress }: LoopHints): Metadata[] {
  const entry = (name: string, ...values: Metadata[]): Metadata =>
    tupleOf([{ kind: 'string', value: `llvm.loop.${name}` }, ...values]);
  const count =
    typeof unroll === 'number' &&
    entry('unroll.count', { kind: 'value', value: integerConstant(i32, unroll) });
  return [
    mustProgress && entry('mustprogress'),
    count || (unroll !== undefined && entry(`unroll.${unroll}`)),
    noRemainder && entry('unroll.runtime.disable'),
  ].filter((hint) => typeof hint === 'object');
}

/** It lacks the reference to itself that LLVM wants, which it gets when it is numbered for printing. */
export const noMoreUnrolling: Metadata = tupleOf(metadataOfHints({ unroll: 'disable' }), true);
