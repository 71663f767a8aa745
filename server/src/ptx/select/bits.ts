import { at } from '../../base/collections';
import { immediate, listOf, type Immediate, type Register, type Scalar, type Width } from '../machine';
import type { Builder, Piece } from './builder';

/** A value of `bits` bits in a register of `width`. */
export interface Shape {
  readonly bits: number;
  readonly width: Width;
  readonly isFloat?: boolean;
}

/** PTX has no arithmetic on 8 bits, so small integers live in 16. */
export function widthFor(bits: number): Width {
  return bits === 1 ? 1 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64;
}

export function lowMask(bits: number): bigint {
  return (1n << BigInt(bits)) - 1n;
}

export const word = (value: bigint | number): Immediate => immediate(32, value);

/** Moves a value to a register of another width. New bits are zero. */
function convert(code: Builder, value: Scalar, width: Width): Scalar {
  if (value.width === width) return value;
  if (value.kind === 'immediate') return immediate(width, value.bits);
  if (value.width === 1) return extend(code, value, 1, false, width);
  if (width !== 1) return code.reuse(`cvt.u${width}.u${value.width}`, width, value);
  const lowest = extend(code, value, 1, false);
  return code.reuse(`setp.ne.b${value.width}`, 1, lowest, immediate(value.width, 0));
}

function extendInPlace(code: Builder, value: Register, bits: number, signed: boolean): Register {
  const { width } = value;
  if (!signed) return code.reuse(`and.b${width}`, width, value, immediate(width, lowMask(bits)));
  if (bits === 8 || bits === 16 || bits === 32) return code.reuse(`cvt.s${width}.s${bits}`, width, value);
  if (width > 16) return code.reuse(`bfe.s${width}`, width, value, word(0), word(bits));
  const spare = word(width - bits);
  return code.reuse('shr.s16', width, code.reuse('shl.b16', width, value, spare), spare);
}

/** Fills a register of `width` from the low `bits` of a value. */
export function extend(
  code: Builder,
  value: Scalar,
  bits: number,
  signed: boolean,
  width = value.width,
): Scalar {
  if (value.kind === 'immediate')
    return immediate(width, (signed ? BigInt.asIntN : BigInt.asUintN)(bits, value.bits));
  if (bits >= width) return slice(code, value, 0, { bits: width, width });
  const extended = (result: Register): Register =>
    code.learn(result, { pieces: [{ value, bits }], [signed ? 'signExtends' : 'zeroExtends']: bits });
  if (value.width === 1) {
    return extended(
      code.reuse(`selp.b${width}`, width, immediate(width, signed ? -1 : 1), immediate(width, 0), value),
    );
  }
  const facts = code.factsOf(value);
  const isExtended =
    bits === value.width || ((signed ? facts?.signExtends : facts?.zeroExtends) ?? Infinity) <= bits;
  if (width > value.width) {
    const sign = signed ? 's' : 'u';
    const isWhole = bits === 8 || bits === 16 || bits === 32;
    const source = isWhole || isExtended ? value : extendInPlace(code, value, bits, signed);
    return extended(code.reuse(`cvt.${sign}${width}.${sign}${isWhole ? bits : value.width}`, width, source));
  }
  const narrowed = convert(code, value, width);
  return isExtended ? narrowed : extended(extendInPlace(code, code.inRegister(narrowed), bits, signed));
}

function halvesOf(code: Builder, source: Register): readonly Register[] {
  return code.once(`halves ${source.id}`, () => {
    const bits = (source.width / 2) as Width;
    const halves = [0, bits].map((offset) =>
      code.learn(code.register(bits), { slice: { source, offset, bits } }),
    );
    code.emit(`mov.b${source.width}`, [listOf('{}', halves)], [source], 'none');
    return halves;
  });
}

/** The bits of a value from `offset` on. `splits` says that its other bits are likely wanted too. */
export function slice(
  code: Builder,
  value: Scalar,
  offset: number,
  shape: Shape,
  splits = offset > 0,
): Scalar {
  const { bits, width } = shape;
  if (value.kind === 'immediate') {
    return immediate(width, BigInt.asUintN(bits, value.bits >> BigInt(offset)), shape.isFloat);
  }
  if (offset === 0 && value.width === width) return value;
  let start = 0;
  for (const piece of code.factsOf(value)?.pieces ?? []) {
    if (offset >= start && offset + bits <= start + piece.bits)
      return slice(code, piece.value, offset - start, shape, splits);
    start += piece.bits;
  }
  const half = value.width / 2;
  const fitsInHalf =
    (offset % half) + bits <= half && (value.width === 64 ? width < 64 : bits === 16 && width === 16);
  if (splits && half >= 16 && fitsInHalf) {
    return slice(code, at(halvesOf(code, value), Math.floor(offset / half)), offset % half, shape, splits);
  }
  const shifted = offset === 0 ? value : code.reuse(`shr.u${value.width}`, value.width, value, word(offset));
  const result = code.inRegister(convert(code, shifted, width));
  return result === value ? value : code.learn(result, { slice: { source: value, offset, bits } });
}

/** The register that these pieces were cut from, in this order. */
function commonSource(code: Builder, pieces: readonly Piece[], width: Width): Register | undefined {
  let common: Register | undefined;
  let offset = 0;
  for (const { value, bits } of pieces) {
    if (value.kind !== 'register') return undefined;
    const cut = code.factsOf(value)?.slice;
    const isWhole = offset === 0 && value.width === width;
    if (!isWhole && (cut?.offset !== offset || cut.bits < bits || (common && cut.source !== common)))
      return undefined;
    common = isWhole ? value : cut?.source;
    offset += bits;
  }
  return common?.width === width ? common : undefined;
}

/** Splits pieces into those below a bit and those above it, if no piece crosses it. */
function splitAt(pieces: readonly Piece[], bit: number): [Piece[], Piece[]] | undefined {
  let end = 0;
  const count = pieces.findIndex(({ bits }) => (end += bits) >= bit) + 1;
  return end === bit && count < pieces.length ? [pieces.slice(0, count), pieces.slice(count)] : undefined;
}

function joinByShifts(code: Builder, pieces: readonly Piece[], width: Width): Scalar {
  let joined: Scalar | undefined;
  let [offset, constant] = [0, 0n];
  for (const { value, bits } of pieces) {
    if (value.kind === 'immediate') constant |= BigInt.asUintN(bits, value.bits) << BigInt(offset);
    else {
      const clean =
        offset + bits === width ? convert(code, value, width) : extend(code, value, bits, false, width);
      const placed = offset === 0 ? clean : code.compute(`shl.b${width}`, width, clean, word(offset));
      joined = joined ? code.compute(`or.b${width}`, width, joined, placed) : placed;
    }
    offset += bits;
  }
  if (!joined) return immediate(width, constant);
  return constant === 0n ? joined : code.compute(`or.b${width}`, width, joined, immediate(width, constant));
}

/** Puts pieces side by side, lowest first. */
export function join(code: Builder, pieces: readonly Piece[], shape: Shape): Scalar {
  const { width } = shape;
  if (pieces.length === 1) return slice(code, at(pieces, 0).value, 0, shape);
  const source = commonSource(code, pieces, width);
  if (source) return source;
  const half = (width / 2) as Width;
  const isConstant = pieces.every(({ value }) => value.kind === 'immediate');
  const sides = half >= 16 && !isConstant ? splitAt(pieces, half) : undefined;
  if (!sides) {
    const joined = joinByShifts(code, pieces, width);
    return joined.kind === 'immediate' ? slice(code, joined, 0, shape) : joined;
  }
  const halves = sides.map((side): Piece => {
    const bits = side.reduce((sum, piece) => sum + piece.bits, 0);
    return { value: join(code, side, { bits, width: half }), bits };
  });
  const whole = commonSource(code, halves, width);
  if (whole) return whole;
  const result = code.register(width);
  const items = halves.map(({ value }) => (value.kind === 'immediate' ? immediate(half, value.bits) : value));
  code.emit(`mov.b${width}`, [result], [listOf('{}', items)], 'none');
  return code.learn(result, { pieces: halves });
}

/** Reads a row of pieces as a row of other shapes. Loads, stores and bitcasts all come down to this. */
export function regroup(code: Builder, pieces: readonly Piece[], shapes: readonly Shape[]): Scalar[] {
  let [index, consumed] = [0, 0];
  return shapes.map((shape) => {
    const taken: Piece[] = [];
    for (let missing = shape.bits; missing > 0;) {
      const piece = at(pieces, index);
      const bits = Math.min(missing, piece.bits - consumed);
      const cut = bits === shape.bits ? shape : { bits, width: shape.width };
      taken.push(
        bits === piece.bits ? piece : { value: slice(code, piece.value, consumed, cut, true), bits },
      );
      [missing, consumed] = [missing - bits, consumed + bits];
      if (consumed === piece.bits) [index, consumed] = [index + 1, 0];
    }
    return join(code, taken, shape);
  });
}

export function piecesOf(values: readonly Scalar[], shapes: readonly Shape[]): Piece[] {
  return values.map((value, index) => ({ value, bits: at(shapes, index).bits }));
}
