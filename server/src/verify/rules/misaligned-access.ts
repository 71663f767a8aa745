import { accessOf } from '../../analysis/memory-accesses';
import { errorAt } from '../../base/diagnostic';
import { findMisalignment, knownAlignmentOf, originNotes } from '../pointers';
import type { InvocationContext, Rule } from '../rule';
import { nameOf } from '../wording';

export const misalignedAccess: Rule = {
  checkInvocation(context: InvocationContext): void {
    const { invocation, instructions, program, report } = context;
    for (const instruction of instructions) {
      const access = accessOf(instruction);
      const pointer = access && invocation.valueAt(access.pointer, instruction);
      if (!access || !pointer?.pointees) continue;
      const align = access.align ?? program.module.layout.alignOf(access.type);
      const problem = findMisalignment(
        pointer,
        align,
        knownAlignmentOf(pointer, program),
        instruction,
        context,
      );
      if (!problem) continue;
      const message = `this access claims \`align ${align}\`, but ${nameOf(access.pointer)} ${problem}; the GPU faults on it`;
      report({
        ...errorAt(instruction.span, 'misaligned-access', message, originNotes(pointer)),
        dependsOnCaller: true,
      });
    }
  },
};
