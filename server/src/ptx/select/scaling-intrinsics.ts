// Scaling by powers: of two for `ldexp`, `frexp` and fixed-point arithmetic, and of any base for `powi`.
import { at } from '../../base/collections';
import { argumentsOf, type Call, type IntegerOpcode } from '../../ir/instructions';
import { scalarOf } from '../../ir/types';
import type { Value } from '../../ir/values';
import { integerPower, scaleByPowerOfTwo, splitExponent } from './exponents';
import { formatOf } from './float-formats';
import { extremum } from './integer-intrinsics';
import { binary } from './integers';
import { refuseTypes, type Lowering, type NamedLowering } from './lowering';
import type { Selection } from './selection';
import { lanesOfValue } from './vectors';
import { arithmetic, compareLanes, constantLane, isNegative, resize, type Lane } from './wide-integers';

function operandsOf(code: Selection, call: Call, ...kinds: readonly string[]): Value[] {
  const values = argumentsOf(call);
  if (values.map(({ type }) => scalarOf(type).kind).join() !== kinds.join()) refuseTypes(code);
  return values;
}

function clamp(code: Selection, lane: Lane, from: number, to: number, signed: boolean): Lane {
  const limit = 1n << BigInt(signed ? to - 1 : to);
  const atMost = extremum(code, signed ? 'smin' : 'umin', lane, constantLane(from, limit - 1n), from);
  return signed ? extremum(code, 'smax', atMost, constantLane(from, -limit), from) : atMost;
}

function withExponent(lower: typeof integerPower): Lowering {
  return (code, call) => {
    const operands = operandsOf(code, call, 'float', 'integer');
    const bits = code.laneBits(at(operands, 1).type);
    return code.mapLanes(call.type, operands, ([value = [], exponent = []]) => {
      const bounded = bits > 32 ? clamp(code, exponent, bits, 32, true) : exponent;
      return [
        lower(code, at(value, 0), at(resize(code, bounded, bits, 32, true), 0), formatOf(code, call.type)),
      ];
    });
  };
}

const fractionAndExponent: Lowering = (code, call) => {
  const value = at(operandsOf(code, call, 'float'), 0);
  const exponentType = call.type.kind === 'struct' ? call.type.fields[1] : undefined;
  if (!exponentType) return refuseTypes(code);
  const pairs = lanesOfValue(code, value).map((lane) =>
    splitExponent(code, at(lane, 0), formatOf(code, value.type)),
  );
  const exponents = pairs.map(([, exponent]) =>
    resize(code, [exponent], 32, code.laneBits(exponentType), true),
  );
  const fractions = pairs.map(([fraction]) => [fraction]);
  return { parts: [...code.fromLanes(value.type, fractions), ...code.fromLanes(exponentType, exponents)] };
};

/** It is done at twice the width, and rounds down, as llc does. */
function fixedPoint(signed: boolean, divides: boolean, saturates: boolean): Lowering {
  return (code, call) => {
    const operands = operandsOf(code, call, 'integer', 'integer', 'integer');
    const scale = at(operands, 2);
    if (scale.kind !== 'integer')
      return code.refuse('the scale of a fixed-point operation must be a constant');
    const bits = code.laneBits(call.type);
    const wide = 2 * bits;
    const apply = (opcode: IntegerOpcode, left: Lane, right: Lane): Lane =>
      arithmetic(code, opcode, left, right, wide);
    const shift = constantLane(wide, scale.value);
    const quotient = (left: Lane, right: Lane): Lane => {
      if (!signed) return apply('udiv', left, right);
      const isInexact = compareLanes(code, 'ne', apply('srem', left, right), constantLane(wide, 0), wide);
      const roundedUp = binary(code, 'and', isInexact, isNegative(code, apply('xor', left, right), wide));
      return apply('sub', apply('sdiv', left, right), resize(code, [roundedUp], 1, wide, false));
    };
    return code.mapLanes(call.type, operands.slice(0, 2), (lanes) => {
      const [left = [], right = []] = lanes.map((lane) => resize(code, lane, bits, wide, signed));
      const exact = divides
        ? quotient(apply('shl', left, shift), right)
        : apply(signed ? 'ashr' : 'lshr', apply('mul', left, right), shift);
      return resize(code, saturates ? clamp(code, exact, wide, bits, signed) : exact, wide, bits, signed);
    });
  };
}

export const scalingLowerings: readonly NamedLowering[] = [
  ['ldexp', withExponent(scaleByPowerOfTwo)],
  ['powi', withExponent(integerPower)],
  ['frexp', fractionAndExponent],
  ...['smul', 'umul', 'sdiv', 'udiv'].flatMap((name) =>
    ['', '.sat'].map((ending): NamedLowering => [
      `${name}.fix${ending}`,
      fixedPoint(name.startsWith('s'), name.endsWith('div'), ending !== ''),
    ]),
  ),
];
