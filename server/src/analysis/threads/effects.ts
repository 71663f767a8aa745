import { getOrCreate, reachableFrom } from '../../base/collections';
import { accessedPointer, calleeName, isCall, type Instruction } from '../../ir/instructions';
import type { Block } from '../../ir/module';
import type { Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { asmCalledBy, intrinsicCalledBy, stopOf } from '../calls';
import type { Program } from '../program';
import { reconvergenceOf } from '../reconvergence';
import type { Invocation } from './invocation';

/** Whether it stores, synchronizes or calls unknown code: whether other threads could notice it. */
export function isNoticeable(instruction: Instruction, invocation: Invocation, program: Program): boolean {
  const isShared = (pointer: Value | undefined): boolean =>
    !pointer ||
    !invocation.valueAt(pointer, instruction).pointees?.every(({ space }) => space === AddressSpace.Local);
  if (!isCall(instruction)) {
    const pointer = instruction.opcode === 'load' ? undefined : accessedPointer(instruction);
    return pointer !== undefined && isShared(pointer);
  }
  const intrinsic = intrinsicCalledBy(instruction);
  if (intrinsic) {
    if (intrinsic.writesOperands)
      return intrinsic.writesOperands.some((index) => isShared(instruction.operands[index + 1]));
    return (
      intrinsic.effects === 'write' ||
      (intrinsic.convergent && intrinsic.effects !== 'exit' && !intrinsic.specialRegister)
    );
  }
  const asm = asmCalledBy(instruction);
  if (asm) return asm.flags.has('sideeffect') && asm.template.trim() !== '' && !stopOf(instruction);
  const callee = invocation.calleeAt(instruction, program);
  return callee
    ? blocksBeforeEffects(callee, program).size > 0
    : !calleeName(instruction)?.startsWith('__nv_');
}

const known = new WeakMap<Invocation, ReadonlySet<Block>>();

/** The blocks from whose start a thread can go on to do something noticeable, and not then trap. */
export function blocksBeforeEffects(invocation: Invocation, program: Program): ReadonlySet<Block> {
  return getOrCreate(known, invocation, () => {
    const reconvergence = program.get(reconvergenceOf, invocation.fn);
    const withEffects = [...invocation.blocks()].filter(
      (block) =>
        reconvergence.isLive(block) &&
        block.instructions.some((instruction) => isNoticeable(instruction, invocation, program)),
    );
    return reachableFrom(withEffects, (block) =>
      block.predecessors.filter((from) => reconvergence.goesOn(from)),
    );
  });
}

export function hasEffectsAfter(instruction: Instruction, invocation: Invocation, program: Program): boolean {
  const { instructions } = instruction.parent;
  const later = instructions.slice(instructions.indexOf(instruction) + 1);
  const blocks = blocksBeforeEffects(invocation, program);
  return later.some(
    (next) =>
      isNoticeable(next, invocation, program) ||
      (next.opcode !== 'phi' && next.blocks.some((block) => blocks.has(block))),
  );
}
