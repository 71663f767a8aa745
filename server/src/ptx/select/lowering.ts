import type { Call } from '../../ir/instructions';
import type { Selected, Selection } from './selection';

/** Selects a call of an intrinsic that has no fixed form. */
export type Lowering = (code: Selection, call: Call) => Selected;

/** By the name after `llvm.`. */
export type NamedLowering = readonly [name: string, Lowering];

export function refuseTypes(code: Selection): never {
  return code.refuse('the types of this call do not fit its intrinsic');
}
