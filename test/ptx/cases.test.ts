import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { needsTool } from '../tools';
import { assertAssembles, compile, run } from './harness';

/**
 * Each `.ll` has its PTX beside it, which `UPDATE_EXPECTED=1` rewrites. Comments in it set the `arch:`,
 * and give the `output:` that `@test` writes to its buffer of `i32` when `threads:` of them run it.
 */
const folder = path.join(__dirname, 'cases');

for (const name of readdirSync(folder).filter((file) => file.endsWith('.ll'))) {
  const ir = readFileSync(path.join(folder, name), 'utf8');
  const setting = (key: string): string | undefined => new RegExp(`^; ${key}: (.*)$`, 'm').exec(ir)?.[1];
  const arch = setting('arch') ?? 'sm_80';
  const output = setting('output')?.split(' ').map(Number);

  describe(`the PTX of ${name}`, () => {
    it('is as expected', async () => {
      const [ptx, expectedFile] = [await compile(ir, arch), path.join(folder, name.replace(/ll$/, 'ptx'))];
      if (process.env.UPDATE_EXPECTED === '1') writeFileSync(expectedFile, ptx);
      assert.equal(ptx, readFileSync(expectedFile, 'utf8'));
    });

    it('assembles', async function () {
      assertAssembles(needsTool(this, 'ptxas'), await compile(ir, arch), arch);
    });

    if (!output) return;
    it('runs right', async () => {
      const threads = Number(setting('threads') ?? 1);
      assert.deepEqual(
        run(await compile(ir, arch, 'test'), threads, [{ type: 'i32', length: output.length }]),
        output,
      );
    });
  });
}
