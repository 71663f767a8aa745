import { addressSteps } from '../../analysis/addresses';
import { derivesPointer } from '../../analysis/memory/pointer-uses';
import { reachableFrom } from '../../base/collections';
import type { Finding } from '../../base/diagnostic';
import type { Instruction } from '../../ir/instructions';
import type { DataLayout } from '../../ir/layout';

function findingAt(array: Instruction, layout: DataLayout): Finding | undefined {
  if (array.opcode !== 'alloca' || array.operands.some(({ kind }) => kind !== 'integer')) return undefined;
  const pointers = reachableFrom<Instruction>([array], ({ users }) => users.filter(derivesPointer));
  const indexed = [...pointers].find(
    (pointer) =>
      pointer.opcode === 'getelementptr' &&
      addressSteps(pointer.sourceType, pointer.operands, layout).scaled.length > 0,
  );
  if (!indexed) return undefined;
  const size = array.operands.length > 0 ? '' : ` of ${layout.sizeOf(array.allocatedType)} bytes`;
  return {
    code: 'local-array',
    severity: 'information',
    span: indexed.span,
    message: `this index is known only at run time, so an array${size} stays in local memory instead of registers; unroll the loop, or keep the array in shared memory`,
    related: [{ span: array.span, message: 'the array' }],
  };
}

/** For code that has been inlined and unrolled, so that an index which is not constant stays so. */
export function localArrays(instructions: readonly Instruction[], layout: DataLayout): Finding[] {
  return instructions.flatMap((instruction) => findingAt(instruction, layout) ?? []);
}
