import assert from 'node:assert/strict';
import { loadEngine } from '../../server/src/engine';
import { compareWithReference, seeded } from './harness';

const count = 128;
const specials = [0, -0, 1, -1, 0.5, 2, -2, 3, Infinity, -Infinity, NaN];

/** The special values, then numbers of either sign between two powers of two. */
function samples(seed, least, most) {
  const below = seeded(seed);
  const random = () =>
    (below(2) ? -1 : 1) * (1 + below(2 ** 23) / 2 ** 23) * 2 ** (least + below(most - least));
  return [
    ...specials.map((_, index) => specials[(index * seed) % specials.length]),
    ...Array.from({ length: count - specials.length }, random),
  ];
}

function elementwise(from, to, statement) {
  const [view, tile] = [
    (element) => `tensor_view<${count}x${element}, strides=[1]>`,
    (element) => `tile<${count}x${element}>`,
  ];
  const tiles = (
    name,
    element,
  ) => `%${name}_all = make_tensor_view %${name}, shape = [${count}], strides = [1] : ${view(element)}
    %${name}s = make_partition_view %${name}_all : partition_view<tile=(${count}), ${view(element)}>`;
  const load = (name) =>
    `%${name.toLowerCase()}, %${name}_done = load_view_tko weak %${name}s[%c0] : partition_view<tile=(${count}), ${view(from)}>, tile<i32> -> ${tile(from)}, token`;
  return `cuda_tile.module @m {
    entry @k(%X: tile<ptr<${from}>>, %Y: tile<ptr<${from}>>, %Z: tile<ptr<${to}>>) {
      %c0 = constant <i32: 0> : tile<i32>
      ${[tiles('X', from), tiles('Y', from), tiles('Z', to), load('X'), load('Y')].join('\n')}
      %z = ${statement} : ${tile(from)} ${from === to ? '' : `-> ${tile(to)}`}
      store_view_tko weak %z, %Zs[%c0] : ${tile(to)}, partition_view<tile=(${count}), ${view(to)}>, tile<i32> -> token
    }
  }`;
}

function inTileDialect(from, to, statement) {
  return `func.func @k(%X: memref<${count}x${from}>, %Z: memref<${count}x${to}>) {
    %c0 = arith.constant 0 : index
    %x = tile.load %X[%c0]
    %z = ${statement} : tensor<${count}x${from}> ${statement.startsWith('tile.') ? `-> tensor<${count}x${to}>` : ''}
    tile.store %Z[%c0], %z
    return
  }`;
}

describe('tile arithmetic', () => {
  before(loadEngine);

  // prettier-ignore
  const ranges = {
    exp: [-20, 6], exp2: [-20, 6], log: [-140, 120], log2: [-4, 4], rsqrt: [-60, 60], sqrt: [-60, 60], sin: [-10, 30], cos: [-10, 30], tan: [-10, 20],
    sinh: [-20, 6], cosh: [-20, 6], tanh: [-20, 6], erf: [-10, 4], pow: [-3, 4], atan2: [-10, 10], remf: [-5, 10], floor: [-3, 30],
  };
  for (const [element, epsilon] of [
    ['f32', 2 ** -23],
    ['f64', 2 ** -52],
  ] as const) {
    it(`gives each function of ${element} within a few units in the last place`, () => {
      for (const [name, [least, most]] of Object.entries(ranges)) {
        const operands = ['pow', 'atan2', 'remf'].includes(name) ? '%x, %y' : '%x';
        const text =
          name === 'erf'
            ? inTileDialect(element, element, 'math.erf %x')
            : elementwise(element, element, `${name} ${operands}`);
        const tolerance = epsilon * (name === 'pow' && element === 'f64' ? 64 : 8);
        const given = { X: samples(1, least, most), Y: samples(4, least, most), Z: count };
        assert.doesNotThrow(() => compareWithReference(text, { level: 0, tolerance, given }), name);
      }
    });
  }

  it('rounds as it is told', () => {
    const given = { X: samples(1, -8, 8), Y: samples(2, -8, 8), Z: count };
    for (const element of ['f32', 'f16', 'bf16']) {
      for (const statement of [
        'subf %x, %y rounding<positive_inf>',
        'mulf %x, %y rounding<zero>',
        'divf %x, %y rounding<negative_inf>',
        'maxf %x, %y propagate_nan',
        'minf %x, %y',
      ])
        assert.doesNotThrow(
          () => compareWithReference(elementwise(element, element, statement), { level: 0, given }),
          `${statement} on ${element}`,
        );
    }
  });

  it('takes each modifier to its instruction', () => {
    const given = { X: samples(1, -3, 3).map(Math.abs), Y: samples(2, -3, 3), Z: count };
    for (const [statement, instruction] of [
      ['divf %x, %y rounding<approx>', /div\.approx\.f32/],
      ['divf %x, %y rounding<full> flush_to_zero', /div\.full\.ftz/],
      ['sqrt %x rounding<approx>', /sqrt\.approx/],
      ['tanh %x rounding<approx>', /tanh\.approx/],
      ['exp %x rounding<approx>', /ex2\.approx/],
      ['fma %x, %y, %x flush_to_zero', /fma\.rn\.ftz/],
      ['maxf %x, %y flush_to_zero', /ftz/],
    ] as const) {
      const { document } = compareWithReference(elementwise('f32', 'f32', statement), {
        level: 0,
        tolerance: 1e-6,
        given,
      });
      assert.match(document.ptx().ptx, instruction);
    }
    const X = Array.from({ length: count }, (_, index) => (index - 64) * 1234567);
    for (const to of ['f32', 'f16', 'bf16'])
      compareWithReference(elementwise('i32', to, 'itof %x signed rounding<zero>'), {
        level: 0,
        given: { X, Z: count },
      });
    compareWithReference(inTileDialect('f32', 'e8m0', 'tile.cast %x'), {
      level: 0,
      given: { X: [2 ** -127, 0.7, 0.8, 1, 5, 3e38, NaN] },
    });
  });

  const small = ['fp8_e4m3', 'fp8_e5m2', 'fp6_e2m3', 'fp6_e3m2', 'fp4_e2m1'];
  // prettier-ignore
  const pairs = [
    ...small.flatMap((element) => [['f32', element], [element, 'f32']]), ['f64', 'fp8_e4m3'], ['f64', 'bf16'], ['bf16', 'f16'], ['e8m0', 'f32'],
    ['f32', 'tf32'], ['f32', 'i8'], ['f16', 'i64'], ['f32', 'i1'], ['i32', 'i8'], ['i64', 'f16'], ['i1', 'f32'], ['i16', 'fp6_e3m2'],
  ];
  for (const arch of ['sm_75', 'sm_90']) {
    it(`casts to the nearest, and saturates, on ${arch}`, () => {
      const ties = Array.from({ length: 48 }, (_, index) => ((16 + index) / 32) * 2 ** ((index % 12) - 8));
      for (const [from, to] of pairs) {
        const hasNan = ![from, to].some((element) => /fp[64]|^i/.test(element));
        const values = [...ties, ...samples(1, -18, 18)].filter((value) => hasNan || Number.isFinite(value));
        const X = from.startsWith('i')
          ? values.map(Math.trunc)
          : from === 'e8m0'
            ? [2 ** -127, 1, 2 ** 127, NaN]
            : values;
        assert.doesNotThrow(
          () =>
            compareWithReference(inTileDialect(from, to, 'tile.cast %x'), { arch, level: 0, given: { X } }),
          `${from} to ${to}`,
        );
      }
    });
  }
});
