import { describeExpressions, pairsOf, type Expression } from './expressions';

type Model = (...operands: bigint[]) => bigint | boolean | undefined;

const widths = [1, 7, 8, 16, 24, 32, 33, 64, 72, 128, 192];

function samples(bits: number): bigint[] {
  const top = 1n << BigInt(bits - 1);
  const pattern = 0x8badf00d1234abcd5eed0fc0ffee4217c0debabe7357ca5en;
  const values = [
    0n,
    1n,
    3n,
    BigInt(bits - 1),
    BigInt(bits >> 1),
    -1n,
    -5n,
    top,
    top - 1n,
    pattern,
    pattern >> 7n,
  ];
  return [...new Set(values.map((value) => BigInt.asUintN(bits, value)))];
}

function expressionsAt(bits: number): Expression[] {
  const type = `i${bits}`;
  const size = BigInt(bits);
  const signed = (value: bigint): bigint => BigInt.asIntN(bits, value);
  const [least, greatest, all] = [-(1n << (size - 1n)), (1n << (size - 1n)) - 1n, (1n << size) - 1n];
  const clamp = (value: bigint, low: bigint, high: bigint): bigint =>
    value < low ? low : value > high ? high : value;
  const divides = (a: bigint, b: bigint): boolean => b !== 0n && !(signed(a) === least && signed(b) === -1n);
  const digits = (value: bigint): string => value.toString(2).padStart(bits, '0');
  const zerosBefore = (text: string): bigint => BigInt(`${text}1`.indexOf('1'));
  const reversed = (text: string): string => [...text].reverse().join('');
  const values = samples(bits);
  const expression = (body: string, resultType: string, expected: Model, count = 2): Expression => ({
    body,
    operandTypes: Array<string>(count).fill(type),
    resultType,
    inputs: count === 1 ? values.map((value) => [value]) : pairsOf(values),
    expected,
  });
  const each = (
    models: Record<string, Model>,
    make: (name: string, model: Model) => Expression[],
  ): Expression[] => Object.entries(models).flatMap(([name, model]) => make(name, model));

  const instructions: Record<string, Model> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    udiv: (a, b) => (b ? a / b : undefined),
    urem: (a, b) => (b ? a % b : undefined),
    sdiv: (a, b) => (divides(a, b) ? signed(a) / signed(b) : undefined),
    srem: (a, b) => (divides(a, b) ? signed(a) % signed(b) : undefined),
    shl: (a, b) => (b < size ? a << b : undefined),
    lshr: (a, b) => (b < size ? a >> b : undefined),
    ashr: (a, b) => (b < size ? signed(a) >> b : undefined),
  };
  const comparisons: Record<string, Model> = {
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    ult: (a, b) => a < b,
    uge: (a, b) => a >= b,
    sle: (a, b) => signed(a) <= signed(b),
    sgt: (a, b) => signed(a) > signed(b),
  };
  const twoOperands: Record<string, Model> = {
    smin: (a, b) => (signed(a) < signed(b) ? a : b),
    umax: (a, b) => (a > b ? a : b),
    'sadd.sat': (a, b) => clamp(signed(a) + signed(b), least, greatest),
    'ssub.sat': (a, b) => clamp(signed(a) - signed(b), least, greatest),
    'uadd.sat': (a, b) => clamp(a + b, 0n, all),
    'usub.sat': (a, b) => clamp(a - b, 0n, all),
    'sshl.sat': (a, b) => (b < size ? clamp(signed(a) << b, least, greatest) : undefined),
  };
  const overflows: Record<string, Model> = {
    sadd: (a, b) => signed(a + b) !== signed(a) + signed(b),
    ssub: (a, b) => signed(a - b) !== signed(a) - signed(b),
    smul: (a, b) => signed(a * b) !== signed(a) * signed(b),
    umul: (a, b) => a * b > all,
  };
  const oneOperand: Record<string, Model> = {
    abs: (a) => (signed(a) < 0n ? -a : a),
    ctlz: (a) => zerosBefore(digits(a)),
    cttz: (a) => zerosBefore(reversed(digits(a))),
    ctpop: (a) => BigInt(digits(a).replaceAll('0', '').length),
    bitreverse: (a) => BigInt(`0b${reversed(digits(a))}`),
    ...(bits % 16 === 0 && {
      bswap: (a: bigint) => BigInt(`0b${digits(a).match(/.{8}/g)?.reverse().join('')}`),
    }),
  };
  const funnels: Record<string, Model> = {
    fshl: (a, b) => (((a << size) | (all ^ a)) << (b % size)) >> size,
    fshr: (a, b) => ((a << size) | (all ^ a)) >> (b % size),
  };
  const constants = [...new Set([all, size - 1n, size >> 1n].map((value) => BigInt.asUintN(bits, value)))];
  const withConstants = (opcode: string, result: string, model: Model): Expression[] =>
    constants
      .filter((constant) => values.some((a) => model(a, constant) !== undefined))
      .slice(0, 2)
      .map((constant) =>
        expression(`%r = ${opcode} ${type} %a, ${signed(constant)}`, result, (a) => model(a, constant), 1),
      );
  const isDefined = ({ inputs, expected }: Expression): boolean =>
    inputs.some((input) => expected(...input) !== undefined);

  return [
    ...each(instructions, (name, model) => [
      expression(`%r = ${name} ${type} %a, %b`, type, model),
      expression(`%r = ${name} ${type} -1, %a`, type, (a) => model(all, a), 1),
      ...withConstants(name, type, model),
    ]).filter(isDefined),
    ...each(comparisons, (name, model) => [
      expression(`%r = icmp ${name} ${type} %a, %b`, 'i1', model),
      ...withConstants(`icmp ${name}`, 'i1', model).slice(0, 1),
    ]),
    ...each(twoOperands, (name, model) => [
      expression(`%r = call ${type} @llvm.${name}.${type}(${type} %a, ${type} %b)`, type, model),
    ]),
    ...each(overflows, (name, model) => {
      const call = `call { ${type}, i1 } @llvm.${name}.with.overflow.${type}(${type} %a, ${type} %b)`;
      return [expression(`%both = ${call}\n%r = extractvalue { ${type}, i1 } %both, 1`, 'i1', model)];
    }),
    ...each(oneOperand, (name, model) => {
      const flag = /abs|z$/.test(name) ? ', i1 false' : '';
      return [expression(`%r = call ${type} @llvm.${name}.${type}(${type} %a${flag})`, type, model, 1)];
    }),
    ...each(funnels, (name, model) => {
      const call = `call ${type} @llvm.${name}.${type}(${type} %a, ${type} %low, ${type} %b)`;
      return [expression(`%low = xor ${type} %a, -1\n%r = ${call}`, type, model)];
    }),
    ...widths
      .filter((wider) => wider > bits)
      .flatMap((wider) => [
        expression(`%r = zext ${type} %a to i${wider}`, `i${wider}`, (a) => a, 1),
        expression(`%r = sext ${type} %a to i${wider}`, `i${wider}`, signed, 1),
      ]),
  ];
}

describe('integer code', () => {
  for (const bits of widths) describeExpressions(`i${bits}`, expressionsAt(bits));
});
