import { writtenPointers } from '../../analysis/memory-accesses';
import { errorAt } from '../../base/diagnostic';
import { spaceOf } from '../../ir/types';
import type { Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { originNotes, provenSpace } from '../pointers';
import type { FunctionContext, InvocationContext, Rule } from '../rule';
import { nameOf } from '../wording';

const messageFor = (pointer: Value): string =>
  `${nameOf(pointer)} points into constant memory, which kernels cannot write`;

export const storeToConstant: Rule = {
  checkFunction({ instructions, report }: FunctionContext): void {
    for (const write of instructions) {
      for (const pointer of writtenPointers(write)) {
        if (spaceOf(pointer.type) !== AddressSpace.Constant) continue;
        report(errorAt(write.span, 'store-to-constant', messageFor(pointer)));
      }
    }
  },

  checkInvocation({ invocation, instructions, report }: InvocationContext): void {
    for (const write of instructions) {
      for (const pointer of writtenPointers(write)) {
        const value = invocation.valueAt(pointer, write);
        if (spaceOf(pointer.type) !== AddressSpace.Generic || provenSpace(value) !== AddressSpace.Constant)
          continue;
        report({
          ...errorAt(write.span, 'store-to-constant', messageFor(pointer), originNotes(value)),
          dependsOnCaller: true,
        });
      }
    }
  },
};
