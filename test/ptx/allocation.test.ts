import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { openDocument } from '../../server/src/engine';
import { needsTool } from '../tools';
import { assertAssembles, compile, run } from './harness';

async function allocated(ir: string, maxRegisters?: number, arch = 'sm_80') {
  const { ptx } = (await openDocument(ir)).ptx({
    arch,
    kernel: 'test',
    level: 0,
    allocation: { maxRegisters },
  });
  assert.ok(ptx);
  const [registers, budget, predicates, spilled] =
    /registers: (\d+) of (\d+).*predicates: (\d+); spilled bytes: (\d+)/.exec(ptx)?.slice(1).map(Number) ??
    [];
  return { ptx, registers, budget, predicates, spilled };
}

const kernel = (body: string[], attributes = '') =>
  `define ptx_kernel void @test(ptr addrspace(1) %out) ${attributes} {\nentry:\n${body.join('\n')}\n  ret void\n}\n`;

const each = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index));

/** Loads a value of each type, turns them all in a loop, and stores them, so that all are live at once. */
function carousel(types: string[], attributes = ''): string {
  const next = (index: number) => types.findIndex((type, other) => other > index && type === types[index]);
  const partner = (index: number) => (next(index) < 0 ? types.indexOf(types[index]) : next(index));
  const { length } = types;
  return kernel(
    [
      ...each(length, (i) => `%p${i} = getelementptr i128, ptr addrspace(1) %out, i32 ${i}`),
      ...each(length, (i) => `%a${i} = load volatile ${types[i]}, ptr addrspace(1) %p${i}, align 16`),
      'br label %loop\nloop:\n%trip = phi i32 [0, %entry], [%trip.next, %loop]',
      ...each(
        length,
        (i) => `%b${i} = phi ${types[i]} [%a${i}, %entry], [%${i % 3 ? 'c' : 'b'}${partner(i)}, %loop]`,
      ),
      ...each(
        length,
        (i) => `%c${i} = ${types[i] === 'i1' ? 'xor' : 'add'} ${types[i]} %b${i}, %a${partner(i)}`,
      ),
      '%trip.next = add i32 %trip, 1\n%more = icmp ult i32 %trip.next, 4\nbr i1 %more, label %loop, label %done\ndone:',
      ...each(length, (i) => `store volatile ${types[i]} %c${i}, ptr addrspace(1) %p${i}, align 16`),
    ],
    attributes,
  );
}

const input = (count: number) => [
  {
    type: 'u32',
    data: Array.from({ length: 4 * count }, (_, i) => Math.imul(i + 1, 0x9e3779b1) >>> (i % 3)),
  },
];

describe('register allocation', () => {
  const types = ['i1', 'i16', 'i32', 'i64', '<2 x i32>', '<4 x i32>', '<2 x i64>'];

  it('keeps the results of any mix of widths, within any budget', async () => {
    const mixes = fc.array(fc.constantFrom(...types), { minLength: 1, maxLength: 24, size: 'max' });
    await fc.assert(
      fc.asyncProperty(mixes, fc.constantFrom(8, 15, 32, 255), async (mix, budget) => {
        const ir = carousel(mix);
        const { ptx, registers } = await allocated(ir, budget);
        assert.ok(registers <= budget);
        assert.deepEqual(run(ptx, 1, input(mix.length)), run(await compile(ir), 1, input(mix.length)));
      }),
      { seed: 7, numRuns: 40 },
    );
  });

  it('aligns pairs and quads, and gives ptxas valid code', async function () {
    const { ptx } = await allocated(carousel([...types, ...types]), 15);
    const quads = [...ptx.matchAll(/\.v4\.b32 .*\{%R(\d+), %R(\d+), %R(\d+), %R(\d+)\}/g)];
    assert.ok(quads.length >= 4);
    for (const quad of quads)
      assert.deepEqual(
        quad.slice(1).map((place) => +place - (+quad[1] & ~3)),
        [0, 1, 2, 3],
      );
    for (const [, first] of ptx.matchAll(/%R(\d+)_\d/g)) assert.equal(+first % 2, 0);
    assertAssembles(needsTool(this, 'ptxas'), ptx, 'sm_80');
  });

  it('spills only when it must', async () => {
    const ir = carousel(each(12, () => 'i32'));
    assert.equal((await allocated(ir)).spilled, 0);
    assert.ok((await allocated(ir, 15)).spilled > 0);
  });

  it('keeps predicates apart, and spills them into registers', async () => {
    const { predicates, spilled } = await allocated(carousel(each(12, () => 'i1')));
    assert.ok(predicates <= 7);
    assert.equal(spilled, 0);
  });

  it('takes its budget from the launch bounds', async () => {
    const budgetOf = async (attributes: string) => (await allocated(carousel(['i32'], attributes))).budget;
    assert.equal(await budgetOf('"nvvm.maxntid"="1024"'), 64);
    assert.equal(await budgetOf('"nvvm.reqntid"="16,16" "nvvm.minctasm"="3"'), 80);
    assert.equal(await budgetOf('"nvvm.maxnreg"="40"'), 40);
  });

  it('spills outside a loop before it spills inside', async () => {
    const { ptx, spilled } = await allocated(
      kernel([
        ...each(20, (i) => `%a${i} = load volatile i32, ptr addrspace(1) %out`),
        'br label %loop\nloop:\n%n = phi i32 [0, %entry], [%m, %loop]\n%m = add i32 %n, %a0',
        '%more = icmp ult i32 %m, %a1\nbr i1 %more, label %loop, label %done\ndone:',
        ...each(20, (i) => `store volatile i32 %a${i}, ptr addrspace(1) %out`),
      ]),
      15,
    );
    assert.ok(spilled > 0);
    assert.doesNotMatch(/\$L_loop:[^]*bra \$L_loop/.exec(ptx)?.[0] ?? assert.fail('no loop'), /\.local/);
  });

  it('reads a parameter again and does not spill it', async () => {
    const { ptx, spilled } = await allocated(
      `define ptx_kernel void @test(ptr addrspace(1) %out, ${each(20, (i) => `i32 %a${i}`).join()}) {
        ${each(40, (i) => `store volatile i32 %a${i % 20}, ptr addrspace(1) %out`).join('\n')}
        ret void
      }`,
      15,
    );
    assert.equal(spilled, 0);
    assert.ok([...ptx.matchAll(/ld\.param/g)].length > 21);
  });

  it('says so when one instruction needs more than the budget', async () => {
    const { ptx, registers } = await allocated(carousel(['<4 x i32>']), 2);
    assert.ok(registers > 2);
    assert.match(ptx, /too few for one of the instructions/);
  });

  const folder = path.join(__dirname, 'cases');
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.ll'))) {
    const ir = readFileSync(path.join(folder, name), 'utf8');
    const setting = (key: string) => new RegExp(`^; ${key}: (.*)$`, 'm').exec(ir)?.[1];
    const output = setting('output')?.split(' ').map(Number);
    if (!output) continue;
    it(`runs ${name} right in 15, 32 and 255 registers`, async () => {
      for (const budget of [15, 32, 255]) {
        const { ptx } = await allocated(ir, budget, setting('arch'));
        assert.deepEqual(
          run(ptx, Number(setting('threads') ?? 1), [{ type: 'i32', length: output.length }]),
          output,
        );
      }
    });
  }
});
