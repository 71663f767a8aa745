import assert from 'node:assert/strict';
import { openDocument } from '../../server/src/engine';
import { libdevicePath } from '../../server/src/toolchain/libdevice';
import { assertAssembles, run } from '../ptx/harness';
import { needsTool } from '../tools';

// Its own `.str` must survive beside the library's.
const kernel = `target triple = "nvptx64-nvidia-cuda"
@.str = private constant [4 x i8] c"\\02\\00\\00\\00"
declare float @__nv_sinf(float)
declare double @__nv_pow(double, double)

define ptx_kernel void @test(ptr %out, float %x) {
  %sine = call float @__nv_sinf(float %x)
  %wide = fpext float %sine to double
  %two = load volatile i32, ptr @.str
  %exponent = sitofp i32 %two to double
  %square = call double @__nv_pow(double %wide, double %exponent)
  store double %square, ptr %out
  ret void
}
`;

describe('linking libdevice', () => {
  for (const level of [0, 2] as const) {
    it(`gives code that assembles alone and is right, at O${level}`, async function () {
      const ptxas = needsTool(this, 'ptxas');
      assert.ok(libdevicePath(), 'ptxas is installed without libdevice');
      const { ptx, sourceLines } = (await openDocument(kernel)).ptx({ level });
      assert.doesNotMatch(ptx, /\.extern|__nv_cosf/);
      assertAssembles(ptxas, ptx, 'sm_80');
      assert.ok(sourceLines.every((line) => line === null || line < kernel.split('\n').length));
      // The larger angle takes the slow path, with its table.
      for (const value of [0.5, 1e6]) {
        const [square] = run(ptx, 1, [
          { type: 'f64', length: 1 },
          { type: 'f32', value },
        ]);
        assert.ok(Math.abs(square - Math.sin(value) ** 2) < 1e-6, `${square} for ${value}`);
      }
    });
  }

  it('leaves the calls external without it, and says so', async () => {
    const { ptx, sourceLines } = (await openDocument(kernel)).ptx({ libdevice: 'none' });
    assert.match(ptx, /\/\/ libdevice is not linked.*\n\.extern .*__nv_/);
    assert.equal(sourceLines.length, ptx.split('\n').length - 1);
  });
});
