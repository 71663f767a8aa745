// What each op asks of its operands' types and shapes, in either dialect.
import type { Op } from '../model/program';
import { bufferChecks } from './buffers';
import { Check, Unknowable, type Checks, type TypingContext } from './check';
import { controlChecks } from './control';
import { elementwiseChecks } from './elementwise';
import { multiplyChecks } from './multiplies';
import { pointerChecks } from './pointers';
import { shapeChecks } from './shapes';

const checks: Checks = {
  ...elementwiseChecks,
  ...shapeChecks,
  ...controlChecks,
  ...bufferChecks,
  ...pointerChecks,
  ...multiplyChecks,
};

/** Throws a `FindingError` for the first thing that is wrong. */
export function checkOp(op: Op, context: TypingContext): void {
  const check = new Check(op, context);
  for (const { type } of context.dialect === 'tile' ? op.results : [])
    check.shape(type.kind !== 'tile' || type.shape.length <= 3, 'a tile has at most three dimensions');
  try {
    checks[op.name]?.(check);
  } catch (error) {
    if (!(error instanceof Unknowable)) throw error;
  }
}
