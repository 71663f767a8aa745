import { at } from '../base/collections';
import { endOf, incomingFrom } from '../ir/editing';
import type { Instruction, IntegerPredicate } from '../ir/instructions';
import type { DataLayout } from '../ir/layout';
import { cannotWrap, definedBy, firstOf, integerOf, isSum, plusConstant, secondOf } from '../ir/matching';
import { inverseOf, isSigned, mirrorOf } from '../ir/predicates';
import type { Value } from '../ir/values';
import { addressSteps } from './addresses';
import { isDefinedIn, leavesLoop, type SimpleLoop } from './loop-nests';

/** A phi of the header that each trip advances by the same amount. */
export interface Induction {
  readonly phi: Instruction;
  readonly start: Value;
  readonly next: Instruction;
  /** In bytes for a pointer. A value is defined outside the loop. */
  readonly step: bigint | Value;
}

export function inductionOf(phi: Instruction, loop: SimpleLoop, layout: DataLayout): Induction | undefined {
  if (phi.opcode !== 'phi' || phi.parent !== loop.header) return undefined;
  const start = incomingFrom(phi, loop.preheader);
  const next = incomingFrom(phi, loop.latch);
  const advance = phi.type.kind === 'pointer' ? definedBy(next, 'getelementptr') : undefined;
  if (advance && firstOf(advance) === phi) {
    const { offset, scaled } = addressSteps(advance.sourceType, advance.operands, layout);
    return scaled.length === 0 ? { phi, start, next: advance, step: BigInt(offset) } : undefined;
  }
  if (phi.type.kind !== 'integer' || !isSum(next) || !next.operands.includes(phi)) return undefined;
  const step = firstOf(next) === phi ? secondOf(next) : firstOf(next);
  return isDefinedIn(loop, step) ? undefined : { phi, start, next, step: integerOf(step) ?? step };
}

/** The latch goes round again while `counter + lead PREDICATE bound`, and the counter cannot wrap past the bound. */
export interface CountedExit {
  readonly counter: Induction & { readonly step: bigint };
  readonly lead: bigint;
  readonly predicate: IntegerPredicate;
  readonly bound: Value;
}

function cannotSkipBound({ counter, predicate, lead }: CountedExit): boolean {
  const { step, next, phi } = counter;
  const isUnit = step === 1n || step === -1n;
  if (predicate === 'eq' || step === 0n) return false;
  if (predicate === 'ne')
    return isUnit || next.flags.has('inbounds') || cannotWrap(next, 'nsw') || cannotWrap(next, 'nuw');
  if ((predicate[1] === 'l') !== step > 0n) return false;
  if (isUnit && predicate.endsWith('t')) return true;
  if (lead !== 0n && lead !== step) return false;
  if (phi.type.kind === 'pointer') return !isSigned(predicate) && next.flags.has('inbounds');
  return isSigned(predicate) ? cannotWrap(next, 'nsw') : step > 0n && cannotWrap(next, 'nuw');
}

/** For a loop that is left only at its latch. */
export function countedExitOf(loop: SimpleLoop, layout: DataLayout): CountedExit | undefined {
  const branch = endOf(loop.latch);
  const test = branch.opcode === 'br' ? definedBy(branch.operands[0], 'icmp') : undefined;
  if (!test || [...loop.blocks].some((block) => leavesLoop(loop, block) !== (block === loop.latch)))
    return undefined;
  const side = isDefinedIn(loop, firstOf(test)) ? 0 : 1;
  const tested = at(test.operands, side);
  const bound = at(test.operands, 1 - side);
  if (!isDefinedIn(loop, tested) || isDefinedIn(loop, bound)) return undefined;
  const source = tested.opcode === 'phi' ? tested : tested.operands[0];
  const induction = source?.kind === 'instruction' ? inductionOf(source, loop, layout) : undefined;
  if (typeof induction?.step !== 'bigint') return undefined;
  const counter = { ...induction, step: induction.step };
  const lead =
    tested === counter.phi ? 0n : tested === counter.next ? counter.step : plusConstant(tested)?.constant;
  if (lead === undefined) return undefined;
  const staying = branch.blocks[0] === loop.header ? test.predicate : inverseOf(test.predicate);
  const exit = { counter, lead, predicate: side === 0 ? staying : mirrorOf(staying), bound };
  const isOwnSum = tested !== counter.phi && tested !== counter.next;
  return cannotSkipBound(exit) && (!isOwnSum || counter.step * counter.step === 1n) ? exit : undefined;
}
