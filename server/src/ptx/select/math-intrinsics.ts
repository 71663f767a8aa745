import { at } from '../../base/collections';
import { argumentsOf, type Call } from '../../ir/instructions';
import { i1, scalarOf, shapedLike } from '../../ir/types';
import type { Value } from '../../ir/values';
import { immediate, type Scalar } from '../machine';
import { lowMask } from './bits';
import { formatOf, formatWidths, fractionBits, type Format } from './float-formats';
import { applyFloat, copySign, floatOperations, magnitude } from './floats';
import { extremum, integerIntrinsics, withOverflow, type Extremum } from './integer-intrinsics';
import { binary, compare } from './integers';
import { refuseTypes, type Lowering, type NamedLowering } from './lowering';
import { floatToInteger, floatToIntegerSaturating } from './number-conversions';
import { mapParts, selectFloatOperation } from './operations';
import type { Selection } from './selection';
import { lanesOfValue } from './vectors';
import { arithmetic, type Lane } from './wide-integers';

/** The first operands of a call, which must be numbers of one type. */
function numbers(
  code: Selection,
  call: Call,
  count: number,
  kind: 'integer' | 'float',
  givesSame = true,
): Value[] {
  const values = argumentsOf(call).slice(0, count);
  const type = values[0]?.type;
  const agree = values.every((value) => value.type === type) && (!givesSame || call.type === type);
  if (values.length < count || !type || scalarOf(type).kind !== kind || !agree) {
    refuseTypes(code);
  }
  return values;
}

function overflowing(opcode: 'add' | 'sub' | 'mul', signed: boolean): Lowering {
  return (code, call) => {
    const operands = numbers(code, call, 2, 'integer', false);
    const { type } = at(operands, 0);
    const rights = lanesOfValue(code, at(operands, 1));
    const lanes = lanesOfValue(code, at(operands, 0)).map((left, index) =>
      withOverflow(code, opcode, signed, [left, at(rights, index)], code.laneBits(type)),
    );
    const results = lanes.map(({ result }) => result);
    const flags = lanes.map(({ overflows }) => [overflows]);
    return { parts: [...code.fromLanes(type, results), ...code.fromLanes(shapedLike(type, i1), flags)] };
  };
}

function fromFloat(convert: (code: Selection, value: Scalar, format: Format, call: Call) => Lane): Lowering {
  return (code, call) => {
    const operands = numbers(code, call, 1, 'float', false);
    const format = formatOf(code, at(operands, 0).type);
    return code.mapLanes(call.type, operands, (lanes) => convert(code, at(at(lanes, 0), 0), format, call));
  };
}

function roundingToInteger(rounding: string): Lowering {
  return fromFloat((code, value, format, { type, flags }) =>
    floatToInteger(
      code,
      applyFloat(code, rounding, [value], format, flags),
      format,
      code.laneBits(type),
      true,
    ),
  );
}

/** Each class of `llvm.is.fpclass` is a range of encodings: the two kinds of NaN, then -∞ up to +∞. */
function isInClasses(code: Selection, value: Scalar, format: Format, call: Call): Lane {
  const mask = argumentsOf(call)[1];
  if (mask?.kind !== 'integer') return code.refuse('the classes of llvm.is.fpclass must be a constant');
  const width = formatWidths[format];
  const [sign, leastNormal] = [1n << BigInt(width - 1), 1n << BigInt(fractionBits[format])];
  const infinity = sign - leastNormal;
  const quiet = infinity + leastNormal / 2n;
  const positive = [
    [0n, 0n],
    [1n, leastNormal - 1n],
    [leastNormal, infinity - 1n],
    [infinity, infinity],
  ] as const;
  const negative = positive.toReversed().map(([first, last]) => [first + sign, last + sign] as const);
  const ranges = [
    [infinity + 1n, quiet - 1n] as const,
    [quiet, sign - 1n] as const,
    ...negative,
    ...positive,
  ];
  const unsigned = binary(code, 'and', value, immediate(width, lowMask(width - 1)));
  const tests = ranges.flatMap(([first, last], index) => {
    if (((mask.value >> BigInt(index)) & 1n) === 0n) return [];
    const distance = binary(code, 'sub', index < 2 ? unsigned : value, immediate(width, first));
    return [compare(code, 'ule', distance, immediate(width, last - first))];
  });
  return [tests.reduce((any, test) => binary(code, 'or', any, test), immediate(1, 0))];
}

/** In order, which a float sum without `reassoc` needs. `fadd` and `fmul` start from their first operand. */
function reduction(combine: (code: Selection, left: Lane, right: Lane, call: Call) => Lane): Lowering {
  return (code, call) => {
    const values = argumentsOf(call);
    if (values.length === 0 || values.some((value) => scalarOf(value.type) !== call.type)) {
      refuseTypes(code);
    }
    const lanes = values.flatMap((value) => lanesOfValue(code, value));
    return { parts: lanes.reduce((total, lane) => combine(code, total, lane, call)) };
  };
}

const extrema: readonly Extremum[] = ['smin', 'smax', 'umin', 'umax'];
// prettier-ignore
const floatReductions = {
  fadd: 'fadd', fmul: 'fmul', fmin: 'minnum', fmax: 'maxnum', fminimum: 'minimum', fmaximum: 'maximum',
};
const libdeviceOnly = 'tan asin acos atan atan2 sinh cosh exp exp10 log log10 pow sincos modf';

export const mathLowerings: readonly NamedLowering[] = [
  ...integerIntrinsics.map(([name, count, lower]): NamedLowering => [
    name,
    (code, call) => {
      const operands = numbers(code, call, count, 'integer', !name.endsWith('cmp'));
      const bits = code.laneBits(at(operands, 0).type);
      return code.mapLanes(call.type, operands, (lanes) =>
        lower(code, lanes, bits, code.laneBits(call.type)),
      );
    },
  ]),
  ...(['add', 'sub', 'mul'] as const).flatMap((opcode): NamedLowering[] => [
    [`s${opcode}.with.overflow`, overflowing(opcode, true)],
    [`u${opcode}.with.overflow`, overflowing(opcode, false)],
  ]),
  ...[...floatOperations].map(([name, { operandCount }]): NamedLowering => [
    name,
    (code, call) => {
      const operands = numbers(code, call, operandCount, 'float');
      return selectFloatOperation(code, name, { type: call.type, flags: call.flags, operands });
    },
  ]),
  ...libdeviceOnly
    .split(' ')
    .map((name): NamedLowering => [
      name,
      (code) =>
        code.refuse(
          `PTX has no instruction for llvm.${name}; call libdevice's __nv_${name} or __nv_${name}f instead`,
        ),
    ]),
  [
    'fabs',
    (code, call) =>
      mapParts(code, numbers(code, call, 1, 'float'), (value) =>
        magnitude(code, value, formatOf(code, call.type)),
      ),
  ],
  [
    'copysign',
    (code, call) =>
      mapParts(code, numbers(code, call, 2, 'float'), (value, sign) =>
        copySign(code, value, sign, formatOf(code, call.type)),
      ),
  ],
  ['is.fpclass', fromFloat(isInClasses)],
  ...['fptosi', 'fptoui'].map((name): NamedLowering => [
    `${name}.sat`,
    fromFloat((code, value, format, { type }) =>
      floatToIntegerSaturating(code, value, format, code.laneBits(type), name === 'fptosi'),
    ),
  ]),
  ...['lrint', 'llrint', 'lround', 'llround'].map((name): NamedLowering => [
    name,
    roundingToInteger(name.replace(/^l+/, '')),
  ]),
  ...(['add', 'mul', 'and', 'or', 'xor'] as const).map((opcode): NamedLowering => [
    `vector.reduce.${opcode}`,
    reduction((code, left, right, { type }) => arithmetic(code, opcode, left, right, code.laneBits(type))),
  ]),
  ...extrema.map((name): NamedLowering => [
    `vector.reduce.${name}`,
    reduction((code, left, right, { type }) => extremum(code, name, left, right, code.laneBits(type))),
  ]),
  ...Object.entries(floatReductions).map(([name, operation]): NamedLowering => [
    `vector.reduce.${name}`,
    reduction((code, left, right, { type, flags }) => [
      applyFloat(code, operation, [...left, ...right], formatOf(code, type), flags),
    ]),
  ]),
];
