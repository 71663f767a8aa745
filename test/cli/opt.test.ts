import assert from 'node:assert/strict';
import { lateFault } from '../passes/late-fault';
import { lineOf, warplens } from './product';

const opt = (...flags) => warplens(['opt', '-', ...flags], { input: lateFault });

describe('warplens opt', () => {
  it('prints IR that it can read back, and leaves it alone at O0', () => {
    const { status, stdout } = opt('--verify-each');
    assert.equal(status, 0);
    assert.doesNotMatch(stdout, /@stride\(/);
    assert.equal(warplens(['ptx', '-'], { input: stdout }).status, 0);
    assert.match(opt('-O0').stdout, /call i32 @stride\(i32 1\)/);
  });

  it('runs the passes that are named, and reports on them', () => {
    const { stdout, stderr } = opt(
      '--passes',
      'inline',
      '--print-after',
      'inline',
      '--time-passes',
      '--remarks',
    );
    assert.match(stdout, /define internal i32 @stride/);
    assert.match(stderr, /^; after inline\ndefine ptx_kernel void @tile/);
    assert.match(
      stderr,
      new RegExp(`^<stdin>:${lineOf(lateFault, '%ldm =') + 1}:3: remark: inlined \\[inline\\]$`, 'm'),
    );
    assert.match(stderr, /^ +[\d.]+ +3 +1 {2}inline$/m);
  });

  it('refuses a pass that it lacks, and lists those that it has', () => {
    const { status, stderr } = opt('--passes', 'sora');
    assert.deepEqual([status, /did you mean `sroa`/.test(stderr)], [2, true]);
    assert.match(warplens(['opt', '--list-passes']).stdout, /^sroa +Cuts/m);
  });

  it('finds with check --deep what only folding shows', () => {
    const check = (...flags) =>
      JSON.parse(warplens(['check', '-', '--format', 'json', ...flags], { input: lateFault }).stdout);
    assert.deepEqual(check().diagnostics, []);
    assert.deepEqual(
      check('--deep').diagnostics.map(({ code, line }) => [code, line]),
      [['wmma-ldm', lineOf(lateFault, 'wmma') + 1]],
    );
  });
});
