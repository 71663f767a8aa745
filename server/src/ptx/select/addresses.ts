import { at } from '../../base/collections';
import type { IrFunction, Variable } from '../../ir/module';
import { spaceOf, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { AddressSpace, addressSpaceFacts, describeSpace } from '../../target/address-spaces';
import { displacementOf, homeOf } from '../constant-addresses';
import { immediate, type Address, type Name, type Scalar, type Width } from '../machine';
import { extend, widthFor, word } from './bits';
import { binary } from './integers';
import type { Location, Selected, Selection } from './selection';
import { resize, type Lane } from './wide-integers';

const { Generic, Shared, ClusterShared, Parameter, Local, Tensor } = AddressSpace;

export function pointerWidth(code: Selection, space: number): Width {
  return widthFor(code.layout.pointerBits(space));
}

/** With its dot. It is empty for the generic space, and for undefined ones, which count as generic. */
export function spaceModifier(code: Selection, space: number): string {
  if (space === Tensor) code.refuse('only the tcgen05 intrinsics can reach tensor memory');
  if (space === ClusterShared) code.require({ sm: 90 }, describeSpace(space));
  const name = addressSpaceFacts.get(space)?.ptx;
  return name ? `.${name}` : '';
}

function baseValue(code: Selection, { base, space }: Location): Scalar {
  const width = pointerWidth(code, space);
  return base.kind === 'name' ? code.reuse(`mov.b${width}`, width, base) : base;
}

/** The address as a number, in the location's own space. */
export function addressValue(code: Selection, location: Location): Scalar {
  const base = baseValue(code, location);
  const offset = immediate(base.width, location.offset);
  if (location.offset === 0 || base.kind === 'immediate') return binary(code, 'add', base, offset);
  return code.reuse(`add.s${base.width}`, base.width, base, offset);
}

export function displaced(code: Selection, location: Location, bytes: bigint | number): Location {
  const offset = BigInt.asIntN(pointerWidth(code, location.space), BigInt(location.offset) + BigInt(bytes));
  if (offset === BigInt.asIntN(32, offset))
    return { space: location.space, base: location.base, offset: Number(offset) };
  const base = baseValue(code, location);
  return { space: location.space, base: binary(code, 'add', base, immediate(base.width, offset)), offset: 0 };
}

/** `distance` is signed, and of any width. */
export function indexed(code: Selection, location: Location, distance: Scalar): Location {
  const base = baseValue(code, location);
  return {
    space: location.space,
    offset: location.offset,
    base: binary(code, 'add', base, extend(code, distance, distance.width, true, base.width)),
  };
}

export function addressOperand(code: Selection, location: Location, bytes = 0): Address {
  const { base, offset } = bytes === 0 ? location : displaced(code, location, bytes);
  return { kind: 'address', base: base.kind === 'name' ? base : code.inRegister(base), offset };
}

/** Where a pointer points. `allows` can turn down a space that was only inferred. */
export function locationOf(code: Selection, pointer: Value, allows?: (space: number) => boolean): Location {
  const { parts, location } = code.selected(pointer);
  const space = spaceOf(pointer.type) ?? Generic;
  if (location && (location.space === space || (allows?.(location.space) ?? true))) return location;
  return { space, base: at(parts, 0), offset: 0 };
}

export function convertAddress(code: Selection, address: Scalar, from: number, to: number): Scalar {
  if (from === to) return address;
  const [source, destination] = [spaceModifier(code, from), spaceModifier(code, to)];
  const isWithinCluster = [from, to].every((space) => space === Shared || space === ClusterShared);
  if (source && destination && !isWithinCluster) {
    code.refuse(`PTX cannot convert a pointer from ${describeSpace(from)} to ${describeSpace(to)}`);
  }
  if (from === Parameter || to === Parameter)
    code.require({ sm: 70, ptx: 77 }, 'a generic pointer to a parameter');
  let value = extend(code, address, address.width, false, 64);
  if (source) value = code.reuse(`cvta${source}.u64`, 64, code.inRegister(value));
  if (destination) value = code.reuse(`cvta.to${destination}.u64`, 64, code.inRegister(value));
  return extend(code, value, 64, false, pointerWidth(code, to));
}

/** A pointer of type `space` to a location. */
export function pointerTo(code: Selection, location: Location, space: number): Selected {
  return { parts: [convertAddress(code, addressValue(code, location), location.space, space)], location };
}

export function castPointer(code: Selection, pointer: Value, type: Type): Selected {
  const [from, to] = [spaceOf(pointer.type) ?? Generic, spaceOf(type) ?? Generic];
  if (type.kind === 'vector') {
    return code.mapLanes(type, [pointer], (lanes) => [convertAddress(code, at(at(lanes, 0), 0), from, to)]);
  }
  const location = locationOf(code, pointer);
  if (location.space === to) return pointerTo(code, location, to);
  const parts = [convertAddress(code, code.scalarOf(pointer), from, to)];
  return to === Generic ? { parts, location } : { parts };
}

export function addressOfGlobal(code: Selection, global: Variable | IrFunction, space: number): Selected {
  const base = code.nameOf(global);
  if (global.kind === 'function') return { parts: [code.reuse('mov.b64', 64, base)] };
  return pointerTo(code, { space: homeOf(global), base, offset: 0 }, space);
}

export function newStackSlot(code: Selection, hint: string, size: number, align: number): Location {
  const base: Name = code.localName('__local_', hint);
  code.machine.slots.push({ name: base.text, size: Math.max(1, size), align, origin: code.origin });
  return { space: Local, base, offset: 0 };
}

function scaleIndex(
  code: Selection,
  index: Lane,
  bits: number,
  scale: number,
  width: Width,
  signed = true,
): Scalar {
  if (bits === 32 && width === 64 && scale > 1 && scale < 2 ** 31) {
    return code.reuse(`mul.wide.${signed ? 's' : 'u'}32`, 64, at(index, 0), word(scale));
  }
  const value = at(resize(code, index, bits, width, signed), 0);
  if (scale === 1) return value;
  const shift = Math.log2(scale);
  if (Number.isInteger(shift)) return code.reuse(`shl.b${width}`, width, value, word(shift));
  return code.reuse(`mul.lo.s${width}`, width, value, immediate(width, scale));
}

/** An index that was extended from 32 bits is extended and scaled by one `mul.wide`. */
function scaleValue(code: Selection, index: Value, scale: number, width: Width): Scalar {
  const isExtension = index.kind === 'instruction' && (index.opcode === 'sext' || index.opcode === 'zext');
  const source = isExtension && scale > 1 ? index.operands[0] : undefined;
  if (isExtension && source && code.laneBits(source.type) === 32) {
    return scaleIndex(code, code.partsOf(source), 32, scale, width, index.opcode === 'sext');
  }
  return scaleIndex(code, code.partsOf(index), code.laneBits(index.type), scale, width);
}

export function elementPointer(
  code: Selection,
  sourceType: Type,
  operands: readonly Value[],
  type: Type,
): Selected {
  const [pointer, space] = [at(operands, 0), spaceOf(type) ?? Generic];
  const width = pointerWidth(code, space);
  const { constant, scaled } = displacementOf(code.layout, sourceType, operands.slice(1));
  if (type.kind === 'vector') {
    return code.mapLanes(type, [pointer, ...scaled.map(({ index }) => index)], (lanes) => {
      const steps = scaled.map(({ index, scale }, position) =>
        scaleIndex(code, at(lanes, position + 1), code.laneBits(index.type), scale, width),
      );
      return [
        [...steps, immediate(width, constant)].reduce(
          (sum, step) => binary(code, 'add', sum, step),
          at(at(lanes, 0), 0),
        ),
      ];
    });
  }
  if (scaled.length === 0 && constant === 0n) return code.selected(pointer);
  const advance = (start: Location): Location => {
    const steps = scaled.map(({ index, scale }) =>
      scaleValue(code, index, scale, pointerWidth(code, start.space)),
    );
    return displaced(
      code,
      steps.reduce((location, step) => indexed(code, location, step), start),
      constant,
    );
  };
  // Both the pointer and the address in its true space are computed; dead code removal keeps what is used.
  const own = advance(locationOf(code, pointer, () => false));
  const known = locationOf(code, pointer);
  return { parts: [addressValue(code, own)], location: known.space === space ? own : advance(known) };
}
