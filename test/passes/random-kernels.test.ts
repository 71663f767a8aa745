import assert from 'node:assert/strict';
import { needsTool } from '../tools';
import { disagreements, type Compilers } from './random-kernels/differential';
import { randomKernel } from './random-kernels/kernel';

async function failuresOf(first: number, count: number, compilers: Compilers): Promise<string[]> {
  const failures = [];
  for (let seed = first; seed < first + count; seed++)
    for (const line of await disagreements(randomKernel(seed), compilers))
      failures.push(`seed ${seed}, ${line}`);
  return failures;
}

describe('random kernels', function () {
  this.timeout(120_000);

  it('are the same for one seed, and differ between seeds', () => {
    assert.deepEqual(randomKernel(7), randomKernel(7));
    assert.notEqual(randomKernel(7).launch, randomKernel(8).launch);
  });

  it('give the same buffers at O0, O2 and O3', async () => {
    assert.deepEqual(await failuresOf(0, 40, {}), []);
  });

  it("give the same buffers as llc's PTX", async function () {
    assert.deepEqual(await failuresOf(40, 10, { levels: [0, 2], llc: needsTool(this, 'llc-22') }), []);
  });

  it('show up a kernel whose result depends on the order of threads', async () => {
    const { ir, launch } = randomKernel(0);
    const racy = ir.replace(
      /^define ptx_kernel void @test\((ptr(?: addrspace\(1\))?).*\nentry:\n/m,
      '$&  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n  %old = atomicrmw xchg $1 %totals, i32 %id monotonic\n',
    );
    assert.match((await disagreements({ ir: racy, launch })).join(), /O\d: args\[3\]\[0\] is/);
  });
});
