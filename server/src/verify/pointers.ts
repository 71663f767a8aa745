import type { Pointee, ThreadValue } from '../analysis/threads/value';
import type { Note } from '../base/diagnostic';
import { AddressSpace } from '../target/address-spaces';
import { nameOf } from './wording';

/** The one space of all that a pointer can point into. A fault is proved only where every origin is bad. */
export function commonSpace({ pointees }: ThreadValue): number | undefined {
  const space = pointees?.[0]?.space;
  return pointees?.every((pointee) => pointee.space === space) ? space : undefined;
}

/** A kernel's generic argument is presumed global, which is too little to prove a fault. */
export function provenSpace(value: ThreadValue): number | undefined {
  const isPresumed = ({ object }: Pointee): boolean =>
    object.kind === 'argument' &&
    object.type.kind === 'pointer' &&
    object.type.space === AddressSpace.Generic;
  return value.pointees?.some(isPresumed) ? undefined : commonSpace(value);
}

export function originNotes({ pointees = [] }: ThreadValue): Note[] {
  return pointees.map(({ object }) => ({ span: object.span, message: `it points into ${nameOf(object)}` }));
}
