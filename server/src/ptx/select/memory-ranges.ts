import { rangeAlignment } from '../../analysis/memory-accesses';
import { at } from '../../base/collections';
import { argumentsOf, type Call } from '../../ir/instructions';
import { AddressSpace } from '../../target/address-spaces';
import { immediate, type Scalar } from '../machine';
import { addressValue, convertAddress, displaced, indexed, locationOf } from './addresses';
import { extend, slice, word } from './bits';
import { binary, compare, not } from './integers';
import {
  alignmentAt,
  byteShape,
  checkWritable,
  isWritable,
  loadTransfer,
  planTransfers,
  storeTransfer,
  volatileIf,
  widestAccess,
  type Access,
} from './memory';
import type { Selection } from './selection';

/** A range that needs more accesses than this gets a loop. */
const mostUnrolled = 16;
const mostBytesInRegisters = 1 << 16;

/** Moves `size` bytes that lie `distance` past the start of a range. */
type Step = (size: number, distance: Scalar) => void;

function advanced(code: Selection, access: Access, distance: Scalar): Access {
  if (distance.kind === 'register') return { ...access, location: indexed(code, access.location, distance) };
  const align = alignmentAt(access.align, Number(distance.bits));
  return { ...access, align, location: displaced(code, access.location, distance.bits) };
}

/** Reads the whole range, and gives the function that writes it. So the two may overlap. */
export function readBytes(
  code: Selection,
  source: Access,
  size: number,
  align: number,
): (to: Access) => void {
  if (size > mostBytesInRegisters) code.refuse(`${size} bytes are too many to pass by value`);
  const transfers = planTransfers(0, size, 8, Math.min(align, source.align));
  const values = transfers.map((transfer) => loadTransfer(code, source, transfer));
  return (to) => transfers.forEach((transfer, index) => storeTransfer(code, to, transfer, at(values, index)));
}

export function isUnrolled(size: bigint, align: number): boolean {
  return size <= mostUnrolled * Math.min(align, widestAccess);
}

function forEachUnit(code: Selection, length: Scalar, align: number, step: Step, backwards = false): void {
  const unit = length.kind === 'immediate' ? Math.min(align, widestAccess) : 1;
  const [start, stride] = [immediate(length.width, 0), immediate(length.width, unit)];
  const tail = length.kind === 'immediate' ? Number(length.bits % BigInt(unit)) : 0;
  const end = binary(code, 'sub', length, immediate(length.width, tail));
  if (backwards && tail > 0) step(tail, end);
  code.when(compare(code, 'ne', end, start), [], () => {
    code.loop([backwards ? end : start], (current) => {
      if (!backwards) step(unit, at(current, 0));
      const next = binary(code, backwards ? 'sub' : 'add', at(current, 0), stride);
      if (backwards) step(unit, next);
      return { next: [next], again: compare(code, 'ne', next, backwards ? start : end) };
    });
    return [];
  });
  if (!backwards && tail > 0) step(tail, end);
}

export function copyRange(
  code: Selection,
  to: Access,
  from: Access,
  length: Scalar,
  mayOverlap: boolean,
): void {
  const align = Math.min(to.align, from.align);
  const step: Step = (size, distance) =>
    readBytes(code, advanced(code, from, distance), size, align)(advanced(code, to, distance));
  if (length.kind === 'immediate' && isUnrolled(length.bits, align))
    return step(Number(length.bits), word(0));
  if (!mayOverlap) return forEachUnit(code, length, align, step);
  const space = to.location.space === from.location.space ? to.location.space : AddressSpace.Generic;
  const address = ({ location }: Access): Scalar =>
    convertAddress(code, addressValue(code, location), location.space, space);
  const isBackwards = compare(code, 'ugt', address(to), address(from));
  for (const backwards of [true, false]) {
    code.when(backwards ? isBackwards : not(code, isBackwards), [], () => {
      forEachUnit(code, length, align, step, backwards);
      return [];
    });
  }
}

export function fillRange(code: Selection, to: Access, byte: Scalar, length: Scalar): void {
  const pattern = binary(code, 'mul', extend(code, byte, 8, false, 32), word(0x01010101));
  const step: Step = (size, distance) => {
    const access = advanced(code, to, distance);
    for (const transfer of planTransfers(0, size, 4, access.align)) {
      const value = transfer.bytes === 1 ? byte : slice(code, pattern, 0, byteShape(transfer.bytes));
      storeTransfer(code, access, transfer, Array<Scalar>(transfer.count).fill(value));
    }
  };
  if (length.kind === 'immediate' && isUnrolled(length.bits, to.align)) step(Number(length.bits), word(0));
  else forEachUnit(code, length, to.align, step);
}

export function selectRangeIntrinsic(code: Selection, call: Call, name: string): void {
  const operands = argumentsOf(call);
  const flag = at(operands, -1);
  const accessAt = (index: number): Access => {
    const location = locationOf(code, at(operands, index), index === 0 ? isWritable : undefined);
    const semantics = volatileIf(flag.kind === 'integer' && flag.value !== 0n, location);
    return { location, align: rangeAlignment(call, index + 1), semantics };
  };
  const to = accessAt(0);
  checkWritable(code, to.location);
  const length = extend(code, code.scalarOf(at(operands, 2)), code.laneBits(at(operands, 2).type), false, 64);
  if (name.startsWith('memset')) fillRange(code, to, code.scalarOf(at(operands, 1)), length);
  else copyRange(code, to, accessAt(1), length, name === 'memmove');
}
