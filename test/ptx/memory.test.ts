import { bitsOf, describeExpressions, pairsOf, type Expression } from './expressions';

const patterns = [0x0f1e2d3c4b5a69788796a5b4c3d2e1f0fedcba98765432100123456789abcdefn, -1n, 0x80n, 1n];
const singles = patterns.map((value) => [value]);
const unsigned = (type: string, value: bigint): bigint => BigInt.asUintN(bitsOf(type), value);

/** The slot holds 0xAA bytes, so that a store past the value's end shows. */
function slotAt(offset: number): string {
  return `%slot = alloca [64 x i8], align 16
    call void @llvm.memset.p0.i64(ptr align 16 %slot, i8 170, i64 64, i1 false)
    %at = getelementptr i8, ptr %slot, i32 ${offset}`;
}

function transfers(type: string): Expression[] {
  const bytes = Math.ceil(bitsOf(type) / 8);
  const withNext = `i${8 * bytes + 8}`;
  return [1, 2, 4, 16].flatMap((align): Expression[] => [
    {
      body: `${slotAt(align)}\n store ${type} %a, ptr %at, align ${align}\n %r = load ${withNext}, ptr %at, align 1`,
      operandTypes: [type],
      resultType: withNext,
      inputs: singles,
      expected: (a) => (0xaan << BigInt(8 * bytes)) | a,
    },
    {
      body: `${slotAt(align)}\n store i${bitsOf(type)} %a.bits, ptr %at, align 1\n %r = load ${type}, ptr %at, align ${align}`,
      operandTypes: [type],
      resultType: type,
      inputs: singles,
      expected: (a) => a,
    },
  ]);
}

// prettier-ignore
const types = [
  'i1', 'i12', 'i24', 'i56', 'i64', 'i72', 'i128', 'half', 'double', '<5 x i1>', '<6 x i4>', '<3 x i8>', '<16 x i8>',
  '<3 x half>', '<6 x half>', '<8 x i16>', '<3 x i24>', '<7 x float>', '<2 x i64>',
];

function lanes(type: string, element: string): Expression[] {
  const [size, count] = [BigInt(bitsOf(element)), bitsOf(type) / bitsOf(element)];
  const laneOf = (vector: bigint, index: bigint): bigint => unsigned(element, vector >> (size * index));
  const indices = Array.from({ length: count }, (_, index) => BigInt(index));
  const indexed = { operandTypes: [type, 'i8'], inputs: indices.map((index) => [patterns[0] ?? 0n, index]) };
  const reversal = indices.toReversed().map((index) => `i32 ${index}`);
  return [
    { ...indexed, body: `%r = extractelement ${type} %a, i8 %b`, resultType: element, expected: laneOf },
    {
      ...indexed,
      body: `%r = insertelement ${type} %a, ${element} 1, i8 %b`,
      resultType: type,
      expected: (a, b) => a ^ ((laneOf(a, b) ^ 1n) << (size * b)),
    },
    {
      ...indexed,
      body: `%turned = shufflevector ${type} %a, ${type} poison, <${count} x i32> <${reversal.join(', ')}>
        %r = sub ${type} %turned, %a`,
      resultType: type,
      expected: (a) =>
        indices.reduce((all, index) => {
          const difference = laneOf(a, BigInt(count - 1) - index) - laneOf(a, index);
          return all | (unsigned(element, difference) << (size * index));
        }, 0n),
    },
  ];
}

/** Gives the old value above the 128 bits of memory that hold the updated one at their end. */
function atomics(type: string): Expression[] {
  const bits = bitsOf(type);
  const signed = (value: bigint): bigint => BigInt.asIntN(bits, value);
  const models: Record<string, (old: bigint, value: bigint) => bigint> = {
    xchg: (_, value) => value,
    sub: (old, value) => old - value,
    nand: (old, value) => ~(old & value),
    min: (old, value) => (signed(old) < signed(value) ? old : value),
    umax: (old, value) => (old > value ? old : value),
    uinc_wrap: (old, value) => (old >= value ? 0n : old + 1n),
    udec_wrap: (old, value) => (old === 0n || old > value ? value : old - 1n),
    usub_sat: (old, value) => (old > value ? old - value : 0n),
  };
  const updating = (update: string, model: (old: bigint, value: bigint) => bigint): Expression => ({
    body: `%cell = getelementptr i256, ptr %out, i32 %thread
      %at = getelementptr i8, ptr %cell, i32 ${16 - bits / 8}
      store i128 -1, ptr %cell
      store ${type} %a, ptr %at
      ${update}
      %new = load i128, ptr %cell
      %low = zext i128 %new to i192
      %wide = zext ${type} %old to i192
      %high = shl i192 %wide, 128
      %r = or i192 %high, %low`,
    operandTypes: [type, type],
    resultType: 'i192',
    inputs: pairsOf([0n, 5n, 6n, -2n]),
    expected: (a, b) => (a << 128n) | (((unsigned(type, model(a, b)) + 1n) << BigInt(128 - bits)) - 1n),
  });
  return [
    ...Object.entries(models).map(([name, model]) =>
      updating(`%old = atomicrmw ${name} ptr %at, ${type} %b monotonic`, model),
    ),
    updating(
      `%pair = cmpxchg ptr %at, ${type} %b, ${type} 9 acq_rel acquire\n %old = extractvalue { ${type}, i1 } %pair, 0`,
      (old, value) => (old === value ? 9n : old),
    ),
  ];
}

/** Moves bytes inside a buffer that holds `%a`. */
function ranges(): Expression[] {
  const moving = (
    call: string,
    expected: Expression['expected'],
    lengths: readonly bigint[],
  ): Expression => ({
    body: `${slotAt(3)}\n store i248 %a, ptr %slot, align 16\n call void ${call}\n %r = load i248, ptr %slot, align 16`,
    operandTypes: ['i248', 'i32'],
    resultType: 'i248',
    inputs: lengths.map((length) => [patterns[0] ?? 0n, length]),
    expected,
  });
  const replace = (a: bigint, start: bigint, length: bigint, bytes: bigint): bigint =>
    a ^ (BigInt.asUintN(Number(8n * length), (a >> (8n * start)) ^ bytes) << (8n * start));
  return [
    { length: '%b', lengths: [0n, 1n, 20n] },
    { length: '7', lengths: [7n] },
    { length: '23', lengths: [23n] },
  ].flatMap(({ length, lengths }) => [
    moving(
      `@llvm.memmove.p0.p0.i32(ptr %at, ptr %slot, i32 ${length}, i1 false)`,
      (a, b) => replace(a, 3n, b, a),
      lengths,
    ),
    moving(
      `@llvm.memmove.p0.p0.i32(ptr %slot, ptr %at, i32 ${length}, i1 false)`,
      (a, b) => replace(a, 0n, b, a >> 24n),
      lengths,
    ),
    moving(
      `@llvm.memset.p0.i32(ptr align 8 %slot, i8 -1, i32 ${length}, i1 false)`,
      (a, b) => replace(a, 0n, b, -1n),
      lengths,
    ),
  ]);
}

describe('memory and vector code', () => {
  describeExpressions('loads and stores at each alignment', types.flatMap(transfers));
  describeExpressions('lanes', [
    ...lanes('<5 x i1>', 'i1'),
    ...lanes('<8 x i8>', 'i8'),
    ...lanes('<4 x i16>', 'i16'),
    ...lanes('<3 x i16>', 'i16'),
    ...lanes('<2 x i96>', 'i96'),
  ]);
  describeExpressions('ranges', ranges());
  for (const arch of ['sm_60', 'sm_80']) {
    describeExpressions(`atomics on ${arch}`, ['i8', 'i16', 'i32', 'i64'].flatMap(atomics), arch);
  }
});
