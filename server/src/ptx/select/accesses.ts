import { at } from '../../base/collections';
import type { Instruction, InstructionOf } from '../../ir/instructions';
import type { Block } from '../../ir/module';
import { spaceOf } from '../../ir/types';
import { AddressSpace, describeSpace } from '../../target/address-spaces';
import { checkAlignment } from '../alignment';
import { immediate, type Scalar } from '../machine';
import { locationOf, newStackSlot, pointerTo, pointerWidth } from './addresses';
import { selectAtomicTransfer } from './atomics';
import { extend, word } from './bits';
import { binary } from './integers';
import { checkWritable, isSharedBetweenThreads, isWritable, load, store, volatileIf } from './memory';
import { fillRange } from './memory-ranges';
import type { Selected, Selection } from './selection';
import { resize } from './wide-integers';

type Transfer = Instruction & { readonly opcode: 'load' | 'store' };

export const dynamicStack = { sm: 52, ptx: 73 };

export function selectLoad(
  code: Selection,
  { type, operands, align, atomic, flags, attachments }: Transfer,
): Scalar[] {
  const location = locationOf(code, at(operands, 0));
  if (atomic && isSharedBetweenThreads(location.space)) {
    return selectAtomicTransfer(code, location, { type, align, atomicity: atomic });
  }
  return load(code, type, {
    location,
    align: align ?? code.layout.alignOf(type),
    semantics: volatileIf(flags.has('volatile'), location),
    isInvariant: attachments.some(({ name }) => name === 'invariant.load'),
  });
}

export function selectStore(code: Selection, { operands, align, atomic, flags }: Transfer): void {
  const value = at(operands, 0);
  const { type } = value;
  const location = locationOf(code, at(operands, 1), isWritable);
  checkWritable(code, location);
  if (atomic && isSharedBetweenThreads(location.space)) {
    selectAtomicTransfer(code, location, { type, align, atomicity: atomic }, code.partsOf(value));
    return;
  }
  const access = {
    location,
    align: align ?? code.layout.alignOf(type),
    semantics: volatileIf(flags.has('volatile'), location),
  };
  const isAggregate = type.kind === 'array' || type.kind === 'struct';
  if (isAggregate && (value.kind === 'zero' || value.kind === 'undef' || value.kind === 'poison')) {
    fillRange(code, access, immediate(16, 0), immediate(64, code.layout.storeSizeOf(type)));
  } else store(code, type, code.partsOf(value), access);
}

/** Whether a block runs at most once in a call: no path joins the way from the entry to it. */
function runsOnce(code: Selection, block: Block): boolean {
  let current = block;
  for (let steps = code.fn.blocks.length; steps > 0 && current.predecessors.length === 1; steps--) {
    current = at(current.predecessors, 0);
  }
  return current === code.fn.blocks[0];
}

export function selectAlloca(code: Selection, alloca: InstructionOf<'alloca'>): Selected {
  const { Generic, Local } = AddressSpace;
  const space = spaceOf(alloca.type) ?? Generic;
  if (space !== Generic && space !== Local) code.refuse(`the stack cannot be in ${describeSpace(space)}`);
  const [count] = alloca.operands;
  const size = code.layout.sizeOf(alloca.allocatedType);
  const align = Math.max(alloca.align ?? 1, code.layout.alignOf(alloca.allocatedType));
  checkAlignment(align, alloca.span);
  const elements = count
    ? at(resize(code, code.partsOf(count), code.laneBits(count.type), 64, false), 0)
    : immediate(64, 1);
  const bytes = binary(code, 'mul', elements, immediate(64, size));
  if (bytes.kind === 'immediate' && runsOnce(code, alloca.parent)) {
    if (bytes.bits >= 2n ** 31n) code.refuse(`${bytes.bits} bytes do not fit on the stack`);
    return pointerTo(code, newStackSlot(code, alloca.name ?? '', Number(bytes.bits), align), space);
  }
  code.require(dynamicStack, 'a dynamic alloca');
  const address = code.register(64);
  code.emit('alloca.u64', [address], [code.inRegister(bytes), word(Math.max(align, 8))]);
  const base = extend(code, address, 64, false, pointerWidth(code, Local));
  return pointerTo(code, { space: Local, base, offset: 0 }, space);
}
