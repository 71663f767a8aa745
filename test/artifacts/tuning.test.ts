import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { textOf } from '../../server/src/artifacts/archive';
import { tune, withPtx, type TuningJob } from '../../server/src/artifacts/tuning';
import { withSchedule } from '../../server/src/artifacts/tuning/edits';
import type { TuningOptions } from '../../server/src/artifacts/tuning/model';
import { search } from '../../server/src/artifacts/tuning/search';
import { loadEngine, TileDocument } from '../../server/src/engine';
import { example, folderWith, warplens } from '../cli/product';
import { needsTool } from '../tools';
import { started } from './interruptions';
import { slowCopy } from './kernels';

const kernel = 'copy';

describe('the search for a schedule', () => {
  before(loadEngine);

  it('finds wider accesses, and then has nothing to add', () => {
    const document = new TileDocument(slowCopy);
    const { winner, current } = search(document, { kernel });
    assert.ok((winner.schedule.vector ?? 0) >= 4 && winner.cost < current.cost);
    const fn = document.kernelNamed(kernel);
    assert.ok(fn);
    const again = search(withSchedule(document, fn, winner.schedule), { kernel });
    assert.equal(again.winner, again.current);
    assert.equal(again.current.cost, winner.cost);
  });

  it("tries a GEMM's warps and stages, and turns its pipeline on", () => {
    const text = example('gemm.tile').replaceAll('128', '16').replace('stages = 3', 'stages = 1');
    const { winner, ranking } = search(new TileDocument(text), { kernel: 'gemm' });
    assert.ok((winner.schedule.stages ?? 0) > 1);
    assert.deepEqual(new Set(ranking.map(({ threads }) => threads)), new Set([32, 64]));
  }).timeout(90_000);

  for (const [header, expected] of [
    [
      '(%A: memref<4xf32> {tile.shape = [4]})',
      '(%A: memref<4xf32> {tile.shape = [4]}) attributes {warp = [2], vector = 4}',
    ],
    ['() attributes {}', '() attributes {warp = [2], vector = 4}'],
    [
      '( // :)\r\n) attributes {note = ")", vector = 1}',
      '( // :)\r\n) attributes {warp = [2], note = ")", vector = 4}',
    ],
    ['() attributes {vector = 1, warp = [8, 8]}', '() attributes {vector = 4, warp = [2]}'],
  ])
    it(`writes a schedule into ${JSON.stringify(header)}`, () => {
      const document = new TileDocument(`func.func @k${header} {\n  return\n}`);
      const fn = document.kernelNamed('k');
      assert.ok(fn);
      assert.equal(
        withSchedule(document, fn, { warp: [2], vector: 4 }).text(),
        `func.func @k${expected} {\n  return\n}`,
      );
    });

  it('refuses a kernel whose run faults, and what has no schedule', () => {
    const launchText = JSON.stringify({ kernel, grid: [1], args: Array(2).fill({ type: 'f32', length: 8 }) });
    assert.throws(
      () => search(new TileDocument(slowCopy), { kernel, launchText }),
      /its run stops at line 4/,
    );
    assert.throws(() => search(new TileDocument(slowCopy), { kernel, arch: 'gfx942' }), /only NVIDIA's GPUs/);
    assert.throws(
      () => search(new TileDocument(example('row-sums.tile')), { kernel: 'row_sums' }),
      /in cuda_tile/,
    );
  });
});

describe('the cache of tuning', () => {
  let found: ReturnType<typeof withPtx>;
  before(async () => {
    await loadEngine();
    const document = new TileDocument(slowCopy);
    found = withPtx(document, { kernel }, search(document, { kernel }));
  });

  async function ask(
    cacheFolder: string,
    text = slowCopy,
    own: Partial<TuningOptions> = {},
    job: Partial<TuningJob> = {},
  ) {
    const warnings: string[] = [];
    const base = { options: { kernel, ...own }, cacheFolder, ptxas: undefined, search: () => found };
    const result = await tune(new TileDocument(text), {
      ...base,
      warn: (message) => warnings.push(message),
      ...job,
    });
    return { ...result, file: result.cacheFile ?? '', warnings };
  }

  it('answers for the same meaning, options and GPU only', async () => {
    const folder = folderWith();
    const first = await ask(folder);
    const again = await ask(
      folder,
      `// More.\n${slowCopy.replaceAll('  ', '\t')}${slowCopy.replace('@copy', '@other')}`,
    );
    assert.deepEqual([first.isFromCache, again.isFromCache, again.tuning], [false, true, first.tuning]);
    const others = [
      await ask(folder, slowCopy.replace('constant 0', 'constant 4')),
      await ask(folder, slowCopy.replace('vector = 1', 'vector = 2')),
      await ask(folder, slowCopy.replace('  return', '  tile.store %To[%c0], %none\n  return')),
      await ask(folder, slowCopy, { arch: 'sm_90' }),
      await ask(folder, slowCopy, { level: 1 }),
      await ask(folder, slowCopy, { launchText: '{}' }),
    ];
    assert.deepEqual(
      others.map(({ isFromCache }) => isFromCache),
      Array(6).fill(false),
    );
  });

  it('rebuilds an entry that is cut, changed or misplaced', async () => {
    const folder = folderWith();
    const [{ file }, other] = [await ask(folder), await ask(folder, slowCopy, { level: 1 })];
    const sound = readFileSync(file);
    for (const damage of [
      () => writeFileSync(file, sound.subarray(0, 100)),
      () => writeFileSync(file, Buffer.from(sound).fill(7, 500, 510)),
      () => copyFileSync(other.file, file),
    ]) {
      damage();
      const { isFromCache, warnings } = await ask(folder);
      assert.equal(isFromCache, false);
      assert.match(String(warnings), /is damaged, and is made anew/);
      assert.ok(readFileSync(file).equals(sound));
    }
  });

  it('still answers where it cannot write', async () => {
    const { tuning, cacheFile, warnings } = await ask(path.join(folderWith({ file: '' }), 'file'));
    assert.deepEqual([tuning.kernel, cacheFile], [kernel, undefined]);
    assert.match(String(warnings), /cannot write/);
  });

  it('gains the binary once ptxas is there', async function () {
    const [ptxas, folder] = [needsTool(this, 'ptxas'), folderWith()];
    await ask(folder);
    const { isFromCache, file } = await ask(folder, slowCopy, {}, { ptxas });
    assert.ok(isFromCache);
    assert.equal(textOf(unzipSync(readFileSync(file))['kernels.cubin']?.subarray(1, 4)), 'ELF');
  });

  it('survives a kill and two writers', async () => {
    const [cwd, args] = [folderWith({ 'k.tile': slowCopy }), ['tune', 'k.tile', '--no-toolchain']];
    const cache = path.join(cwd, 'cache');
    assert.equal(await started(args, cwd, true), 'SIGKILL');
    const missing = new Error('not cached');
    await assert.rejects(
      ask(cache, slowCopy, {}, { search: () => Promise.reject(missing), warn: assert.fail }),
      missing,
    );
    assert.deepEqual(await Promise.all([started(args, cwd), started(args, cwd)]), [0, 0]);
    const { stdout, stderr } = warplens([...args, '-o', 'tuned.tile'], {
      cwd,
      env: { ...process.env, WARPLENS_CACHE_DIR: cache },
    });
    assert.match(stderr, /^warplens: read from /);
    assert.match(stdout, /The ranking is modelled/);
    assert.doesNotMatch(readFileSync(path.join(cwd, 'tuned.tile'), 'utf8'), /vector = 1\b/);
  }).timeout(90_000);
});
