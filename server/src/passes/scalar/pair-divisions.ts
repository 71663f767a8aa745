import { indexInBlock, moveBefore, replace } from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import { firstOf, isSame, secondOf } from '../../ir/matching';
import { instructionsOf } from '../../ir/module';
import { isLocal } from '../../ir/values';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';

/** A quotient of the same operands that is at hand, or can be moved up within the block. */
function quotientFor(remainder: Instruction, context: FunctionContext): Instruction | undefined {
  const dividend = firstOf(remainder);
  const divisor = secondOf(remainder);
  const opcode = remainder.opcode === 'srem' ? 'sdiv' : 'udiv';
  const shared = isLocal(dividend) ? dividend : divisor;
  return (isLocal(shared) ? shared.users : []).find(
    (other) =>
      other.opcode === opcode &&
      !other.flags.has('exact') &&
      isSame(firstOf(other), dividend) &&
      isSame(secondOf(other), divisor) &&
      context.flow().dominators.dominates(other.parent, remainder.parent),
  );
}

export const pairDivisions: FunctionPass = {
  kind: 'function',
  name: 'div-rem-pairs',
  summary: 'Takes a remainder from the quotient of the same operands, since a GPU divides in software.',
  preserves: 'control-flow',
  run(context) {
    let changed = false;
    for (const remainder of instructionsOf(context.fn)) {
      const isRemainder = remainder.opcode === 'srem' || remainder.opcode === 'urem';
      const quotient = isRemainder ? quotientFor(remainder, context) : undefined;
      if (!quotient) continue;
      if (quotient.parent === remainder.parent && indexInBlock(quotient) > indexInBlock(remainder))
        moveBefore(quotient, remainder);
      const code = new Emitter(context.module, remainder);
      replace(
        remainder,
        code.binary('sub', firstOf(remainder), code.binary('mul', quotient, secondOf(remainder))),
      );
      changed = true;
    }
    return changed;
  },
};
