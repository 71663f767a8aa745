// Whole kernels on each target, against the reference interpreter and before the vendors' tools.
import assert from 'node:assert/strict';
import path from 'node:path';
import { loadEngine } from '../../server/src/engine';
import { gemm, randomKernel, type Gemm } from '../tile/generators';
import { compareWithReference } from '../tile/harness';
import { needsTool } from '../tools';
import { execute } from './executor';
import {
  compileBytecode,
  compileForAmd,
  emitted,
  kernelsIn,
  throughCudaTile,
  validateForIntel,
} from './judges';

const own = kernelsIn(path.join(__dirname, 'kernels'));
const nvidias = kernelsIn(path.join(__dirname, '../tile/kernels')).filter(({ text }) =>
  text.includes('cuda_tile.module'),
);
const needs13_3 = (text) => emitted(text, { target: 'cuda-tile', bytecode: true })[9] === 3;

describe('a tile kernel on every target', () => {
  before(loadEngine);

  for (const { name, text, trials } of [...own, ...nvidias]) {
    it(`${name} gives what the reference gives`, () => {
      for (const trial of own.some((each) => each.name === name) ? trials : trials.slice(0, 1)) {
        compareWithReference(text, { ...trial, arch: 'sm_120a', level: 0, run: throughCudaTile });
        for (const arch of ['gfx950', 'pvc']) compareWithReference(text, { ...trial, arch, run: execute });
      }
    });

    it(`${name} passes the vendors' tools`, function () {
      const llc = needsTool(this, 'llc-22');
      assert.match(compileForAmd(llc, text, 'gfx950'), /s_endpgm/);
      validateForIntel(llc, needsTool(this, 'spirv-val'), text);
      if (!needs13_3(text)) compileBytecode(needsTool(this, 'tileiras'), text);
    });
  }

  it('gives what the reference gives when it is made at random', () => {
    for (let seed = 0; seed < 12; seed++) {
      const { text, given } = randomKernel(seed);
      const [arch, run] = [
        ['sm_120', throughCudaTile],
        ['gfx942', execute],
        ['pvc', execute],
      ][seed % 3];
      assert.doesNotThrow(
        () => compareWithReference(text, { given, seed, arch, level: 0, run }),
        `seed ${seed}`,
      );
    }
  });
});

describe('CUDA Tile IR', () => {
  before(loadEngine);

  // prettier-ignore
  const multiplies: [expected: RegExp, isLater: boolean, gemm: Gemm][] = [
    [/load_ptr_tko[^]*mmai .* signed signed/, false, { input: 'i8', sum: 'i32', tile: [16, 16, 32], whole: [19, 21, 40], isDynamic: true }],
    [/iter_values[^]*ftof[^]*mmaf .*xf16>/, false, { input: 'fp8_e4m3', right: 'fp8_e5m2', tile: [16, 16, 32], route: 'copy' }],
    [/load_view_tko[^]*mmaf .*xf8E4M3FN>/, false, { input: 'fp4_e2m1', tile: [16, 16, 32] }],
    [/13\.3[^]* if [^]*mmaf_scaled/, true, { input: 'fp4_e2m1', scale: 'fp8_e4m3', tile: [16, 16, 64], whole: [18, 16, 128], isDynamic: true }],
  ];
  for (const [expected, isLater, spec] of multiplies) {
    it(`multiplies ${JSON.stringify(spec)}`, function () {
      const { text, ...trial } = gemm(spec);
      assert.match(emitted(text, { target: 'cuda-tile' }), expected);
      assert.equal(needs13_3(text), isLater);
      compareWithReference(text, { ...trial, arch: 'sm_120a', level: 0, run: throughCudaTile });
      if (!isLater) compileBytecode(needsTool(this, 'tileiras'), text);
    });
  }

  it('orders a store after all earlier loads, and a load after the last store alone', () => {
    const text = emitted(
      `func.func @k(%X: memref<8xf32>, %Y: memref<8xf32>) {
        %c0 = arith.constant 0 : index
        %x = tile.load %X[%c0]
        %y = tile.load %Y[%c0]
        tile.store %X[%c0], %y
        %z = tile.load %X[%c0]
      }`,
      { target: 'cuda-tile' },
    );
    const tokens = [...text.matchAll(/(%\d+) = (\w+_tko .* token=(%\d+)|join_tokens (.*) :)/g)];
    const [x, y, joined, store, z] = tokens.map(([, result, , one, many]) => ({
      result,
      after: one ?? many,
    }));
    assert.equal(y.after, x.after);
    assert.equal(joined.after, `${x.result}, ${y.result}`);
    assert.deepEqual([store.after, z.after], [joined.result, store.result]);
  });
});
