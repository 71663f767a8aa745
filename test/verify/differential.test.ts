import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { needsTool } from '../tools';
import { compareWithOpt } from './differential';

describe('verifier against opt', () => {
  it('agrees on at least 99% of mutated files, and never refuses what opt accepts', async function () {
    this.timeout(180_000);
    const opt = needsTool(this, 'opt-22');
    const folder = path.join(__dirname, 'cases');
    const files = ['barrier-branches', 'barrier-calls', 'barrier-loops', 'bounds-and-alignment']
      .map((name) => path.join(folder, `${name}.ll`))
      .concat(['instructions.ll', 'debug-info.ll'].map((name) => path.join(__dirname, '../ir/inputs', name)));
    // LLVM upgrades a call of `barrier0` without looking at its types.
    const texts = files.map((file) =>
      fs.readFileSync(file, 'utf8').replaceAll('barrier0()', 'barrier.cta.sync.aligned.all(i32 0)'),
    );
    const { refused, missed, falseErrors } = await compareWithOpt(opt, texts, 500, 1);
    assert.deepEqual(falseErrors, []);
    assert.ok(missed.length <= 5, missed.join('\n'));
    assert.ok(refused > 250 && refused < 480, `opt refused ${refused} of 500, which tests little`);
  });
});
