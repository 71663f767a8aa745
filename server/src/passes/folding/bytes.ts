// Constants as the bytes that they are in memory.
import { at, lastIndexAtMost } from '../../base/collections';
import type { DataLayout } from '../../ir/layout';
import { memberCount, memberType, type Type } from '../../ir/types';
import { integerConstant, zeroOf, type Constant } from '../../ir/values';

const mostMembers = 256;

export function memberOf(constant: Constant, index: number): Constant | undefined {
  const type = memberType(constant.type, index);
  if (!type) return undefined;
  if (constant.kind === 'aggregate') return constant.elements[index];
  if (constant.kind === 'bytes' && type.kind === 'integer')
    return integerConstant(type, at(constant.bytes, index));
  if (constant.kind === 'zero') return zeroOf(type);
  return constant.kind === 'undef' || constant.kind === 'poison' ? { kind: constant.kind, type } : undefined;
}

export function membersOf(constant: Constant): Constant[] | undefined {
  const length = memberCount(constant.type);
  if (length > mostMembers) return undefined;
  const members = Array.from({ length }, (_, index) => memberOf(constant, index));
  return members.every((member) => member !== undefined) ? members : undefined;
}

/** As one number, with the first byte lowest. Undefined bits read as zero. */
export function bitsOfConstant(constant: Constant, layout: DataLayout): bigint | undefined {
  const { type } = constant;
  if (constant.kind === 'integer') return BigInt.asUintN(constant.type.bits, constant.value);
  if (constant.kind === 'float') return constant.bits;
  if (constant.kind === 'zero' || constant.kind === 'undef' || constant.kind === 'poison') return 0n;
  if (constant.kind !== 'aggregate' || type.kind !== 'vector') return undefined;
  let bits = 0n;
  for (const element of constant.elements.toReversed()) {
    const own = bitsOfConstant(element, layout);
    if (own === undefined) return undefined;
    bits = (bits << BigInt(layout.bitsOf(type.element))) | own;
  }
  return bits;
}

export function constantOfBits(type: Type, bits: bigint, layout: DataLayout): Constant | undefined {
  if (type.kind === 'integer') return integerConstant(type, bits);
  if (type.kind === 'float') return { kind: 'float', type, bits: BigInt.asUintN(type.bits, bits) };
  if (type.kind === 'pointer') return bits === 0n ? zeroOf(type) : undefined;
  if (type.kind !== 'vector' || type.length > mostMembers) return undefined;
  const width = layout.bitsOf(type.element);
  const elements = Array.from({ length: type.length }, (_, index) =>
    constantOfBits(type.element, BigInt.asUintN(width, bits >> BigInt(index * width)), layout),
  );
  return elements.every((element) => element !== undefined)
    ? { kind: 'aggregate', type, elements }
    : undefined;
}

/** The innermost member that starts at or before an offset, stopping at one of the wanted type. */
function descend(
  constant: Constant,
  offset: number,
  layout: DataLayout,
  wanted?: Type,
): [member: Constant | undefined, offset: number] {
  let member: Constant | undefined = constant;
  while (member && (member.kind === 'aggregate' || member.kind === 'bytes')) {
    const type: Type = member.type;
    if (type.kind === 'vector' || (type === wanted && offset === 0)) break;
    const offsets = type.kind === 'struct' ? layout.fieldOffsets(type) : undefined;
    const stride = type.kind === 'array' ? layout.sizeOf(type.element) : 0;
    const index = offsets ? lastIndexAtMost(offsets, offset, (start) => start) : Math.floor(offset / stride);
    offset -= offsets?.[index] ?? index * stride;
    member = memberOf(member, index);
  }
  return [member, offset];
}

/** What a load of this type gives. */
export function constantAt(
  whole: Constant,
  offset: number,
  type: Type,
  layout: DataLayout,
): Constant | undefined {
  const size = layout.storeSizeOf(type);
  if (offset < 0 || offset + size > layout.sizeOf(whole.type)) return undefined;
  const [exact, rest] = descend(whole, offset, layout, type);
  if (exact?.type === type && rest === 0) return exact.kind === 'expression' ? undefined : exact;
  if (size > 32) return undefined;
  let bits = 0n;
  for (let byte = size - 1; byte >= 0; byte--) {
    const [member, within] = descend(whole, offset + byte, layout);
    const own = member && bitsOfConstant(member, layout);
    if (own === undefined) return undefined;
    bits = (bits << 8n) | ((own >> BigInt(8 * within)) & 0xffn);
  }
  return constantOfBits(type, bits, layout);
}
