import assert from 'node:assert/strict';
import fc from 'fast-check';
import { evaluate, output } from './harness';

type Reference = (a: bigint, b: bigint, c: bigint, bits: bigint) => bigint;

const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const digits = (value: bigint, bits: bigint): string =>
  BigInt.asUintN(Number(bits), value).toString(2).padStart(Number(bits), '0');

/** Operands are `t` for the instruction's type, `w` for twice its width, and `n` for a 32-bit count. */
const instructions: readonly (readonly [name: string, types: string, operands: string, Reference])[] = [
  ['add', 'us', 'ttt', (a, b) => a + b],
  ['sub', 'us', 'ttt', (a, b) => a - b],
  ['mul.lo', 'us', 'ttt', (a, b) => a * b],
  ['mul.hi', 'us', 'ttt', (a, b, _, bits) => (a * b) >> bits],
  ['mul.wide', 'us', 'wtt', (a, b) => a * b],
  ['mad.lo', 'us', 'tttt', (a, b, c) => a * b + c],
  ['mad.hi', 'us', 'tttt', (a, b, c, bits) => ((a * b) >> bits) + c],
  ['mad.wide', 'us', 'wttw', (a, b, c) => a * b + c],
  ['div', 'us', 'ttt', (a, b) => (b === 0n ? -1n : a / b)],
  ['rem', 'us', 'ttt', (a, b) => (b === 0n ? -1n : a % b)],
  ['min', 'us', 'ttt', (a, b) => (a < b ? a : b)],
  ['max', 'us', 'ttt', (a, b) => (a > b ? a : b)],
  ['sad', 'us', 'tttt', (a, b, c) => magnitude(a - b) + c],
  ['abs', 's', 'tt', magnitude],
  ['neg', 's', 'tt', (a) => -a],
  ['and', 'b', 'ttt', (a, b) => a & b],
  ['or', 'b', 'ttt', (a, b) => a | b],
  ['xor', 'b', 'ttt', (a, b) => a ^ b],
  ['not', 'b', 'tt', (a) => ~a],
  ['cnot', 'b', 'tt', (a) => BigInt(a === 0n)],
  ['shl', 'b', 'ttn', (a, b) => a << b],
  ['shr', 'us', 'ttn', (a, b) => a >> b],
  ['set.lt.u32', 'us', 'ntt', (a, b) => -BigInt(a < b)],
  ['set.ge.u32', 'us', 'ntt', (a, b) => -BigInt(a >= b)],
  ['set.ne.u32', 'b', 'ntt', (a, b) => -BigInt(a !== b)],
];

const from32Bits: typeof instructions = [
  ['popc', 'b', 'nt', (a, _, __, bits) => BigInt(digits(a, bits).replaceAll('0', '').length)],
  ['clz', 'b', 'nt', (a, _, __, bits) => BigInt(`${digits(a, bits)}1`.indexOf('1'))],
  ['brev', 'b', 'tt', (a, _, __, bits) => BigInt(`0b${[...digits(a, bits)].reverse().join('')}`)],
  [
    'bfind',
    'us',
    'nt',
    (a, _, __, bits) => bits - 1n - BigInt(`${digits(a < 0n ? ~a : a, bits)}1`.indexOf('1')),
  ],
  ['bfe', 'u', 'ttnn', (a, start, length) => (a >> start) & ((1n << length) - 1n)],
  ['bfe', 's', 'ttnn', (a, start, length) => BigInt.asIntN(Number(length), a >> start)],
];

const edges = [0n, 1n, -1n, 2n].flatMap((near) =>
  [0n, 15n, 16n, 31n, 32n, 63n].map((bit) => (1n << bit) + near - 1n),
);
const word = fc.oneof(fc.constantFrom(...edges, -1n), fc.bigInt(-(2n ** 63n), 2n ** 64n), fc.bigInt(-9n, 9n));

function assertAgrees(name: string, type: string, operands: string, reference: Reference): void {
  const bits = Number(type.slice(1));
  const widths = [...operands].map((kind) => (kind === 'n' ? 32 : kind === 'w' ? 2 * bits : bits));
  const wrap = type.startsWith('s') ? BigInt.asIntN : BigInt.asUintN;
  const row = fc.tuple(
    ...[...operands.slice(1)].map((kind, index) =>
      kind === 'n' ? fc.bigInt(0n, 70n) : word.map((value) => wrap(widths[index + 1] ?? 0, value)),
    ),
  );
  const rows = fc.sample(row, { numRuns: 200, seed: 1 });
  const results = evaluate(`${name}.${type}`, widths, rows);
  rows.forEach(([a = 0n, b = 0n, c = 0n], index) => {
    const expected = BigInt.asUintN(widths[0] ?? 0, reference(a, b, c, BigInt(bits)));
    assert.equal(results[index], expected, `${name}.${type} ${a}, ${b}, ${c}`);
  });
}

describe('simulated integers', () => {
  for (const entry of [...instructions, ...from32Bits]) {
    const [name, letters, operands, reference] = entry;
    const widths = [16, 32, 64].filter(
      (bits) => (bits > 16 || instructions.includes(entry)) && (bits < 64 || !operands.includes('w')),
    );
    it(`${name} agrees with exact arithmetic`, () => {
      for (const letter of letters)
        for (const bits of widths) assertAgrees(name, `${letter}${bits}`, operands, reference);
    });
  }

  it('converts between all widths and signs, with and without saturation', () => {
    const types = ['u', 's'].flatMap((letter) =>
      [8, 16, 32, 64].map((bits) => ({
        name: `${letter}${bits}`,
        bits,
        wrap: letter === 's' ? BigInt.asIntN : BigInt.asUintN,
      })),
    );
    const values = fc.sample(word, { numRuns: 100, seed: 2 });
    for (const to of types) {
      const least = to.wrap(to.bits, 1n << BigInt(to.bits - 1)) < 0n ? -(1n << BigInt(to.bits - 1)) : 0n;
      const most = to.wrap(to.bits, least - 1n);
      for (const from of types) {
        const given = values.map((value) => from.wrap(from.bits, value));
        const results = (modifier: string): bigint[] =>
          evaluate(
            `cvt${modifier}.${to.name}.${from.name}`,
            [64, 64],
            values.map((value) => [value]),
          ).map((bits) => to.wrap(64, bits));
        assert.deepEqual(
          results(''),
          given.map((value) => to.wrap(to.bits, value)),
          `${to.name} from ${from.name}`,
        );
        if (given.every((value) => value >= least && value <= most)) continue;
        assert.deepEqual(
          results('.sat'),
          given.map((value) => (value < least ? least : value > most ? most : value)),
        );
      }
    }
  });

  const samples: readonly (readonly [instruction: string, result: number, ...operands: number[]])[] = [
    ['add.sat.s32', 0x7fffffff, 0x7ffffff0, 100],
    ['sub.sat.s32', -0x80000000, -0x7ffffff0, 100],
    ['add.s16x2', 0x0003ffff, 0x0001fffe, 0x00020001],
    ['max.relu.s16x2', 0x00000005, 0xfffe0005, 0xffff0001],
    ['mul24.lo.s32', -6, 0x7ffffffe, 3],
    ['mad24.hi.u32', 0x101, 0x1000, 0x1000, 1],
    ['dp4a.s32.u32', 10 - 255 + 6, 0x000002ff, 0x000003ff, 10],
    ['dp2a.hi.u32.s32', 3 * -1 + 2 * 4, 0x00020003, 0x04ff0000, 0],
    ['prmt.b32', 0xff771100, 0xb3221100, 0x77665544, 0xb710],
    ['prmt.b32.b4e', 0x77001122, 0x33221100, 0x77665544, 2],
    ['shf.l.wrap.b32', 0x234567ab, 0xabcdef00, 0x01234567, 40],
    ['shf.r.clamp.b32', 0x01234567, 0xabcdef00, 0x01234567, 40],
    ['bfi.b32', 0xa3456789, 0xfa, 0x23456789, 28, 8],
    ['bfind.shiftamt.u32', 23, 0x100],
    ['bmsk.clamp.b32', 0xfffffff0, 4, 40],
    ['szext.wrap.s32', -2, 0x7e, 35],
    ['fns.b32', 5, 0b10101010, 2, 2],
    ['fns.b32', -1, 0b10101010, 2, -2],
    ['slct.u32.s32', 2, 1, 2, -1],
    ['cvt.pack.sat.u8.s32.b32', 0x1234ff00, 300, -5, 0x1234],
    ['vabsdiff4.u32.u32.u32.add', 100 + 3 + 255, 0x0100ff05, 0x04000005, 100],
    ['vadd2.s32.s32.s32.sat', 0x7fff8000, 0x7000ffff, 0x70008000, 0],
    ['vmin.s32.s32.s32.add', 7, -3, 4, 10],
  ];
  for (const [instruction, result, ...operands] of samples) {
    it(`${instruction} ${operands.join(', ')}`, () => {
      const widths = [result, ...operands].map(() => 32);
      assert.deepEqual(evaluate(instruction, widths, [operands.map(BigInt)]), [BigInt(result >>> 0)]);
    });
  }

  it('carries through 128-bit sums, differences and products', () => {
    const body = `ld.global.v2.u64 {%d1, %d2}, [%in]; ld.global.v2.u64 {%d3, %d4}, [%in+16];
      add.cc.u64 %d5, %d1, %d3; addc.u64 %d6, %d2, %d4; st.global.v2.u64 [%out], {%d5, %d6};
      sub.cc.u64 %d5, %d1, %d3; subc.u64 %d6, %d2, %d4; st.global.v2.u64 [%out+16], {%d5, %d6};
      mad.lo.cc.u64 %d5, %d1, %d3, %d2; madc.hi.u64 %d6, %d1, %d3, 0; st.global.v2.u64 [%out+32], {%d5, %d6};`;
    const limb = word.map((value) => BigInt.asUintN(64, value));
    const property = fc.property(limb, limb, limb, limb, (a, b, c, d) => {
      const [left, right] = [a + (b << 64n), c + (d << 64n)];
      const limbs = [left + right, left - right, a * c + b].flatMap((value) => [value, value >> 64n]);
      const setting = {
        threads: 1,
        out: { type: 'u64', length: 6 },
        in: { type: 'u64', data: [a, b, c, d].map(String) },
      };
      assert.deepEqual(
        output(body, setting),
        limbs.map((value) => String(BigInt.asUintN(64, value))),
      );
    });
    fc.assert(property, { numRuns: 60, seed: 3 });
  });

  it('sets the carry flag when a subtraction does not borrow, as nvcc expects', () => {
    const body = 'sub.cc.u32 %r1, %t, 1; addc.u32 %r2, 0, 0; st.global.u32 [%own], %r2;';
    assert.deepEqual(output(body).slice(0, 3), [0, 1, 1]);
  });
});
