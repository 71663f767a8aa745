import { describeExpressions, pairsOf, type Expression } from './expressions';

const view = new DataView(new ArrayBuffer(8));
const formats = {
  float: {
    name: 'f32',
    least: -149,
    valueOf: (bits: bigint): number => (view.setUint32(0, Number(bits)), view.getFloat32(0)),
    bitsOf: (value: number): bigint => (view.setFloat32(0, value), BigInt(view.getUint32(0))),
  },
  double: {
    name: 'f64',
    least: -1074,
    valueOf: (bits: bigint): number => (view.setBigUint64(0, bits), view.getFloat64(0)),
    bitsOf: (value: number): bigint => (view.setFloat64(0, value), view.getBigUint64(0)),
  },
};

/** Exact while the result is no subnormal double, and for the few digits that the samples have. */
const scaled = (value: number, power: number): number => {
  const bounded = Math.max(-2400, Math.min(2400, power));
  const third = Math.trunc(bounded / 3);
  return value * 2 ** third * 2 ** third * 2 ** (bounded - 2 * third);
};

function exponentOf(value: number): number {
  let exponent = 0;
  if (value === 0 || !Number.isFinite(value)) return 0;
  while (Math.abs(scaled(value, -exponent)) >= 1) exponent++;
  while (Math.abs(scaled(value, -exponent)) < 0.5) exponent--;
  return exponent;
}

const exponentExpressions = Object.entries(formats).flatMap(([type, format]): Expression[] => {
  const { name, least, valueOf, bitsOf } = format;
  const values = [0, -0, 1, -1.75, 3 * 2 ** least, 2 ** (-least - 60), Infinity].map(bitsOf);
  const powers = [
    0,
    1,
    -3,
    100,
    130,
    260,
    -140,
    least,
    least - 1,
    -least,
    -2 * least,
    2 * least + 70,
    2 ** 31 - 1,
    -(2 ** 31),
  ];
  const signed = (bits: bigint): number => Number(BigInt.asIntN(32, bits));
  const split = `%s = call {${type}, i32} @llvm.frexp.${name}.i32(${type} %a)\n%r = extractvalue {${type}, i32} %s`;
  const unary = { operandTypes: [type], resultType: type, inputs: values.map((value) => [value]) };
  const binary = (inputs: bigint[], exponents: number[]) => ({
    operandTypes: [type, 'i32'],
    resultType: type,
    inputs: inputs.flatMap((value) => exponents.map((power) => [value, BigInt(power)])),
  });
  const bases = [2, -0.5, 3].map(bitsOf);
  const raised = (base: number, power: number): number => (power < 0 ? 1 / base ** -power : base ** power);
  return [
    {
      ...binary(values, powers),
      body: `%r = call ${type} @llvm.ldexp.${name}.i32(${type} %a, i32 %b)`,
      expected: (a, b) => bitsOf(scaled(valueOf(a), signed(b))),
    },
    { ...unary, body: `${split}, 0`, expected: (a) => bitsOf(scaled(valueOf(a), -exponentOf(valueOf(a)))) },
    { ...unary, body: `${split}, 1`, resultType: 'i32', expected: (a) => BigInt(exponentOf(valueOf(a))) },
    {
      ...binary(bases, [0, 1, 2, 7, 12, -1, -5]),
      body: `%r = call ${type} @llvm.powi.${name}.i32(${type} %a, i32 %b)`,
      expected: (a, b) => bitsOf(raised(valueOf(a), signed(b))),
    },
    ...[0, 5, -2].map((power) => ({
      ...binary(bases, [0]),
      body: `%r = call ${type} @llvm.powi.${name}.i32(${type} %a, i32 ${power})`,
      expected: (a: bigint) => bitsOf(raised(valueOf(a), power)),
      avoids: /bra/,
    })),
  ];
});

describeExpressions('ldexp, frexp and powi', exponentExpressions);

const fixedPointExpressions = [16, 64].flatMap((bits) =>
  ['smul', 'umul', 'sdiv', 'udiv'].flatMap((name) =>
    ['', '.sat'].map((ending): Expression => {
      const read = name.startsWith('s') ? BigInt.asIntN : BigInt.asUintN;
      const top = 1n << BigInt(bits - 1);
      const [least, most] = name.startsWith('s') ? [-top, top - 1n] : [0n, 2n * top - 1n];
      const floored = (left: bigint, right: bigint): bigint =>
        left / right - (left % right !== 0n && left < 0n !== right < 0n ? 1n : 0n);
      return {
        body: `%r = call i${bits} @llvm.${name}.fix${ending}.i${bits}(i${bits} %a, i${bits} %b, i32 4)`,
        operandTypes: [`i${bits}`, `i${bits}`],
        resultType: `i${bits}`,
        inputs: pairsOf([1n, 24n, -7n, top, top - 1n]),
        expected(a, b) {
          const [left, right] = [read(bits, a), read(bits, b)];
          const exact = name.endsWith('mul') ? (left * right) >> 4n : floored(left << 4n, right);
          if (least <= exact && exact <= most) return exact;
          return ending ? (exact < least ? least : most) : undefined;
        },
      };
    }),
  ),
);

describeExpressions('fixed-point arithmetic', fixedPointExpressions);
