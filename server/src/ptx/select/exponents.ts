// The intrinsics that work on a float's exponent: `ldexp`, `frexp` and `powi`.
import { at } from '../../base/collections';
import { noFlags } from '../../ir/builder';
import { immediate, type Scalar } from '../machine';
import { extend, word } from './bits';
import type { Builder } from './builder';
import {
  convertFloat,
  floatConstant,
  fractionBits,
  inWideFormat,
  isWide,
  type Format,
  type Wide,
} from './float-formats';
import { applyFloat, compareFloats, magnitude } from './floats';
import { binary, bitAt, choose, compare, shiftBy } from './integers';

const biases: Readonly<Record<Wide, number>> = { f32: 127, f64: 1023 };

function multiply(code: Builder, format: Wide, left: Scalar, right: Scalar): Scalar {
  return applyFloat(code, 'fmul', [left, right], format, noFlags);
}

/** `value × 2 ** exponent`. Steps down stop short of the subnormals, so that only the last one rounds. */
export function scaleByPowerOfTwo(code: Builder, value: Scalar, exponent: Scalar, format: Format): Scalar {
  if (!isWide(format))
    return inWideFormat(code, format, [value], (wide) =>
      scaleByPowerOfTwo(code, at(wide, 0), exponent, 'f32'),
    );
  const [fraction, bias] = [fractionBits[format], biases[format]];
  const times = (factor: Scalar, power: Scalar): Scalar => {
    const biased = extend(code, binary(code, 'add', power, word(bias)), 32, false, value.width);
    return multiply(code, format, factor, shiftBy(code, 'shl', biased, fraction));
  };
  let [scaled, rest] = [value, exponent];
  for (let round = 0; round < 2; round++) {
    const down = choose(code, compare(code, 'slt', rest, word(1 - bias)), word(2 - bias + fraction), word(0));
    const step = choose(code, compare(code, 'sgt', rest, word(bias)), word(bias), down);
    [scaled, rest] = [times(scaled, step), binary(code, 'sub', rest, step)];
  }
  const atMost = code.compute('min.s32', 32, rest, word(bias));
  return times(scaled, code.compute('max.s32', 32, atMost, word(1 - bias)));
}

/** A fraction from one half up to one, and an `i32` exponent. Zero, infinity and NaN stay, with an exponent of 0. */
export function splitExponent(code: Builder, value: Scalar, format: Format): readonly [Scalar, Scalar] {
  if (!isWide(format)) {
    const [fraction, exponent] = splitExponent(code, convertFloat(code, value, format, 'f32'), 'f32');
    return [convertFloat(code, fraction, 'f32', format), exponent];
  }
  const [fraction, bias] = [fractionBits[format], biases[format]];
  const { width } = value;
  const size = magnitude(code, value, format);
  const test = (predicate: 'olt' | 'ogt', bound: number): Scalar =>
    compareFloats(code, predicate, size, floatConstant(format, bound), format);
  const isSubnormal = test('olt', 2 ** (1 - bias));
  const normal = choose(
    code,
    isSubnormal,
    multiply(code, format, value, floatConstant(format, 2 ** fraction)),
    value,
  );
  const field = BigInt(2 * bias + 1) << BigInt(fraction);
  const biased = shiftBy(code, 'lshr', binary(code, 'and', normal, immediate(width, field)), fraction);
  const offset = choose(code, isSubnormal, word(bias - 1 + fraction), word(bias - 1));
  const exponent = binary(code, 'sub', extend(code, biased, 32, false, 32), offset);
  const digits = binary(code, 'and', normal, immediate(width, ~field));
  const scaled = binary(code, 'or', digits, immediate(width, BigInt(bias - 1) << BigInt(fraction)));
  const isOrdinary = binary(code, 'and', test('ogt', 0), test('olt', Infinity));
  return [choose(code, isOrdinary, scaled, value), choose(code, isOrdinary, exponent, word(0))];
}

/** By repeated squaring: unrolled for a constant exponent, and else in a loop. */
export function integerPower(code: Builder, value: Scalar, exponent: Scalar, format: Format): Scalar {
  if (!isWide(format))
    return inWideFormat(code, format, [value], (wide) => integerPower(code, at(wide, 0), exponent, 'f32'));
  const one = floatConstant(format, 1);
  const step = (state: readonly Scalar[]): { next: Scalar[]; again: Scalar } => {
    const [product, square, count] = [at(state, 0), at(state, 1), at(state, 2)];
    const more = product === one ? square : multiply(code, format, product, square);
    const rest = shiftBy(code, 'lshr', count, 1);
    return {
      next: [
        choose(code, bitAt(code, count, 0), more, product),
        multiply(code, format, square, square),
        rest,
      ],
      again: compare(code, 'ne', rest, word(0)),
    };
  };
  const isNegative = compare(code, 'slt', exponent, word(0));
  let state: readonly Scalar[] = [
    one,
    value,
    choose(code, isNegative, binary(code, 'sub', word(0), exponent), exponent),
  ];
  if (exponent.kind === 'register') state = code.loop(state, step);
  else
    for (let count = at(state, 2); count.kind === 'immediate' && count.bits; count = at(state, 2))
      state = step(state).next;
  const product = at(state, 0);
  return choose(code, isNegative, applyFloat(code, 'fdiv', [one, product], format, noFlags), product);
}
