import assert from 'node:assert/strict';
import {
  decodeFloat,
  encodeFloat,
  numberFormats,
  type NumberFormat,
} from '../../server/src/base/number-formats';
import { assertComputes, assertFaults, output, range } from './harness';

type Entry = (row: number, column: number) => number;
/** As the ISA gives it: from `laneid / 4`, `laneid % 4` and an element's index to its row and column. */
type Layout = (g: number, t: number, i: number) => readonly [number, number];

// prettier-ignore
const widths: Record<string, number> = { f64: 64, f32: 32, s32: 32, tf32: 32, f16: 16, bf16: 16, s8: 8, u8: 8, e4m3: 8, e5m2: 8, e2m1: 8, s4: 4, u4: 4, b1: 1 };
const widthOf = (type: string): number => widths[type] ?? 0;
const formatOf = (type: string): NumberFormat | undefined =>
  (numberFormats as Record<string, NumberFormat>)[type === 'tf32' ? 'f32' : type];

function pack(type: string, values: readonly number[]): number[] {
  if (type === 'f64') return [...new Uint32Array(Float64Array.from(values).buffer)];
  const [bits, format] = [widthOf(type), formatOf(type)];
  const words = new Uint32Array((values.length * bits) / 32);
  values.forEach((value, index) => {
    const code = format ? encodeFloat(value, format) << (type === 'e2m1' ? 2 : 0) : value;
    words[(index * bits) >> 5] |= (code & (-1 >>> (32 - bits))) << (index * bits);
  });
  return [...words];
}

function unpack(type: string, values: readonly (number | string)[]): number[] {
  const { buffer } = Uint32Array.from(values, Number);
  if (type === 'f16') return [...new Uint16Array(buffer)].map((bits) => decodeFloat(bits, numberFormats.f16));
  return [...new (type === 'f64' ? Float64Array : type === 'f32' ? Float32Array : Int32Array)(buffer)];
}

/** Small whole numbers with no pattern that a wrong layout could keep. */
function entries(type: string, salt: number): Entry {
  const [count, least] = type === 'b1' ? [2, 0] : [5, type.startsWith('u') ? 0 : -2];
  return (row, column) => ((Math.imul(row * 257 + column + salt, 0x9e3779b1) >>> 13) % count) + least;
}

function problem(shape: string, type: string, sumType: string) {
  const [m = 0, n = 0, k = 0] = shape.split(/\D/).slice(1).map(Number);
  const [a, b, c] = [entries(type, 1), entries(type, 2), entries(sumType, 3)];
  const d: Entry = (row, column) =>
    range(k, (inner) => a(row, inner) * b(inner, column)).reduce((sum, term) => sum + term, c(row, column)) +
    0;
  const registers = (first: number, count: number): string =>
    `{${range(count, (index) => `%${type === 'f64' ? 'd' : 'r'}${first + index}`)}}`;
  return { m, n, k, a, b, c, d, registers };
}

const accumulator: Layout = (g, t, i) => [g + (i < 2 ? 0 : 8), 2 * t + (i & 1)];
const wordLayouts: readonly [Layout, Layout] = [
  (g, t, i) => [g + 8 * (i & 1), t + 4 * (i >> 1)],
  (g, t, i) => [t + 4 * i, g],
];
const layouts: Record<number, readonly [Layout, Layout]> = {
  64: wordLayouts,
  32: wordLayouts,
  16: [
    (g, t, i) => [g + (i & 2 ? 8 : 0), 2 * t + (i & 1) + (i < 4 ? 0 : 8)],
    (g, t, i) => [2 * t + (i & 1) + (i < 2 ? 0 : 8), g],
  ],
  8: [
    (g, t, i) => [g + (i & 4 ? 8 : 0), 4 * t + (i & 3) + (i < 8 ? 0 : 16)],
    (g, t, i) => [4 * t + (i & 3) + (i < 4 ? 0 : 16), g],
  ],
  4: [
    (g, t, i) => [g + (i & 8 ? 8 : 0), 8 * t + (i & 7) + (i < 16 ? 0 : 32)],
    (g, t, i) => [8 * t + (i & 7) + (i < 8 ? 0 : 32), g],
  ],
  1: [
    (g, t, i) => [g + (i & 32 ? 8 : 0), 32 * t + (i & 31) + (i < 64 ? 0 : 128)],
    (g, t, i) => [32 * t + (i & 31) + (i < 32 ? 0 : 128), g],
  ],
};

/** Gives each lane its elements of A, B and C, and gives back those of D. */
function multiplyFragments(
  instruction: string,
  types: readonly string[],
  fragmentsOf: (lane: number) => number[][],
): number[] {
  const wordsOf = (lane: number): number[][] =>
    fragmentsOf(lane).map((values, index) => pack(types[index] ?? '', values));
  const [bytes, letter] = types[0] === 'f64' ? [8, 'd'] : [4, 'r'];
  let next = 1;
  const [a = [], b = [], c = []] = wordsOf(0).map((words) =>
    range((4 * words.length) / bytes, () => `%${letter}${next++}`),
  );
  const all = [...a, ...b, ...c];
  const body = `mad.wide.u32 %d30, %t, ${bytes * all.length}, %in; mad.wide.u32 %d31, %t, ${bytes * c.length}, %out;
    ${all.map((register, index) => `ld.global.b${8 * bytes} ${register}, [%d30+${bytes * index}];`).join(' ')}
    ${instruction} {${c}}, {${a}}, {${b}}, {${c}};
    ${c.map((register, index) => `st.global.b${8 * bytes} [%d31+${bytes * index}], ${register};`).join(' ')}`;
  const setting = {
    in: { type: 'u32', data: range(32, wordsOf).flat(2) },
    out: { type: 'u32', length: 8 * bytes * c.length },
  };
  return unpack(types[2] ?? '', output(body, setting));
}

describe('simulated tensor cores', () => {
  const forms = [
    ['f16', 'f32 f16', 'm16n8k8 m16n8k16'],
    ['bf16', 'f32', 'm16n8k8 m16n8k16'],
    ['tf32', 'f32', 'm16n8k4 m16n8k8'],
    ['f64', 'f64', 'm8n8k4 m16n8k4 m16n8k8 m16n8k16'],
    ['e4m3 e5m2', 'f32', 'm16n8k16 m16n8k32'],
    ['e2m1', 'f32', 'm16n8k32'],
    ['s8 u8', 's32', 'm8n8k16 m16n8k16 m16n8k32'],
    ['s4 u4', 's32', 'm8n8k32 m16n8k32 m16n8k64'],
    ['b1', 's32', 'm8n8k128 m16n8k128 m16n8k256'],
  ];
  const expand = (rows: string[][]): [string, string, string][] =>
    rows.flatMap((row) => {
      const [types = [], sums = [], shapes = []] = row.map((words) => words.split(' '));
      return types.flatMap((type) =>
        sums.flatMap((sum) => shapes.map((shape): [string, string, string] => [type, sum, shape])),
      );
    });

  for (const [type, sum, shape] of expand(forms)) {
    const instruction = `mma.sync.aligned.${shape}.row.col${type === 'e2m1' ? '.kind::f8f6f4' : ''}.${sum}.${type}.${type}.${sum}${type === 'b1' ? '.and.popc' : ''}`;
    it(instruction, () => {
      const { m, n, k, a, b, c, d } = problem(shape, type, sum);
      const [aLayout, bLayout] = layouts[widthOf(type)] ?? wordLayouts;
      const share = (lane: number, size: number, layout: Layout, entry: Entry): number[] =>
        range(size / 32, (i) => entry(...layout(lane >> 2, lane & 3, i)));
      const results = multiplyFragments(instruction, [type, type, sum], (lane) => [
        share(lane, m * k, aLayout, a),
        share(lane, k * n, bLayout, b),
        share(lane, m * n, accumulator, c),
      ]);
      assert.deepEqual(results, range(32, (lane) => share(lane, m * n, accumulator, d)).flat());
    });
  }

  it('computes the four products of mma.m8n8k4 on f16', () => {
    const { a, b, c } = problem('m8n8k4', 'f16', 'f32');
    const line = (lane: number): number => (lane & 3) + (lane < 16 ? 0 : 4);
    const scale = (lane: number): number => 1 + ((lane >> 2) & 3);
    const placeOf = (lane: number, i: number): [number, number] => [
      (lane & 1) + (i & 2) + (lane < 16 ? 0 : 4),
      (i & 4) + (lane & 2) + (i & 1),
    ];
    const results = multiplyFragments(
      'mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32',
      ['f16', 'f16', 'f32'],
      (lane) => [
        range(4, (i) => scale(lane) * a(line(lane), i)),
        range(4, (i) => b(i, line(lane))),
        range(8, (i) => c(...placeOf(lane, i))),
      ],
    );
    const expected = (lane: number, [row, column]: [number, number]): number =>
      range(4, (i) => scale(lane) * a(row, i) * b(i, column)).reduce(
        (total, term) => total + term,
        c(row, column),
      );
    assert.deepEqual(results, range(32, (lane) => range(8, (i) => expected(lane, placeOf(lane, i)))).flat());
  });

  const tiles = 'm16n16k16 m32n8k16 m8n32k16';
  const wmmaForms = [
    ['f16', 'f32 f16', tiles],
    ['bf16', 'f32', tiles],
    ['s8 u8', 's32', tiles],
    ['tf32', 'f32', 'm16n16k8'],
    ['f64', 'f64', 'm8n8k4'],
    ['s4', 's32', 'm8n8k32'],
    ['b1', 's32', 'm8n8k128'],
  ];
  for (const [type, sum, shape] of expand(wmmaForms)) {
    it(`wmma ${shape} from ${type} to ${sum}`, () => {
      const { m, n, k, a, b, c, d, registers } = problem(shape, type, sum);
      const stride = type === 'b1' ? 256 : 64;
      const stored = (element: string, entry: Entry, layout: string): number[] =>
        pack(
          element,
          range(32 * stride, (index) =>
            layout === 'row'
              ? entry(Math.floor(index / stride), index % stride)
              : entry(index % stride, Math.floor(index / stride)),
          ),
        );
      const count = (size: number, element: string): number => (size * Math.min(widthOf(element), 32)) / 1024;
      const [left, right] = [m * k, k * n].map((size, index) =>
        registers(1 + 8 * index, type === 'f16' ? 8 : count(size, type)),
      );
      const sums = registers(17, count(m * n, sum));
      for (const [first, second] of widthOf(type) < 8
        ? [['row', 'col']]
        : [
            ['row', 'col'],
            ['col', 'row'],
          ]) {
        const parts = [stored(type, a, first), stored(type, b, second), stored(sum, c, second)];
        const types = type === 'f16' ? `${sum}.${sum}` : `${sum}.${type}.${type}.${sum}`;
        const body = `wmma.load.a.sync.aligned.${first}.${shape}.global.${type} ${left}, [%in], ${stride};
          wmma.load.b.sync.aligned.${second}.${shape}.${type} ${right}, [%in+${4 * parts[0].length}], ${stride};
          wmma.load.c.sync.aligned.${second}.${shape}.${sum} ${sums}, [%in+${8 * parts[0].length}], ${stride};
          wmma.mma${type === 'b1' ? '.and.popc' : ''}.sync.aligned.${first}.${second}.${shape}.${types} ${sums}, ${left}, ${right}, ${sums};
          wmma.store.d.sync.aligned.row.${shape}.${sum} [%out], ${sums};`;
        const setting = {
          in: { type: 'u32', data: parts.flat() },
          out: { type: 'u32', length: (m * n * widthOf(sum)) / 32 },
        };
        assert.deepEqual(
          unpack(sum, output(body, setting)),
          range(m * n, (index) => d(Math.floor(index / n), index % n)),
        );
      }
    });
  }

  it('moves 8×8 matrices between shared memory and registers', () => {
    const fill = `mad.lo.u32 %r1, %t, 0x20002, 0x10000; st.shared.u32 [%slot], %r1; bar.sync 0;
      mov.u32 %r2, tile; mad.lo.u32 %r2, %t, 16, %r2;`;
    const transposed = range(32, (lane) => (16 * (lane & 3) + (lane >> 2)) * 0x10001 + 0x80000);
    const cases = [
      'ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%r1}, [%r2];',
      'ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r3}, [%r2]; movmatrix.sync.aligned.m8n8.trans.b16 %r1, %r3;',
      'stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%r2], {%r1}; ld.shared.u32 %r1, [%slot];',
    ];
    for (const body of cases) assertComputes(`${fill} ${body} st.global.u32 [%own], %r1;`, {}, transposed);
  });

  it('finds a wrong stride or pointer, and a warp that is not whole', () => {
    const load = 'wmma.load.c.sync.aligned.row.m16n16k16.f16 {%r1, %r2, %r3, %r4},';
    assertFaults(`${load} [%in], 20; // error wmma-ldm: 40 bytes are not a multiple of 16`);
    assertFaults(`${load} [%in], 8; // error wmma-ldm: less than the tile's 16`);
    assertFaults(`${load} [%in+8], 16; // error wmma-alignment: byte 8 of args[1]`);
    assertFaults(`${load} [%own], 16; // error wmma-alignment: different pointers`);
    assertFaults(`${load} [%in], 64; // error out-of-bounds: of args[1]`);
    assertFaults(`${load} [%in], 16; // error divergent-warp-op: only 0x0000ffff`, { threads: 16 });
    assertFaults(
      `setp.eq.u32 %p0, %t, 0; @%p0 bra skip;\n${load} [%in], 16; // error divergent-warp-op: for lanes 0x00000001\nskip: bar.sync 0;`,
    );
  });
});
