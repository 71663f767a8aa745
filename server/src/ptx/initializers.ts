import type { Global, Variable } from '../ir/module';
import type { Constant } from '../ir/values';
import { AddressSpace } from '../target/address-spaces';
import { homeOf, linkedValueOf } from './constant-addresses';
import { refuse } from './refusal';
import type { Unit } from './unit';

/** An address that the loader writes into a variable. */
interface Relocation {
  readonly size: number;
  readonly target: Global;
  /** Such as `generic(table)+8`. */
  readonly text: string;
}

/** The initial content of a variable. Bytes past the end of `bytes` are zero. */
export interface Image {
  readonly bytes: readonly number[];
  /** By offset. */
  readonly relocations: ReadonlyMap<number, Relocation>;
}

const greatestImage = 1 << 26;

export function imageOf(unit: Unit, { initializer, span }: Variable): Image {
  const { layout, names } = unit;
  const bytes: number[] = [];
  const relocations = new Map<number, Relocation>();

  const extendTo = (end: number): void => {
    if (end > greatestImage) refuse(span, 'the initializer is too large to write out');
    while (bytes.length < end) bytes.push(0);
  };
  const writeByte = (offset: number, byte: number): void => {
    if (byte === 0) return;
    extendTo(offset + 1);
    bytes[offset] = (bytes[offset] ?? 0) | byte;
  };
  const writeScalar = (constant: Constant, offset: number, shift: number): void => {
    const bits = layout.bitsOf(constant.type);
    const { global, space, offset: value } = linkedValueOf(unit, constant, span);
    if (!global) {
      let rest = BigInt.asUintN(bits, value) << BigInt(shift);
      for (let at = offset; rest > 0n; at++, rest >>= 8n) writeByte(at, Number(rest & 0xffn));
      return;
    }
    const isVariable = global.kind === 'variable';
    if (isVariable && homeOf(global) === AddressSpace.Shared) {
      refuse(span, 'an initializer cannot hold the address of shared memory');
    }
    if (bits % 8 !== 0 || bits > 64) refuse(span, `PTX cannot store an address as ${constant.type.text}`);
    const symbol =
      isVariable && space === AddressSpace.Generic ? `generic(${names.of(global)})` : names.of(global);
    if (!isVariable && value !== 0n) refuse(span, 'PTX cannot add to the address of a function');
    const text = value === 0n ? symbol : `${symbol}+${BigInt.asIntN(64, value)}`;
    extendTo(offset + bits / 8);
    relocations.set(offset, { size: bits / 8, target: global, text });
  };
  const write = (constant: Constant, offset: number): void => {
    const { type } = constant;
    if (constant.kind === 'zero' || constant.kind === 'undef' || constant.kind === 'poison') return;
    if (constant.kind === 'bytes') constant.bytes.forEach((byte, index) => writeByte(offset + index, byte));
    else if (constant.kind !== 'aggregate') writeScalar(constant, offset, 0);
    else {
      constant.elements.forEach((element, index) => {
        const bit = index * layout.bitsOf(element.type);
        if (type.kind === 'vector') writeScalar(element, offset + Math.floor(bit / 8), bit % 8);
        else if (type.kind === 'struct') write(element, offset + (layout.fieldOffsets(type)[index] ?? 0));
        else write(element, offset + index * layout.sizeOf(element.type));
      });
    }
  };

  if (initializer) write(initializer, 0);
  return { bytes, relocations };
}
