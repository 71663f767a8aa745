import { decodeFloat, encodeFloat, numberFormats } from '../../server/src/base/number-formats';
import { bitsOf, describeExpressions, pairsOf, type Expression } from './expressions';

interface Format {
  readonly type: string;
  readonly suffix: keyof typeof numberFormats | 'f64';
  readonly digits: number;
}

const half: Format = { type: 'half', suffix: 'f16', digits: 11 };
const bfloat: Format = { type: 'bfloat', suffix: 'bf16', digits: 8 };
const float: Format = { type: 'float', suffix: 'f32', digits: 24 };
const double: Format = { type: 'double', suffix: 'f64', digits: 53 };
const view = new DataView(new ArrayBuffer(8));

function encode({ suffix }: Format, value: number): bigint {
  if (suffix !== 'f64') return BigInt(encodeFloat(value, numberFormats[suffix]) >>> 0);
  view.setFloat64(0, value);
  return view.getBigUint64(0);
}

function decode({ suffix }: Format, bits: bigint): number {
  if (suffix !== 'f64') return decodeFloat(Number(bits), numberFormats[suffix]);
  view.setBigUint64(0, bits);
  return view.getFloat64(0);
}

/** Rounds once, where going through a double would round twice. */
function roundInteger({ digits }: Format, value: bigint): number {
  const size = value < 0n ? -value : value;
  const unit = 1n << BigInt(Math.max(0, size.toString(2).length - digits));
  const [kept, twiceRest] = [size / unit, 2n * (size % unit)];
  const rounded = twiceRest > unit || (twiceRest === unit && kept % 2n === 1n) ? kept + 1n : kept;
  return Number((value < 0n ? -rounded : rounded) * unit);
}

const numbers = [
  0,
  -0,
  1,
  -1.5,
  2.5,
  0.3,
  0.5 - 2 ** -25,
  -200.7,
  6e4,
  3e-7,
  -1e20,
  1e38,
  Infinity,
  -Infinity,
  NaN,
];
/** Just above a tie between two `bfloat`s, by less than a `float` can tell. */
const aboveTie = 1 + 2 ** -8 + 2 ** -40;

const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);
const withSignOf = (value: number, sign: number): number =>
  isNegative(sign) ? -Math.abs(value) : Math.abs(value);

function ignoringNan(pick: (a: number, b: number) => number): (a: number, b: number) => number | undefined {
  return (a, b) => (a === 0 && b === 0 ? undefined : Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));
}

const instructions: Record<string, (a: number, b: number) => number> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
};
const intrinsics: Record<string, (a: number, b: number) => number | undefined> = {
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  minnum: ignoringNan(Math.min),
  copysign: (a, b) => (Number.isNaN(b) ? undefined : withSignOf(a, b)),
  fabs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  round: (a) => withSignOf(Math.round(Math.abs(a)), a),
};
const comparisons: Record<string, (a: number, b: number) => boolean> = {
  oeq: (a, b) => a === b,
  one: (a, b) => a < b || a > b,
  ole: (a, b) => a <= b,
  ord: (a, b) => a <= b || a > b,
  ueq: (a, b) => !(a < b || a > b),
  une: (a, b) => a !== b,
  ugt: (a, b) => !(a <= b),
  uno: (a, b) => !(a <= b || a > b),
};

function giving(format: Format): Pick<Expression, 'resultType' | 'canonical'> {
  return { resultType: format.type, canonical: (bits) => (Number.isNaN(decode(format, bits)) ? -1n : bits) };
}

function arithmetic(format: Format): Expression[] {
  const { type, suffix } = format;
  const common = {
    operandTypes: [type, type],
    inputs: pairsOf(numbers.map((value) => encode(format, value))),
  };
  const computing = (body: string, model: (a: number, b: number) => number | undefined): Expression => ({
    ...common,
    ...giving(format),
    body,
    expected: (a, b) => {
      const result = model(decode(format, a), decode(format, b));
      return result === undefined ? undefined : encode(format, result);
    },
  });
  const testing = (body: string, model: (a: number, b: number) => boolean): Expression => ({
    ...common,
    body,
    resultType: 'i1',
    expected: (a, b) => model(decode(format, a), decode(format, b)),
  });
  const pair = `<2 x ${type}>`;
  return [
    ...Object.entries(instructions).flatMap(([name, model]) => [
      computing(`%r = ${name} ${type} %a, %b`, model),
      computing(`%r = ${name} ${type} 2.5, %b`, (_, b) => model(2.5, b)),
    ]),
    ...Object.entries(intrinsics).map(([name, model]) =>
      computing(
        `%r = call ${type} @llvm.${name}.${suffix}(${type} %a${model.length > 1 ? `, ${type} %b` : ''})`,
        model,
      ),
    ),
    ...Object.entries(comparisons).map(([name, model]) => testing(`%r = fcmp ${name} ${type} %a, %b`, model)),
    testing(
      `%r = call i1 @llvm.is.fpclass.${suffix}(${type} %a, i32 547)`,
      (a) => !(a < Infinity) || Object.is(a, -0),
    ),
    computing(
      `%low = insertelement ${pair} poison, ${type} %a, i32 0
       %both = insertelement ${pair} %low, ${type} %b, i32 1
       %negated = fneg ${pair} %both
       %scaled = fmul ${pair} %negated, <${type} 3.0, ${type} 0.5>
       %r = extractelement ${pair} %scaled, i32 1`,
      (_, b) => -b * 0.5,
    ),
  ];
}

function conversions(format: Format): Expression[] {
  const { type, suffix } = format;
  const floats = {
    operandTypes: [type],
    inputs: [...numbers, aboveTie].map((value) => [encode(format, value)]),
  };
  const betweenFloats = [half, bfloat, float, double]
    .filter((other) => bitsOf(other.type) !== bitsOf(type))
    .map((other): Expression => ({
      ...floats,
      ...giving(other),
      body: `%r = ${bitsOf(other.type) > bitsOf(type) ? 'fpext' : 'fptrunc'} ${type} %a to ${other.type}`,
      expected: (a) => encode(other, decode(format, a)),
    }));
  const withIntegers = [1, 8, 32, 40, 64, 128].flatMap((bits) =>
    ['s', 'u'].flatMap((sign): Expression[] => {
      const read = (value: bigint): bigint => (sign === 's' ? BigInt.asIntN : BigInt.asUintN)(bits, value);
      const top = 1n << BigInt(bits - 1);
      const [least, greatest] = sign === 's' ? [-top, top - 1n] : [0n, 2n * top - 1n];
      const tie = (top >> 1n) + (top >> BigInt(format.digits + 1));
      const truncate = (a: bigint, outside: (limit: bigint) => bigint | undefined): bigint | undefined => {
        const value = Math.trunc(decode(format, a));
        if (Number.isNaN(value)) return outside(0n);
        return value < least ? outside(least) : value > greatest ? outside(greatest) : BigInt(value);
      };
      const toInteger = { ...floats, resultType: `i${bits}` };
      return [
        {
          ...giving(format),
          body: `%r = ${sign}itofp i${bits} %a to ${type}`,
          operandTypes: [`i${bits}`],
          inputs: [0n, 1n, -1n, 77n, top, top - 1n, tie, tie + 1n, -tie - 1n].map((value) => [value]),
          expected: (a) => encode(format, roundInteger(format, read(a))),
        },
        {
          ...toInteger,
          body: `%r = fpto${sign}i ${type} %a to i${bits}`,
          expected: (a) => truncate(a, () => undefined),
        },
        {
          ...toInteger,
          body: `%r = call i${bits} @llvm.fpto${sign}i.sat.i${bits}.${suffix}(${type} %a)`,
          expected: (a) => truncate(a, (limit) => limit),
        },
      ];
    }),
  );
  return [...betweenFloats, ...withIntegers];
}

describe('floating-point code', () => {
  // Each of these GPUs has instructions for a format that the one before it lacks.
  const targets = {
    sm_50: [half],
    sm_75: [half, bfloat, float],
    sm_80: [half, bfloat, float, double],
    sm_90: [bfloat, double],
  };
  for (const [arch, formats] of Object.entries(targets)) {
    for (const format of formats) {
      describeExpressions(`${format.type} on ${arch}`, [...arithmetic(format), ...conversions(format)], arch);
    }
  }
});
