// Each kernel runs in the simulator and in reference.ts, and must give the same buffers with no fault.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { loadEngine, TileDocument } from '../../server/src/engine';
import { printModule } from '../../server/src/ir/printer/module';
import { gemm, randomKernel } from './generators';
import { assembles, compareWithReference } from './harness';
import { needsTool } from '../tools';

const folder = path.join(__dirname, 'kernels');
const kernels = fs.readdirSync(folder).map((name) => {
  const text = fs.readFileSync(path.join(folder, name), 'utf8');
  return {
    name,
    text,
    trials: [...text.matchAll(/^\/\/ trial: (.*)/gm)].map(([, json]) => JSON.parse(json)),
  };
});

describe('tile kernels', () => {
  before(loadEngine);

  for (const { name, text, trials } of kernels) {
    for (const trial of trials)
      it(`${name} ${JSON.stringify(trial)}`, () =>
        void compareWithReference(text, { level: name === 'edges.tile' ? 0 : 2, ...trial }));
  }

  it('lower to IR that LLVM accepts, and PTX that ptxas does', function () {
    const [opt, ptxas] = [needsTool(this, 'opt-22'), needsTool(this, 'ptxas')];
    for (const { text, trials } of kernels) {
      const [document, arch] = [new TileDocument(text), trials[0].arch ?? 'sm_80'];
      execFileSync(opt, ['-passes=verify', '-disable-output'], {
        input: printModule(document.module({ arch })),
      });
      assembles(ptxas, document.ptx({ arch, level: 0 }));
    }
  });

  it('may have the name that the shared memory of another would get', () => {
    const { text } = gemm({ input: 'f16', tile: [16, 16, 16] });
    const name = /@(\w+)\(/.exec(text)[1];
    const { ptx } = new TileDocument(`${text}\n${text.replace(`@${name}(`, `@${name}_shared(`)}`).ptx({
      level: 0,
    });
    assert.deepEqual(ptx.match(/(?<=^\.shared .*b8 )\w+/gm), [`${name}_shared_`, `${name}_shared_shared`]);
  });

  it('made at random give what the reference gives', () => {
    for (let seed = 0; seed < 60; seed++) {
      const { text, given } = randomKernel(seed);
      assert.doesNotThrow(
        () =>
          compareWithReference(text, {
            given,
            seed,
            level: seed % 6 ? 0 : 2,
            arch: seed % 4 ? 'sm_80' : 'sm_75',
          }),
        `seed ${seed}`,
      );
    }
  });
});
