import { at } from '../../base/collections';
import { noFlags } from '../../ir/builder';
import type { Atomicity, InstructionOf } from '../../ir/instructions';
import { integerType, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { immediate, type Scalar } from '../machine';
import { addressOperand, addressValue, locationOf, spaceModifier } from './addresses';
import { floatUpdates, instructionFor, updatedInteger } from './atomic-operations';
import { extend, lowMask, piecesOf, regroup, slice, widthFor, word } from './bits';
import { formatOf } from './float-formats';
import { applyFloat } from './floats';
import { binary, not, shiftBy } from './integers';
import { checkWritable, isWritable, load, store } from './memory';
import { ordered, relaxedSemantics, strongest } from './orderings';
import type { Location, Selection } from './selection';
import {
  arithmetic,
  chooseLane,
  compareLanes,
  constantLane,
  integerShapes,
  limbsOf,
  packLimbs,
  type Lane,
} from './wide-integers';

interface AtomicAccess {
  readonly location: Location;
  readonly bits: number;
  readonly atomicity: Atomicity;
}

/** The bits of a value as an integer, and back. */
function asInteger(code: Selection, type: Type, parts: readonly Scalar[]): Lane {
  return regroup(code, piecesOf(parts, code.shapesOf(type)), integerShapes(code.layout.bitsOf(type)));
}

function fromInteger(code: Selection, type: Type, lane: Lane): Scalar[] {
  return regroup(code, piecesOf(lane, integerShapes(code.layout.bitsOf(type))), code.shapesOf(type));
}

function checkAtomic(code: Selection, type: Type, align: number | undefined): number {
  const bits = code.layout.bitsOf(type);
  if (![8, 16, 32, 64, 128].includes(bits)) code.refuse(`PTX has no atomic access to ${type.text}`);
  if (8 * (align ?? bits) < bits)
    code.refuse(`an atomic access to ${type.text} must be aligned to ${bits / 8} bytes`);
  return bits;
}

function accessFor(
  code: Selection,
  pointer: Value,
  type: Type,
  align: number | undefined,
  atomicity: Atomicity,
): AtomicAccess {
  const location = locationOf(code, pointer, isWritable);
  checkWritable(code, location);
  return { location, bits: checkAtomic(code, type, align), atomicity };
}

/** One instruction on a whole integer. 128 bits travel in a single register. */
function access(
  code: Selection,
  opcode: string,
  location: Location,
  bits: number,
  operands: readonly Lane[],
): Lane {
  const result = opcode.startsWith('st') ? undefined : code.register(bits === 128 ? 128 : widthFor(bits));
  const address = addressOperand(code, location);
  const values = operands.map((lane) => (bits === 128 ? packLimbs(code, lane) : at(lane, 0)));
  code.emit(opcode, result ? [result] : [], [address, ...values]);
  return result ? limbsOf(code, result) : [];
}

function atom(
  code: Selection,
  { location, bits, atomicity }: AtomicAccess,
  operation: string,
  ...operands: Lane[]
): Lane {
  if (bits === 128) code.require({ sm: 90, ptx: 84 }, 'an atomic operation on 128 bits');
  return ordered(code, atomicity, 'atom', (semantics) =>
    access(
      code,
      `atom${semantics}${spaceModifier(code, location.space)}.${operation}`,
      location,
      bits,
      operands,
    ),
  );
}

function hasCompareAndSwap(code: Selection, bits: number): boolean {
  return bits >= 32 || (bits === 16 && code.sm >= 70);
}

/** Replaces the value in memory by `update` of it, and gives the old one. */
function updateInLoop(code: Selection, target: AtomicAccess, update: (old: Lane) => Lane): Lane {
  const { location, bits, atomicity } = target;
  if (location.space === AddressSpace.Local) {
    const plain = { location, align: bits / 8 };
    const old = load(code, integerType(bits), plain);
    store(code, integerType(bits), update(old), plain);
    return old;
  }
  if (!hasCompareAndSwap(code, bits)) return updateWithinWord(code, target, update);
  const semantics = relaxedSemantics(code, atomicity);
  return code.loop(load(code, integerType(bits), { location, align: bits / 8, semantics }), (expected) => {
    const found = atom(code, target, `cas.b${bits}`, expected, update(expected));
    return { next: found, again: compareLanes(code, 'ne', found, expected, bits) };
  });
}

function updateWithinWord(
  code: Selection,
  { location, bits, atomicity }: AtomicAccess,
  update: (old: Lane) => Lane,
): Lane {
  const address = addressValue(code, location);
  const base = binary(code, 'and', address, immediate(address.width, -4));
  const byte = binary(code, 'and', slice(code, address, 0, { bits: 32, width: 32 }), word(3));
  const shift = shiftBy(code, 'shl', byte, 3);
  const others = not(code, binary(code, 'shl', word(lowMask(bits)), shift));
  const fieldOf = (whole: Lane): Lane => [
    slice(code, binary(code, 'lshr', at(whole, 0), shift), 0, { bits, width: 16 }),
  ];
  const container = { location: { space: location.space, base, offset: 0 }, bits: 32, atomicity };
  const old = updateInLoop(code, container, (whole) => {
    const field = extend(code, at(update(fieldOf(whole)), 0), bits, false, 32);
    return [binary(code, 'or', binary(code, 'and', at(whole, 0), others), binary(code, 'shl', field, shift))];
  });
  return fieldOf(old);
}

export function selectAtomicUpdate(code: Selection, instruction: InstructionOf<'atomicrmw'>): Scalar[] {
  const { operation, operands, type, align, atomic } = instruction;
  const target = accessFor(code, at(operands, 0), type, align, atomic);
  const { bits } = target;
  const parts = code.partsOf(at(operands, 1));
  const value = asInteger(code, type, parts);
  const native = target.location.space !== AddressSpace.Local && instructionFor(code, operation, type, bits);
  if (native) {
    const addend = native.includes('f16') ? [code.inRegister(at(parts, 0))] : parts;
    const negated = operation === 'sub' ? arithmetic(code, 'sub', constantLane(bits, 0), value, bits) : value;
    return fromInteger(code, type, atom(code, target, native, operation === 'fadd' ? addend : negated));
  }
  const floatName = floatUpdates[operation];
  const old = updateInLoop(code, target, (current) => {
    if (!floatName) return updatedInteger(code, operation, current, value, bits);
    const others = code.lanesOf(type, parts);
    const lanes = code
      .lanesOf(type, fromInteger(code, type, current))
      .map((lane, index) => [
        applyFloat(code, floatName, [...lane, ...at(others, index)], formatOf(code, type), noFlags),
      ]);
    return asInteger(code, type, code.fromLanes(type, lanes));
  });
  return fromInteger(code, type, old);
}

export function selectCompareExchange(code: Selection, instruction: InstructionOf<'cmpxchg'>): Scalar[] {
  const { operands, align, atomic, failureOrdering } = instruction;
  const atomicity = { ...atomic, ordering: strongest(atomic.ordering, failureOrdering) };
  const target = accessFor(code, at(operands, 0), at(operands, 1).type, align, atomicity);
  const { bits } = target;
  const [expected, replacement] = [code.partsOf(at(operands, 1)), code.partsOf(at(operands, 2))];
  const matches = (found: Lane): Scalar => compareLanes(code, 'eq', found, expected, bits);
  const old =
    hasCompareAndSwap(code, bits) && target.location.space !== AddressSpace.Local
      ? atom(code, target, `cas.b${bits}`, expected, replacement)
      : updateInLoop(code, target, (current) => chooseLane(code, matches(current), replacement, current));
  return [...old, matches(old)];
}

/** An atomic load, or with `parts` an atomic store. */
export function selectAtomicTransfer(
  code: Selection,
  location: Location,
  { type, align, atomicity }: { type: Type; align: number | undefined; atomicity: Atomicity },
  parts?: readonly Scalar[],
): Scalar[] {
  const bits = checkAtomic(code, type, align);
  if (bits === 128) code.require({ sm: 70, ptx: 84 }, 'an atomic access to 128 bits');
  const kind = parts ? 'st' : 'ld';
  const operands = parts ? [asInteger(code, type, parts)] : [];
  const lane = ordered(code, atomicity, kind, (semantics) =>
    access(
      code,
      `${kind}${semantics}${spaceModifier(code, location.space)}.b${bits}`,
      location,
      bits,
      operands,
    ),
  );
  return parts ? [] : fromInteger(code, type, lane);
}
