import assert from 'node:assert/strict';
import { Cancelled } from '../../server/src/base/errors';
import { assertComputes, assertFaults, output, range, run } from './harness';

const fibonacci = `.func (.param .b32 result) fibonacci(.param .b32 n)
{
  .reg .pred %small; .reg .b32 %n, %a, %b;
  ld.param.u32 %n, [n]; setp.lt.u32 %small, %n, 2;
  @%small bra done;
  { .param .b32 x; .param .b32 y; sub.u32 %a, %n, 1; st.param.b32 [x], %a; call (y), fibonacci, (x); ld.param.b32 %a, [y]; }
  { .param .b32 x; .param .b32 y; sub.u32 %b, %n, 2; st.param.b32 [x], %b; call (y), fibonacci, (x); ld.param.b32 %b, [y]; }
  add.u32 %n, %a, %b;
done:
  st.param.b32 [result], %n; ret;
}`;

describe('simulated control flow', () => {
  it('numbers threads and blocks in three dimensions, with a last warp that is not full', () => {
    const body = `mov.u32 %r1, %ctaid.z; mov.u32 %r2, %ctaid.y; mad.lo.u32 %r1, %r1, 3, %r2;
      mov.u32 %r2, %tid.z; mov.u32 %r3, %tid.y; mad.lo.u32 %r2, %r2, 4, %r3; mad.lo.u32 %r2, %r2, 5, %t;
      mad.lo.u32 %r1, %r1, 40, %r2; mad.wide.u32 %d1, %r1, 4, %out;
      mov.u32 %r3, %laneid; st.global.u32 [%d1], %r3;`;
    assertComputes(
      body,
      { launch: { grid: [1, 3, 2], block: [5, 4, 2] } },
      range(240, (index) => (index % 40) % 32),
    );
  });

  it('recurses to a different depth in each lane', () => {
    const body = `{ .param .b32 x; .param .b32 y; st.param.b32 [x], %t; call (y), fibonacci, (x); ld.param.b32 %r1, [y]; }
      st.global.u32 [%own], %r1;`;
    assertComputes(body, { before: fibonacci, threads: 9 }, [0, 1, 1, 2, 3, 5, 8, 13, 21]);
  });

  it('calls through a table of functions, with parameters in registers', () => {
    const before = `.func (.reg .b32 r) twice(.reg .b32 a) { add.u32 r, a, a; ret; }
      .func (.reg .b32 r) negate(.reg .b32 a) { neg.s32 r, a; }
      .global .u64 table[2] = {twice, negate};`;
    const body = `and.b32 %r1, %t, 1; mov.u64 %d1, table; mad.wide.u32 %d1, %r1, 8, %d1; ld.global.u64 %d1, [%d1];
      shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);
      call (%r1), %d1, (%t), shape; st.global.u32 [%own], %r1;`;
    assertComputes(body, { before }, [0, -1, 4, -3]);
  });

  it('branches by an index', () => {
    const body = `list: .branchtargets a, b, a;
      brx.idx %t, list; // error out-of-bounds: entry 3 of a list of 3
      b: st.global.u32 [%own], 7;
      a:`;
    assertComputes(body, { threads: 3 }, [0, 7, 0]);
    assertFaults(body, { threads: 4 });
  });

  it('brings a warp together again, whatever the order of its blocks', () => {
    const body = `mov.u32 %r1, 0; bra head;
      after: activemask.b32 %r2; st.global.u32 [%own], %r2; ret;
      odd: add.u32 %r1, %r1, 1; bra head;
      head: activemask.b32 %r2; popc.b32 %r2, %r2; sub.u32 %r3, 32, %r1; setp.ne.u32 %p0, %r2, %r3; @%p0 trap;
      setp.ge.u32 %p0, %r1, %t; @%p0 bra after;
      and.b32 %r2, %t, 1; setp.eq.u32 %p1, %r2, 1; @%p1 bra odd;
      add.u32 %r1, %r1, 1; bra head;`;
    assertComputes(
      body,
      {},
      range(32, () => -1),
    );
  });

  it('stops an endless loop at its budget', () => {
    const answer = assertFaults('again: bra again; // error step-limit: budget of 500 warp instructions', {
      maxSteps: 500,
    });
    assert.equal(answer.counts.warpInstructions, 500);
    assert.equal(answer.completed, false);
  });

  it('reports progress, and can be cancelled', () => {
    const finished: number[] = [];
    const setting = {
      blocks: 100_000,
      onProgress: ({ finishedBlocks }) => finished.push(finishedBlocks),
      isCancelled: () => finished.length === 3,
    } satisfies Parameters<typeof run>[1];
    assert.throws(() => run('', setting), Cancelled);
    assert.ok((finished[2] ?? 0) > (finished[1] ?? 0));
  });

  it('gives the same order for the same seed, and another for another', () => {
    const body = 'atom.global.add.u32 %r1, [%in], 1; st.global.u32 [%own], %r1;';
    const [inOrder, first, again, second] = [0, 7, 7, 8].map((seed) =>
      output(body, { blocks: 4, threads: 64, seed }),
    );
    assert.deepEqual(
      inOrder,
      range(256, (index) => index),
    );
    assert.deepEqual(first, again);
    assert.notDeepEqual(first, second);
  });

  it('names the thread that traps, or calls no function', () => {
    assertFaults('setp.eq.u32 %p0, %t, 5; @%p0 trap; // error trap: thread (5,0,0) of block (0,0,0)');
    assertFaults(
      'none: .callprototype ()_ (); call %out, (), none; // error out-of-bounds: where there is no function',
    );
  });

  it('stops an endless recursion', () => {
    assertFaults('call again;', {
      before: '.func again() { call again; ret; } // error out-of-bounds: the stack overflows',
    });
  });

  const refusals = [
    'frobnicate.b32 %r1, %t; // error unsupported-construct: frobnicate.b32',
    'add.rz.s32 %r1, %t, 1; // error unsupported-construct: add with .rz',
    'mul.u32 %r1, %t, %t; // error unsupported-construct: mul.u32',
    'constructor; // error unsupported-construct: constructor',
    'add.s32 %r1, %t; // error syntax: takes 3 operands, not 2',
    'add.s64 %d1, %t, 1; // error type-mismatch: %t is a .b32',
    'mov.u32 %r64, 1; // error undefined-symbol: %r64 is not declared',
    'bra nowhere; // error undefined-symbol: no label nowhere',
    'ld.global.u32 %r1, [tile]; // error invalid-address-space: tile is in .shared memory',
    '.local .b8 huge[99999999999]; // error input-limit: does not fit',
    '.shared .b8 huge[999999]; mov.u32 %r1, huge; // error input-limit: the limit is',
  ];
  for (const line of refusals) {
    it(`refuses ${line.split(' //')[0]} before it runs anything`, () => {
      assert.equal(assertFaults(line).counts.warpInstructions, 0);
    });
  }
});
