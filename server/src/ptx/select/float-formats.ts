import { scalarOf, type Type } from '../../ir/types';
import { immediate, type Scalar, type Width } from '../machine';
import { extend, join, slice, word } from './bits';
import type { Builder } from './builder';
import { binary, choose, shiftBy } from './integers';

/** The formats that every GPU computes in. */
export type Wide = 'f32' | 'f64';
export type Format = 'f16' | 'bf16' | Wide;

export const isWide = (format: Format): format is Wide => format === 'f32' || format === 'f64';

const formats: Readonly<Record<string, Format>> = {
  half: 'f16',
  bfloat: 'bf16',
  float: 'f32',
  double: 'f64',
};
export const formatWidths: Readonly<Record<Format, Width>> = { f16: 16, bf16: 16, f32: 32, f64: 64 };
export const fractionBits: Readonly<Record<Format, number>> = { f16: 10, bf16: 7, f32: 23, f64: 52 };

/** The format of a float or of a vector's elements. */
export function formatOf(code: Builder, type: Type): Format {
  const scalar = scalarOf(type);
  return formats[scalar.text] ?? code.refuse(`PTX has no arithmetic on ${scalar.text}`);
}

export function floatConstant(format: Wide, value: number): Scalar {
  const view = new DataView(new ArrayBuffer(8));
  if (format === 'f32') view.setFloat32(4, value);
  else view.setFloat64(0, value);
  return immediate(formatWidths[format], view.getBigUint64(0), true);
}

export function flushModifier(code: Builder, format: Format): string {
  return format === 'f32' && code.flushesSubnormals ? '.ftz' : '';
}

/** PTX has no literals of the 16-bit formats. */
export function asOperand(code: Builder, value: Scalar, format: Format): Scalar {
  return formatWidths[format] === 16 ? code.inRegister(value) : value;
}

export function isNan(code: Builder, value: Scalar, format: Wide): Scalar {
  return code.compute(`setp.nan.${format}`, 1, value, value);
}

function roundToBfloat(code: Builder, value: Scalar): Scalar {
  if (code.sm >= 80) return code.compute('cvt.rn.bf16.f32', 16, value);
  const isOdd = binary(code, 'and', shiftBy(code, 'lshr', value, 16), word(1));
  const rounded = binary(code, 'add', binary(code, 'add', value, isOdd), word(0x7fff));
  const quiet = binary(code, 'or', value, word(0x400000));
  return slice(code, choose(code, isNan(code, value, 'f32'), quiet, rounded), 16, { bits: 16, width: 16 });
}

/** Rounds to `bf16` a value that was cut to `f32`. The lowest bit records the cut, so that it rounds only once. */
export function roundCutToBfloat(code: Builder, cut: Scalar, isInexact: Scalar): Scalar {
  return roundToBfloat(code, binary(code, 'or', cut, extend(code, isInexact, 1, false, 32)));
}

export function convertFloat(code: Builder, value: Scalar, from: Format, to: Format): Scalar {
  if (from === to) return value;
  const width = formatWidths[to];
  if (from === 'bf16') {
    const pieces = [
      { value: immediate(16, 0), bits: 16 },
      { value, bits: 16 },
    ];
    return convertFloat(code, join(code, pieces, { bits: 32, width: 32, isFloat: true }), 'f32', to);
  }
  if (to !== 'bf16' || (from === 'f64' && code.sm >= 90)) {
    const rounding = width < formatWidths[from] ? '.rn' : '';
    const flush = flushModifier(code, from) || flushModifier(code, to);
    return code.compute(`cvt${rounding}${flush}.${to}.${from}`, width, asOperand(code, value, from));
  }
  if (from !== 'f64') return roundToBfloat(code, convertFloat(code, value, from, 'f32'));
  const cut = code.compute('cvt.rz.f32.f64', 32, value);
  return roundCutToBfloat(
    code,
    cut,
    code.compute('setp.ne.f64', 1, code.compute('cvt.f64.f32', 64, cut), value),
  );
}

/** Does an operation of a 16-bit format in `f32`. That rounds right, as `f32` has over twice the digits. */
export function inWideFormat(
  code: Builder,
  format: Format,
  operands: readonly Scalar[],
  operate: (operands: readonly Scalar[]) => Scalar,
): Scalar {
  // The mode is that of `f32` itself, and must not flush a subnormal `bf16`.
  const { flushesSubnormals } = code;
  code.flushesSubnormals = false;
  const result = operate(operands.map((operand) => convertFloat(code, operand, format, 'f32')));
  const narrowed = result.width === 1 ? result : convertFloat(code, result, 'f32', format);
  code.flushesSubnormals = flushesSubnormals;
  return narrowed;
}
