// The extra arguments lie in a buffer on the caller's stack, each aligned as its type. A list points into it.
import { at } from '../../base/collections';
import { numbersOf, type Attributes } from '../../ir/attributes';
import { roundUp } from '../../ir/layout';
import { pointerType, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { immediate, type Scalar } from '../machine';
import { displaced, locationOf, newStackSlot, pointerTo } from './addresses';
import { binary } from './integers';
import { load, store, type Access } from './memory';
import { copyRange } from './memory-ranges';
import type { Selection } from './selection';

function listAccess(code: Selection, list: Value): Access {
  return { location: locationOf(code, list), align: 8 };
}

export function packArguments(
  code: Selection,
  values: readonly Value[],
  attributes: readonly Attributes[],
): readonly Scalar[] {
  if (values.length === 0) return [immediate(64, 0)];
  let size = 0;
  const fields = values.map((value, index) => {
    const pointee = at(attributes, index).get('byval')?.type;
    const align = code.layout.alignOf(pointee ?? value.type);
    const [offset, bytes] = [roundUp(size, align), code.layout.sizeOf(pointee ?? value.type)];
    size = offset + bytes;
    return { value, pointee, align, offset, bytes };
  });
  const buffer = newStackSlot(
    code,
    'arguments',
    size,
    fields.reduce((most, { align }) => Math.max(most, align), 8),
  );
  fields.forEach(({ value, pointee, align, offset, bytes }, index) => {
    const to = { location: displaced(code, buffer, offset), align };
    if (!pointee) return store(code, value.type, code.partsOf(value), to);
    const [stated = align] = numbersOf(at(attributes, index), 'align') ?? [];
    copyRange(code, to, { location: locationOf(code, value), align: stated }, immediate(64, bytes), false);
  });
  return pointerTo(code, buffer, AddressSpace.Generic).parts;
}

export function startList(code: Selection, list: Value): void {
  const first = code.variadicArguments ?? code.refuse('llvm.va_start needs a variadic function');
  store(code, pointerType(), [first], listAccess(code, list));
}

export function copyList(code: Selection, to: Value, from: Value): void {
  store(code, pointerType(), load(code, pointerType(), listAccess(code, from)), listAccess(code, to));
}

export function nextArgument(code: Selection, list: Value, type: Type): Scalar[] {
  const align = code.layout.alignOf(type);
  const current = at(load(code, pointerType(), listAccess(code, list)), 0);
  const base = binary(
    code,
    'and',
    binary(code, 'add', current, immediate(64, align - 1)),
    immediate(64, -align),
  );
  const next = binary(code, 'add', base, immediate(64, code.layout.sizeOf(type)));
  store(code, pointerType(), [next], listAccess(code, list));
  return load(code, type, { location: { space: AddressSpace.Generic, base, offset: 0 }, align });
}
