import assert from 'node:assert/strict';
import { assertComputes, assertFaults, range, run, seeds, type Setting } from './harness';

const save = 'st.global.u32 [%own], %r1;';

function assertRaces(body: string, setting: Setting, code: string): void {
  for (const seed of seeds) {
    const codes = new Set(run(body, { ...setting, seed }).diagnostics.map((diagnostic) => diagnostic.code));
    assert.deepEqual([...codes], [code], `seed ${seed}`);
  }
}

describe('races in shared memory', () => {
  const twoWarps = { threads: 64 };
  const swap = (between: string, flip: number): string =>
    `st.shared.u32 [%slot], %t; ${between} xor.b32 %r2, %slot, ${4 * flip};\nld.shared.u32 %r1, [%r2]; ${save}`;

  it('names both threads, and points at both accesses', () => {
    const body =
      'st.shared.u32 [%slot], %t;\nld.shared.u32 %r1, [tile]; // error shared-race: thread (1,0,0) of block (0,0,0) reads byte 0 of tile (shared address 0x400), which thread (0,0,0)';
    const [race] = assertFaults(body).diagnostics;
    assert.equal(race?.related[0]?.range.start.line, (race?.range.start.line ?? 0) - 1);
  });

  it('orders a block by its barrier, and a warp or part of one by its own', () => {
    assertComputes(
      swap('bar.sync 0;', 32),
      twoWarps,
      range(64, (index) => index ^ 32),
    );
    assertComputes(
      swap('bar.warp.sync -1;', 16),
      twoWarps,
      range(64, (index) => index ^ 16),
    );
    const halves = 'and.b32 %r3, %t, 16; shl.b32 %r3, 0xffff, %r3; bar.warp.sync %r3;';
    assertComputes(
      swap(halves, 8),
      twoWarps,
      range(64, (index) => index ^ 8),
    );
    assertRaces(swap('', 32), twoWarps, 'shared-race');
    assertRaces(swap('bar.warp.sync -1;', 32), twoWarps, 'shared-race');
    assertRaces(swap(halves, 16), twoWarps, 'shared-race');
    assertRaces(swap('membar.cta;', 1), twoWarps, 'shared-race');
    assertRaces(swap('shfl.sync.idx.b32 %r3, %t, 0, 31, -1;', 1), twoWarps, 'shared-race');
  });

  it("finds a write that overtakes another warp's read, though its own warp has read too", () => {
    const body = `st.shared.u32 [%slot], %t; bar.sync 0; ld.shared.u32 %r1, [tile]; bar.warp.sync -1;
      setp.eq.u32 %p0, %t, 63; @%p0 st.shared.u32 [tile], 9;`;
    assertRaces(body, twoWarps, 'shared-race');
  });

  it('allows writes of one value, of neighbouring bytes, and atomics', () => {
    assertComputes(
      `st.shared.u32 [tile], 5; bar.sync 0; red.shared.add.u32 [tile], 1; bar.sync 0; ld.shared.u32 %r1, [tile]; ${save}`,
      twoWarps,
      [69],
    );
    assertComputes(
      `mov.u32 %r2, tile; add.u32 %r2, %r2, %t; st.shared.u8 [%r2], %t; bar.sync 0; ld.shared.u32 %r1, [tile]; ${save}`,
      twoWarps,
      [0x03020100],
    );
    assertRaces('st.shared.u32 [tile], %t;', twoWarps, 'shared-race');
    assertRaces('st.shared.u32 [%slot], %t; ld.shared.u8 %r1, [tile+7];', twoWarps, 'shared-race');
  });

  it('warns of volatile accesses that rely on lockstep, but not of a flag that a thread waits on', () => {
    assertFaults(
      'st.volatile.shared.u32 [%slot], %t;\nld.volatile.shared.u32 %r1, [tile+4]; // warning shared-race: with no barrier',
    );
    const body = `st.shared.u32 [%slot], 0; bar.sync 0; setp.eq.u32 %p0, %t, 63; @%p0 st.volatile.shared.u32 [tile], 4;
      again: ld.volatile.shared.u32 %r1, [tile]; setp.eq.u32 %p1, %r1, 0; @%p1 bra again; ${save}`;
    assertComputes(body, twoWarps, [4]);
  });

  it('allows a write after reads that a shuffle has waited for', () => {
    const body = `st.shared.u32 [%slot], %t; bar.sync 0; ld.shared.u32 %r1, [tile+4]; redux.sync.add.u32 %r1, %r1, -1;
      setp.eq.u32 %p0, %t, 0; @%p0 st.shared.u32 [tile+4], %r1; ${save}`;
    assertComputes(body, {}, [32]);
    const inFourLanes = `st.shared.u32 [%slot], %t; bar.sync 0; setp.ge.u32 %p0, %t, 4; @%p0 bra done;
      ld.shared.u32 %r1, [%slot]; redux.sync.add.u32 %r1, %r1, 15; st.shared.u32 [tile], %r1; ${save} done: bar.sync 0;`;
    assertComputes(inFourLanes, {}, [6]);
  });
});

describe('races in global memory', () => {
  const threeBlocks = { blocks: 3, threads: 64 };
  /** The last block writes, and the others wait for it, so it must start while they spin. */
  const handOver = (
    signal: string,
    tellOthers = 'bar.sync 0;',
  ): string => `setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %b, 2; @%p1 bra produce;
    @!%p0 bra told; again: ld.volatile.global.u32 %r2, [%in]; setp.eq.u32 %p2, %r2, 0; @%p2 bra again;
    told: ${tellOthers} mad.wide.u32 %d1, %t, 4, %out; mov.u32 %r3, %ntid.x; mad.wide.u32 %d1, %r3, 8, %d1; ld.global.u32 %r1, [%d1]; ${save} ret;
    produce: st.global.u32 [%own], %t; ${signal}`;
  const raise = '@%p0 st.volatile.global.u32 [%in], 1;';

  for (const signal of [
    `bar.sync 0; @%p0 membar.gl; ${raise}`,
    `membar.gl; bar.sync 0; ${raise}`,
    'bar.sync 0; @%p0 st.release.gpu.global.u32 [%in], 1;',
    'bar.sync 0; @%p0 red.release.gpu.global.add.u32 [%in], 1;',
  ]) {
    it(`is silent on ${signal}`, () =>
      assertComputes(
        handOver(signal),
        threeBlocks,
        range(192, (index) => index % 64),
      ));
  }

  for (const signal of [
    `bar.sync 0; ${raise}`,
    `bar.sync 0; @%p0 membar.cta; ${raise}`,
    `@%p0 membar.gl; ${raise}`,
    `bar.sync 0; ${raise} membar.gl;`,
  ]) {
    it(`finds the race in ${signal}`, () => assertRaces(handOver(signal), threeBlocks, 'global-race'));
  }

  it('passes on through a shuffle what one lane has acquired', () => {
    const body = handOver(`bar.sync 0; membar.gl; ${raise}`, 'shfl.sync.idx.b32 %r2, %r2, 0, 31, -1;');
    assertComputes(
      body,
      { blocks: 3 },
      range(96, (index) => index % 32),
    );
  });

  const locked = (
    fence: string,
  ): string => `again: atom.global.cas.b32 %r2, [%in], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra again;
    ${fence} ld.global.u32 %r1, [%out]; add.u32 %r1, %r1, 1; st.global.u32 [%out], %r1; ${fence} atom.global.exch.b32 %r2, [%in], 0;`;

  it('lets lanes, warps and blocks take a spin lock in turn', () => {
    assertComputes(locked('membar.gl;'), threeBlocks, [192]);
    assertRaces(locked(''), threeBlocks, 'global-race');
  });

  it('lets the block that draws the last ticket read all results, and reset the counter with a plain store', () => {
    const body = `st.global.u32 [%own], 1; membar.gl; atom.global.inc.u32 %r1, [%in], 3; setp.eq.u32 %p0, %r1, 2;
      @%p0 ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%out]; @%p0 st.global.u32 [%in], 0;`;
    assertComputes(body, { blocks: 3, threads: 1 }, [1, 1, 1]);
  });

  it('lets the thread that saw a flag lower it with a plain store', () => {
    const body = `setp.eq.u32 %p0, %b, 1; @%p0 st.volatile.global.u32 [%out], 1; @%p0 ret;
      again: ld.volatile.global.u32 %r1, [%out]; setp.eq.u32 %p1, %r1, 0; @%p1 bra again; st.global.u32 [%out], 2;`;
    assertComputes(body, { blocks: 2, threads: 1 }, [2]);
  });

  it('allows the plain read that starts a compare-and-swap loop', () => {
    const body = `ld.global.u32 %r1, [%out];
      again: mov.u32 %r2, %r1; add.u32 %r3, %r2, 2; atom.global.cas.b32 %r1, [%out], %r2, %r3; setp.ne.u32 %p0, %r1, %r2; @%p0 bra again;`;
    assertComputes(body, threeBlocks, [384]);
  });

  it('only warns where all threads load a value, and a guard lets one write it back', () => {
    const start =
      'ld.global.u32 %r1, [%out]; add.u32 %r1, %r1, 1; setp.eq.u32 %p0, %t, 0;\n@%p0 st.global.u32 [%out], %r1;';
    assertFaults(`${start} // warning global-race: with no barrier`);
    assertFaults(`${start} // error global-race: with no barrier\nst.shared.u32 [%slot], %r1;`);
  });

  it('finds atomics whose scope is too narrow, and a plain read of what atomics write', () => {
    assertFaults("red.cta.global.add.u32 [%out], 1; // error global-race: an atomic's scope", threeBlocks);
    assertRaces(
      'red.global.add.u32 [%in], 1; bar.sync 0; ld.global.u32 %r1, [%in];',
      threeBlocks,
      'global-race',
    );
  });

  it('calls a flag that nobody sets a deadlock, but not a wait that gives up', () => {
    const poll = 'mov.u32 %r1, 0; again: ld.volatile.global.u32 %r2, [%in];';
    assertFaults(
      `${poll} // error deadlock: wait for a change to byte 0 of args[1]\nsetp.eq.u32 %p0, %r2, 0; @%p0 bra again;`,
      threeBlocks,
    );
    assertComputes(
      `${poll} add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 300; @%p0 bra again; ${save}`,
      threeBlocks,
      [300],
    );
  });
});
