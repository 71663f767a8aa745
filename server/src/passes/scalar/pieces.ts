// Values as runs of bytes, which can be cut and joined.
import { at } from '../../base/collections';
import { flagsOf } from '../../ir/flags';
import type { DataLayout } from '../../ir/layout';
import { integerType, memberCount, memberType, type Type } from '../../ir/types';
import { zeroOf, type Value } from '../../ir/values';
import type { Emitter } from '../rewriting/emitter';

export interface Leaf {
  readonly offset: number;
  readonly type: Type;
  /** As `extractvalue` takes it. */
  readonly path: readonly number[];
}

export function isAggregate({ kind }: Type): boolean {
  return kind === 'struct' || kind === 'array';
}

/** The scalars and vectors of a type that touch a range of its bytes. Absent if there are more than `most`. */
export function leavesOf(
  type: Type,
  layout: DataLayout,
  most: number,
  start = 0,
  end = Infinity,
): Leaf[] | undefined {
  const leaves: Leaf[] = [];
  const pending: Leaf[] = [{ offset: 0, type, path: [] }];
  for (let part; (part = pending.pop());) {
    const { offset, type: own, path } = part;
    const size = layout.sizeOf(own);
    if (size === 0 || offset >= end || offset + size <= start) continue;
    if (!isAggregate(own)) leaves.push(part);
    const offsets = own.kind === 'struct' ? layout.fieldOffsets(own) : undefined;
    const stride = own.kind === 'array' ? layout.sizeOf(own.element) : 0;
    const first = stride > 0 ? Math.max(0, Math.floor((start - offset) / stride)) : 0;
    const last = Math.min(
      isAggregate(own) ? memberCount(own) : 0,
      stride > 0 ? Math.ceil((end - offset) / stride) : Infinity,
    );
    if (leaves.length + last - first > most) return undefined;
    for (let index = last - 1; index >= first; index--)
      pending.push({
        offset: offset + (offsets?.[index] ?? index * stride),
        type: memberType(own, index) ?? own,
        path: [...path, index],
      });
  }
  return leaves;
}

/** Whether it fills its bytes, and has an integer of its size to stand for it. */
export function hasPlainBytes(type: Type, layout: DataLayout): boolean {
  if (type.kind === 'vector')
    return !type.scalable && type.element.kind !== 'pointer' && hasPlainBytes(type.element, layout);
  return (
    (type.kind === 'integer' || type.kind === 'float' || type.kind === 'pointer') &&
    layout.bitsOf(type) % 8 === 0
  );
}

export function cutOut(code: Emitter, whole: Value, offset: number, type: Type, layout: DataLayout): Value {
  const size = layout.storeSizeOf(type);
  const wholeSize = layout.storeSizeOf(whole.type);
  if (size === wholeSize) return code.reinterpret(whole, type);
  const lane = whole.type.kind === 'vector' ? layout.storeSizeOf(whole.type.element) : Infinity;
  if ((offset % lane) + size <= lane && lane < Infinity)
    return cutOut(code, code.element(whole, Math.floor(offset / lane)), offset % lane, type, layout);
  if (offset % lane === 0 && size % lane === 0) {
    const lanes = Array.from({ length: size / lane }, (_, index) =>
      code.element(whole, offset / lane + index),
    );
    return joined(code, lanes, type, layout);
  }
  const shifted = code.binary(
    'lshr',
    code.reinterpret(whole, integerType(8 * wholeSize)),
    BigInt(8 * offset),
  );
  return code.reinterpret(code.cast('trunc', shifted, integerType(8 * size)), type);
}

/** The first part is lowest. */
export function joined(code: Emitter, parts: readonly Value[], type: Type, layout: DataLayout): Value {
  if (parts.length === 1) return code.reinterpret(at(parts, 0), type);
  const lane = type.kind === 'vector' ? type.element : undefined;
  const laneSize = lane ? layout.storeSizeOf(lane) : Infinity;
  if (lane && parts.every((part) => layout.storeSizeOf(part.type) % laneSize === 0)) {
    const lanesOf = (part: Value): Value[] =>
      Array.from({ length: layout.storeSizeOf(part.type) / laneSize }, (_, index) =>
        cutOut(code, part, index * laneSize, lane, layout),
      );
    return code.vector(type, parts.flatMap(lanesOf));
  }
  const integer = integerType(layout.bitsOf(type));
  let [whole, position]: [Value, number] = [zeroOf(integer), 0];
  for (const part of parts) {
    const bits = layout.bitsOf(part.type);
    const widened = code.cast('zext', code.reinterpret(part, integerType(bits)), integer);
    whole = code.binary('or', code.binary('shl', widened, BigInt(position)), whole, flagsOf('disjoint'));
    position += bits;
  }
  return code.reinterpret(whole, type);
}

/** What `memset` leaves in a value of this type. */
export function filledWith(code: Emitter, byte: Value, type: Type, layout: DataLayout): Value {
  if (byte.kind === 'integer' && byte.value === 0n) return zeroOf(type);
  const size = layout.storeSizeOf(type);
  const repeated = code.binary(
    'mul',
    code.cast('zext', byte, integerType(8 * size)),
    BigInt(`0x${'01'.repeat(size)}`),
  );
  return code.reinterpret(repeated, type);
}
