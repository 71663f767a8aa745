import { at } from '../../base/collections';
import type { Type } from '../../ir/types';
import { AddressSpace, describeSpace } from '../../target/address-spaces';
import { listOf, type Operand, type Register, type Scalar } from '../machine';
import { addressOperand, spaceModifier } from './addresses';
import { extend, piecesOf, regroup, slice, widthFor, type Shape } from './bits';
import type { Location, Selection } from './selection';

export interface Access {
  readonly location: Location;
  readonly align: number;
  /** Stands before the state space, such as `.volatile` or `.acquire.gpu`. It also keeps an unused load. */
  readonly semantics?: string;
  /** The memory does not change during the launch. */
  readonly isInvariant?: boolean;
}

/** Registers of equal size that lie side by side in memory. */
interface Run {
  readonly offset: number;
  /** Whole bytes each. */
  readonly shapes: Shape[];
}

/** One instruction: `count` elements of `bytes` each. */
interface Transfer {
  readonly offset: number;
  readonly bytes: number;
  readonly count: number;
}

export const widestAccess = 16;

export function alignmentAt(align: number, offset: number): number {
  return offset === 0 ? align : Math.min(align, 2 ** (31 - Math.clz32(offset & -offset)));
}

export function byteShape(bytes: number): Shape {
  return { bits: 8 * bytes, width: widthFor(8 * bytes) };
}

function inWholeBytes(shape: Shape): Shape {
  return shape.bits % 8 === 0
    ? shape
    : { bits: 8 * Math.ceil(shape.bits / 8), width: shape.width === 1 ? 16 : shape.width };
}

/** A vector of elements like `i1` is stored as the integer that has its bits. */
function isBitVector(code: Selection, type: Type): boolean {
  return type.kind === 'vector' && code.laneBits(type) % 8 !== 0;
}

function storedShapes(code: Selection, leaf: Type): readonly Shape[] {
  if (!isBitVector(code, leaf)) return code.shapesOf(leaf);
  const total = code.layout.bitsOf(leaf);
  return Array.from({ length: Math.ceil(total / 64) }, (_, index) => {
    const bits = Math.min(64, total - 64 * index);
    return { bits, width: widthFor(bits) };
  });
}

/** The scalars and vectors in a type. */
function leavesOf(code: Selection, type: Type, offset = 0): { type: Type; offset: number }[] {
  if (code.shapesOf(type).length === 0) return [];
  if (type.kind === 'struct') {
    const offsets = code.layout.fieldOffsets(type);
    return type.fields.flatMap((field, index) => leavesOf(code, field, offset + at(offsets, index)));
  }
  if (type.kind !== 'array') return [{ type, offset }];
  const size = code.layout.sizeOf(type.element);
  return Array.from({ length: type.length }, (_, index) =>
    leavesOf(code, type.element, offset + index * size),
  ).flat();
}

function runsOf(code: Selection, leaves: ReturnType<typeof leavesOf>): Run[] {
  const runs: Run[] = [];
  let end = -1;
  for (const leaf of leaves) {
    let { offset } = leaf;
    for (const shape of storedShapes(code, leaf.type).map(inWholeBytes)) {
      const last = runs.at(-1);
      if (last && end === offset && at(last.shapes, 0).bits === shape.bits) last.shapes.push(shape);
      else runs.push({ offset, shapes: [shape] });
      end = offset += shape.bits / 8;
    }
  }
  return runs;
}

/** The widest accesses that the alignment allows. Elements keep their size where a vector of them exists. */
export function planTransfers(start: number, size: number, elementBytes: number, align: number): Transfer[] {
  const transfers: Transfer[] = [];
  for (let offset = start; offset < start + size;) {
    const room = Math.min(start + size - offset, alignmentAt(align, offset), widestAccess);
    const total = 2 ** Math.floor(Math.log2(room));
    const natural = Number.isInteger(Math.log2(elementBytes)) ? elementBytes : 8;
    const bytes = natural === 1 || total > 4 * natural ? Math.min(total, 4) : Math.min(total, natural);
    transfers.push({ offset, bytes, count: total / bytes });
    offset += total;
  }
  return transfers;
}

function transfersOf({ offset, shapes }: Run, align: number): Transfer[] {
  const bytes = at(shapes, 0).bits / 8;
  return planTransfers(offset, bytes * shapes.length, bytes, align);
}

function typeModifiers({ bytes, count }: Transfer): string {
  return `${count > 1 ? `.v${count}` : ''}.${bytes === 1 ? 'u' : 'b'}${8 * bytes}`;
}

function oneOrVector(values: readonly Scalar[]): Operand {
  return values.length === 1 ? at(values, 0) : listOf('{}', values);
}

export function loadTransfer(code: Selection, access: Access, transfer: Transfer): Scalar[] {
  const { location, semantics = '', isInvariant } = access;
  const { width, bits } = byteShape(transfer.bytes);
  const results: Register[] = [];
  while (results.length < transfer.count) results.push(code.register(width));
  if (bits < width) for (const result of results) code.learn(result, { zeroExtends: bits });
  const cache = isInvariant && !semantics && location.space === AddressSpace.Global ? '.nc' : '';
  const opcode = `ld${semantics}${spaceModifier(code, location.space)}${cache}${typeModifiers(transfer)}`;
  const address = addressOperand(code, location, transfer.offset);
  code.emit(opcode, [oneOrVector(results)], [address], semantics ? 'write' : 'read');
  return results;
}

export function storeTransfer(
  code: Selection,
  access: Access,
  transfer: Transfer,
  values: readonly Scalar[],
): void {
  const { location, semantics = '' } = access;
  const opcode = `st${semantics}${spaceModifier(code, location.space)}${typeModifiers(transfer)}`;
  code.emit(opcode, [], [addressOperand(code, location, transfer.offset), oneOrVector(values)]);
}

/** The one instruction for an aligned scalar that fills its register, which most accesses are. */
function singleTransfer(code: Selection, type: Type, { align }: Access): Transfer | undefined {
  const isScalar = type.kind === 'integer' || type.kind === 'float' || type.kind === 'pointer';
  const bits = isScalar ? code.layout.bitsOf(type) : 0;
  return (bits === 16 || bits === 32 || bits === 64) && bits <= 8 * align
    ? { offset: 0, bytes: bits / 8, count: 1 }
    : undefined;
}

export function load(code: Selection, type: Type, access: Access): Scalar[] {
  const single = singleTransfer(code, type, access);
  if (single) return loadTransfer(code, access, single);
  const leaves = leavesOf(code, type);
  const stored = runsOf(code, leaves).flatMap((run) => {
    const pieces = transfersOf(run, access.align).flatMap((transfer) =>
      loadTransfer(code, access, transfer).map((value) => ({ value, bits: 8 * transfer.bytes })),
    );
    return regroup(code, pieces, run.shapes);
  });
  let next = 0;
  return leaves.flatMap((leaf) => {
    const shapes = storedShapes(code, leaf.type);
    const values = shapes.map((shape) => slice(code, at(stored, next++), 0, shape));
    return isBitVector(code, leaf.type)
      ? regroup(code, piecesOf(values, shapes), code.shapesOf(leaf.type))
      : values;
  });
}

export function store(code: Selection, type: Type, parts: readonly Scalar[], access: Access): void {
  const single = singleTransfer(code, type, access);
  if (single) return storeTransfer(code, access, single, parts);
  const leaves = leavesOf(code, type);
  let next = 0;
  const stored = leaves.flatMap((leaf) => {
    const [own, shapes] = [code.shapesOf(leaf.type), storedShapes(code, leaf.type)];
    const given = parts.slice(next, (next += own.length));
    const values = isBitVector(code, leaf.type) ? regroup(code, piecesOf(given, own), shapes) : given;
    return shapes.map((shape, index) => {
      const value = at(values, index);
      return shape.bits % 8 === 0 ? value : extend(code, value, shape.bits, false, inWholeBytes(shape).width);
    });
  });
  next = 0;
  for (const run of runsOf(code, leaves)) {
    const transfers = transfersOf(run, access.align);
    const pieces = piecesOf(stored.slice(next, (next += run.shapes.length)), run.shapes);
    const own = at(run.shapes, 0);
    const shapes = transfers.flatMap(({ bytes, count }) =>
      Array<Shape>(count).fill({ ...byteShape(bytes), isFloat: own.isFloat && own.bits === 8 * bytes }),
    );
    const values = regroup(code, pieces, shapes);
    for (const transfer of transfers) storeTransfer(code, access, transfer, values.splice(0, transfer.count));
  }
}

export function isWritable(space: number): boolean {
  return space !== AddressSpace.Constant && space !== AddressSpace.Parameter;
}

export function checkWritable(code: Selection, { space }: Location): void {
  if (!isWritable(space)) code.refuse(`PTX cannot write ${describeSpace(space)}`);
}

/** No other thread can see the rest, and PTX allows no `.volatile` or ordering there. */
export function isSharedBetweenThreads(space: number): boolean {
  return isWritable(space) && space !== AddressSpace.Local;
}

export function volatileIf(isVolatile: boolean, { space }: Location): string {
  return isVolatile && isSharedBetweenThreads(space) ? '.volatile' : '';
}
