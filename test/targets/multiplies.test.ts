// Each matrix instruction of AMD and Intel is executed by the vendors' lane layouts, and compiled by llc.
import assert from 'node:assert/strict';
import { loadEngine } from '../../server/src/engine';
import { gemm, type Gemm } from '../tile/generators';
import { compareWithReference } from '../tile/harness';
import { needsTool } from '../tools';
import { execute, targetFor } from './executor';
import { compileForAmd, emitted, validateForIntel } from './judges';

const bytes = { input: 'i8', sum: 'i32' };
const mixed = { input: 'fp8_e4m3', right: 'fp8_e5m2' };
// prettier-ignore
const cases: [arch: string, instruction: string, gemm: Gemm][] = [
  ['gfx90a', 'f32.16x16x16f16', { tile: [32, 16, 16], whole: [19, 21, 24], isDynamic: true }],
  ['gfx90a', 'f32.16x16x16bf16.1k', { input: 'bf16', tile: [16, 16, 16], route: 'transposed' }],
  ['gfx90a', 'i32.16x16x16i8', { ...bytes, tile: [16, 16, 16] }],
  ['gfx90a', 'f32.16x16x4f32', { input: 'tf32', tile: [8, 4, 2] }],
  ['gfx90a', 'f64.16x16x4f64', { input: 'f64', sum: 'f64', tile: [16, 16, 8] }],
  ['gfx942', 'f32.16x16x16f16', { sum: 'f16', tile: [32, 32, 16], route: 'copy', schedule: 'warp = [16, 32]', family: 'mfma' }],
  ['gfx942', 'f32.16x16x8.xf32', { input: 'tf32', tile: [16, 16, 8] }],
  ['gfx942', 'i32.16x16x32.i8', { ...bytes, tile: [16, 16, 32], route: 'read' }],
  ['gfx942', 'f32.16x16x32.bf8.fp8', { ...mixed, tile: [16, 16, 32] }],
  ['gfx950', 'f32.16x16x32.bf8.fp8', { ...mixed, tile: [16, 16, 16] }],
  ['gfx950', 'f32.16x16x32.f16', { tile: [16, 16, 32] }],
  ['gfx950', 'f32.16x16x32.bf16', { input: 'bf16', tile: [16, 16, 32] }],
  ['gfx950', 'i32.16x16x64.i8', { ...bytes, tile: [16, 16, 64] }],
  ['gfx950', 'f8f6f4.v8i32', { ...mixed, scale: 'e8m0', tile: [16, 16, 128], whole: [16, 16, 128] }],
  ['gfx950', 'f8f6f4.v6i32', { input: 'fp6_e2m3', right: 'fp6_e3m2', tile: [16, 8, 64], whole: [16, 8, 64] }],
  ['gfx950', 'f8f6f4.v4i32', { input: 'fp4_e2m1', scale: 'e8m0', tile: [16, 16, 64] }],
  ['pvc', 'i32 3072)', { tile: [16, 32, 16], whole: [19, 21, 24], isDynamic: true }],
  ['pvc', 'i32 3072)', { sum: 'f16', tile: [4, 8, 8], route: 'copy', family: 'dpas' }],
  ['pvc', 'i32 12288)', { input: 'bf16', tile: [16, 16, 32], route: 'transposed', schedule: 'warp = [8, 16]' }],
  ['pvc', 'i32 51)', { ...bytes, tile: [16, 16, 32] }],
  ['pvc', 'i32 768)', { input: 'tf32', tile: [16, 16, 16] }],
  ['pvc', 'llvm.fma.f64', { input: 'f64', sum: 'f64', tile: [8, 8, 4] }],
];

describe("AMD's and Intel's multiplies", () => {
  before(loadEngine);

  for (const [arch, instruction, spec] of cases) {
    it(`${JSON.stringify(spec)} on ${arch}`, function () {
      const { text, ...trial } = gemm(spec);
      assert.ok(emitted(text, { target: targetFor(arch), arch }).includes(instruction));
      compareWithReference(text, { ...trial, arch, run: execute });
      const llc = needsTool(this, 'llc-22');
      if (arch === 'pvc') validateForIntel(llc, needsTool(this, 'spirv-val'), text);
      else assert.match(compileForAmd(llc, text, arch), /v_mfma/);
    });
  }

  it("keeps the meaning of fp8's extremes on gfx942, whose fp8 has another bias", () => {
    for (const [input, largest, least] of [
      ['fp8_e4m3', 448, 2 ** -9],
      ['fp8_e5m2', 57344, 2 ** -16],
    ]) {
      const { text, ...trial } = gemm({ input, tile: [16, 16, 1], whole: [16, 16, 1] });
      const values = [-0, least, -least, largest, -largest, NaN, 1.5];
      compareWithReference(text, {
        ...trial,
        given: { ...trial.given, A: values, B: values },
        arch: 'gfx942',
        run: execute,
      });
    }
  });

  it('fails when a barrier is missing, or the operands of an MFMA change places', () => {
    const { text, ...trial } = gemm({ tile: [32, 32, 16], route: 'copy', schedule: 'warp = [16, 16]' });
    for (const [wrong, right, complaint] of [
      [/ *call void @llvm.amdgcn.s.barrier.*\n/g, '', /a race|not /],
      [/(mfma[\w.]+\()(<4 x half> %[\w.]+), (<4 x half> %[\w.]+)/g, '$1$3, $2', /%C\[\d+\] is/],
    ]) {
      const run = (...call) => execute(...call, (ir) => ir.replace(wrong, right));
      assert.throws(() => compareWithReference(text, { ...trial, arch: 'gfx942', run }), complaint);
    }
  });
});
