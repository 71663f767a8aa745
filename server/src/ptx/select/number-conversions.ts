import { at } from '../../base/collections';
import { immediate, type Scalar } from '../machine';
import { extend, lowMask, widthFor, word } from './bits';
import type { Builder } from './builder';
import {
  asOperand,
  convertFloat,
  floatConstant,
  flushModifier,
  formatWidths,
  isNan,
  roundCutToBfloat,
  type Format,
} from './float-formats';
import { compareFloats, magnitude, negate } from './floats';
import { extremum, leadingZeros } from './integer-intrinsics';
import { binary, choose, compare, shiftBy } from './integers';
import {
  arithmetic,
  chooseLane,
  constantLane,
  isNegative,
  negateIf,
  resize,
  type Lane,
} from './wide-integers';

function checkWidth(code: Builder, bits: number): void {
  if (bits > 128) code.refuse(`conversions between floats and i${bits} are not translated`);
}

/** Converts the 64 highest significant bits, with a last bit that stands for all the rest, and scales back. */
function wideToFloat(code: Builder, lane: Lane, bits: number, signed: boolean, format: Format): Scalar {
  checkWidth(code, bits);
  const whole = resize(code, lane, bits, 128, signed);
  const negative = signed ? isNegative(code, whole, 128) : immediate(1, 0);
  const unsigned = signed ? negateIf(code, negative, whole, 128) : whole;
  const excess = binary(code, 'sub', word(64), leadingZeros(code, unsigned.slice(1), 64));
  const kept = at(arithmetic(code, 'lshr', unsigned, resize(code, [excess], 32, 128, false), 128), 0);
  const dropped = binary(code, 'shl', at(unsigned, 0), binary(code, 'sub', word(64), excess));
  const sticky = extend(code, compare(code, 'ne', dropped, immediate(64, 0)), 1, false, 64);
  const rounded = integerToFloat(code, [binary(code, 'or', kept, sticky)], 64, false, format);
  const scale = shiftBy(
    code,
    'shl',
    extend(code, binary(code, 'add', excess, word(1023)), 32, false, 64),
    52,
  );
  const scaled = code.compute('mul.rn.f64', 64, convertFloat(code, rounded, format, 'f64'), scale);
  return convertFloat(code, choose(code, negative, negate(code, scaled, 'f64'), scaled), 'f64', format);
}

export function integerToFloat(
  code: Builder,
  lane: Lane,
  bits: number,
  signed: boolean,
  format: Format,
): Scalar {
  if (bits > 64) return wideToFloat(code, lane, bits, signed, format);
  const width = widthFor(Math.max(bits, 2));
  const value = extend(code, at(lane, 0), bits, signed, width);
  const source = `${signed ? 's' : 'u'}${width}`;
  if (format !== 'bf16' || code.sm >= 90)
    return code.compute(`cvt.rn.${format}.${source}`, formatWidths[format], value);
  const cut = code.compute(`cvt.rz.f32.${source}`, 32, value);
  if (bits <= 24) return convertFloat(code, cut, 'f32', format);
  return roundCutToBfloat(
    code,
    cut,
    compare(code, 'ne', code.compute(`cvt.rzi.${source}.f32`, width, cut), value),
  );
}

function floatToWide(code: Builder, value: Scalar, format: Format, bits: number, signed: boolean): Lane {
  checkWidth(code, bits);
  const double = convertFloat(code, value, format, 'f64');
  const size = magnitude(code, double, 'f64');
  const scaled = code.compute('mul.rn.f64', 64, size, floatConstant('f64', 2 ** -64));
  const high = code.compute('cvt.rzi.f64.f64', 64, scaled);
  const low = code.compute('fma.rn.f64', 64, high, floatConstant('f64', -(2 ** 64)), size);
  const lane = [low, high].map((limb) => code.compute('cvt.rzi.u64.f64', 64, limb));
  if (!signed) return lane;
  return negateIf(code, compareFloats(code, 'olt', double, floatConstant('f64', 0), 'f64'), lane, 128);
}

export function floatToInteger(
  code: Builder,
  value: Scalar,
  format: Format,
  bits: number,
  signed: boolean,
): Lane {
  if (bits > 64) return floatToWide(code, value, format, bits, signed);
  if (format === 'bf16')
    return floatToInteger(code, convertFloat(code, value, format, 'f32'), 'f32', bits, signed);
  const width = widthFor(Math.max(bits, 2));
  const opcode = `cvt.rzi${flushModifier(code, format)}.${signed ? 's' : 'u'}${width}.${format}`;
  return resize(code, [code.compute(opcode, width, asOperand(code, value, format))], width, bits, signed);
}

/** Out of range it gives the nearest integer, and for a NaN 0. */
export function floatToIntegerSaturating(
  code: Builder,
  value: Scalar,
  format: Format,
  bits: number,
  signed: boolean,
): Lane {
  const wide = format === 'f64' || bits > 64 ? 'f64' : 'f32';
  const source = convertFloat(code, value, format, wide);
  const size = bits > 64 ? bits : widthFor(Math.max(bits, 32));
  const magnitudeBits = signed ? bits - 1 : bits;
  const [least, greatest] = [signed ? ~lowMask(magnitudeBits) : 0n, lowMask(magnitudeBits)];
  let lane = floatToInteger(code, source, wide, size, signed);
  if (bits > 64) {
    const isAbove = compareFloats(code, 'oge', source, floatConstant(wide, 2 ** magnitudeBits), wide);
    const isBelow = compareFloats(code, 'ole', source, floatConstant(wide, Number(least)), wide);
    lane = chooseLane(
      code,
      isAbove,
      constantLane(size, greatest),
      chooseLane(code, isBelow, constantLane(size, least), lane),
    );
  } else if (bits < size) {
    lane = extremum(code, signed ? 'smin' : 'umin', lane, constantLane(size, greatest), size);
    if (signed) lane = extremum(code, 'smax', lane, constantLane(size, least), size);
  }
  // `cvt` turns a NaN into 0 only when neither side has 64 bits.
  if (wide === 'f64' || size > 32)
    lane = chooseLane(code, isNan(code, source, wide), constantLane(size, 0), lane);
  return resize(code, lane, size, bits, signed);
}
