import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { dynamicKernel, summingKernel } from '../resources/kernels';
import { needsTool } from '../tools';
import { example, folderWith, lineOf, warplens } from './product';

const transpose = example('transpose.ll');
const cwd = folderWith({
  'transpose.ll': transpose,
  'few.ll': summingKernel(4),
  'many.ll': summingKernel(60),
  'dynamic.ll': dynamicKernel,
  'launch.json': JSON.stringify({
    kernel: 'dynamic',
    grid: [1, 1, 1],
    block: [128, 1, 1],
    dynamicSharedBytes: 40_000,
    args: [],
  }),
});
const report = (...args: string[]) => warplens(['report', '--no-toolchain', ...args], { cwd });
const kernelIn = (...args: string[]) => JSON.parse(report('--format', 'json', ...args).stdout).kernels[0];

describe('warplens report', () => {
  it('prints the figures, the peak and the findings', () => {
    const { status, stdout } = report('transpose.ll');
    assert.equal(status, 0);
    assert.match(
      stdout,
      /Registers +\d+ of at most 64 \(estimate\)\n +Occupancy +100%: 64 of 64 warps, in blocks of 1,024 threads/,
    );
    assert.match(stdout, /shared +@tile +4,096 bytes[^]*peak at line \d+[^]*\[bank-conflict\]/);
  });

  it('prints JSON whose lines count from 1', () => {
    const { name, source, sharedBytes, occupancy, variables, diagnostics } = kernelIn('transpose.ll');
    assert.deepEqual(
      [name, source, sharedBytes, occupancy.activeWarps, occupancy.limitedBy],
      ['transpose', 'estimate', 4096, 64, 'warps'],
    );
    assert.deepEqual(
      [variables[0].line, diagnostics[0].line],
      [lineOf(transpose, '@tile =') + 1, lineOf(transpose, '%turned =') + 1],
    );
  });

  it('gives PTX the same figures as its IR, and locates a fault in it', () => {
    const ptx = warplens(['ptx', 'many.ll'], { cwd }).stdout;
    writeFileSync(path.join(cwd, 'many.ptx'), ptx);
    assert.equal(kernelIn('many.ptx').registers, kernelIn('many.ll').registers);
    const broken = warplens(['report', '-'], { input: ptx.replace('ret;', 'ret ]') });
    assert.deepEqual([broken.status, broken.stdout], [1, '']);
    assert.match(broken.stderr, new RegExp(`^<stdin>:${lineOf(ptx, 'ret;') + 1}:\\d+: error`));
  });

  it("gives ptxas's figures where it is installed, and says why where it refuses", function () {
    needsTool(this, 'ptxas');
    assert.match(warplens(['report', 'few.ll'], { cwd }).stdout, /Registers .*\(ptxas\)/);
    const { status, stdout, stderr } = warplens(['report', 'few.ll', '--arch', 'sm_50'], { cwd });
    assert.equal(status, 0);
    assert.match(stderr + stdout, /ptxas failed: .*the figures are estimates[^]*\(estimate\)/);
  });

  it('says when dynamic shared memory is unknown, and takes it from a flag or a launch file', () => {
    assert.match(report('dynamic.ll').stdout, /at most 100%[^]*dynamic of unknown size/);
    const { occupancy } = kernelIn('dynamic.ll', '--launch', 'launch.json');
    assert.deepEqual([occupancy.activeWarps, occupancy.limitedBy], [16, 'shared']);
    assert.deepEqual(
      kernelIn('dynamic.ll', '--block', '64,2', '--dynamic-shared', '40000').occupancy,
      occupancy,
    );
  });

  it('fails on a broken limit, and still prints', () => {
    const { status, stdout, stderr } = report(
      'many.ll',
      '--fail-above-registers',
      '32',
      '--fail-below-occupancy',
      '75',
    );
    assert.deepEqual([status, stdout.startsWith('sums')], [1, true]);
    assert.match(
      stderr,
      /sums: \d+ registers is above the limit of 32 \(estimate\)\n.*occupancy is below the limit of 75%/,
    );
    assert.equal(report('few.ll', '--fail-above-registers', '32', '--fail-on-spill').status, 0);
  });

  it('fails on a regression from a baseline, and compares only like with like', () => {
    report('few.ll', '--format', 'json', '-o', 'old.json');
    assert.equal(report('few.ll', '--baseline', 'old.json').status, 0);
    const { status, stderr } = report('many.ll', '--baseline', 'old.json');
    assert.equal(status, 1);
    assert.match(stderr, /registers rose from \d+ to \d+[^]*active warps fell from 64/);
    assert.equal(report('few.ll', '--baseline', 'old.json', '--arch', 'sm_86').status, 2);
  });

  it('refuses a wrong call', () => {
    for (const flags of [
      ['--block', '33,33'],
      ['--kernel', 'absent'],
      ['--baseline', 'launch.json'],
      ['--launch', 'few.ll'],
    ])
      assert.equal(report('few.ll', ...flags).status, 2, flags.join(' '));
  });

  it("writes one HTML file, in which every link leads somewhere and the user's text is text", () => {
    const input = transpose.replaceAll('@tile', '@"<img src=x>"');
    const { stdout } = warplens(['report', '-', '--no-toolchain', '--format', 'html'], { input });
    assert.doesNotMatch(stdout, /<img|https?:/);
    const links = [...stdout.matchAll(/href="#(L\d+)"/g)];
    assert.ok(links.length > 10);
    for (const [, id] of links) assert.ok(stdout.includes(`id="${id}"`), id);
  });
});
