import assert from 'node:assert/strict';
import fc from 'fast-check';
import { openDocument } from '../../server/src/engine';
import { runKernel } from '../../server/src/engine/run';
import { example } from '../cli/product';

const kernel = (body: string, bounds = '"nvvm.reqntid"="32"') => `
@words = internal addrspace(3) global [8192 x i32] undef, align 16
define ptx_kernel void @k(ptr addrspace(1) %data, i32 %n) ${bounds} {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
${body}
  ret void
}`;

const messagesOf = async (text: string) =>
  (await openDocument(text)).diagnostics().map(({ code, message }) => `${code}: ${message}`);

const load = (type: string, space: number, index = '%index', name = 'value') => `
  %${name}.at = getelementptr ${type}, ptr addrspace(${space}) ${space === 3 ? '@words' : '%data'}, i32 ${index}
  %${name} = load volatile ${type}, ptr addrspace(${space}) %${name}.at`;

describe('the memory findings', () => {
  const types = { i8: 1, i16: 2, i32: 4, i64: 8, '<4 x i32>': 16 };
  const patterns = fc.record({
    type: fc.constantFrom(...Object.keys(types)),
    group: fc.constantFrom(1, 1, 2, 8),
    stride: fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom(8, 16, 32, 64)),
    lanes: fc.constantFrom(32, 32, 16, 5),
  });

  async function findAndRun(space: number, { type, group, stride, lanes }) {
    const text = kernel(`
      %row = udiv i32 %tid, ${group}
      %index = mul i32 %row, ${stride}
      %runs = icmp ult i32 %tid, ${lanes}
      br i1 %runs, label %access, label %done
    access: ${load(type, space)}
      br label %done
    done:`);
    const launch = {
      kernel: 'k',
      grid: [1, 1, 1],
      block: [32, 1, 1],
      args: [
        { type: 'i32', length: 8192 },
        { type: 'i32', value: 0 },
      ],
    };
    const { completed, counts } = runKernel(await openDocument(text), JSON.stringify(launch), { level: 0 });
    assert.ok(completed);
    return { found: (await messagesOf(text)).join(), counts };
  }

  it('give the degree of conflict that the simulator counts', async () => {
    await fc.assert(
      fc.asyncProperty(patterns, async (pattern) => {
        const { found, counts } = await findAndRun(3, pattern);
        const extra = Number(/(\d+)-way/.exec(found)?.[1] ?? 1) - 1;
        // A wide access is served in phases, and the simulator adds up their conflicts.
        const phases = Math.max(1, types[pattern.type] / 4);
        assert.ok(
          extra <= counts.bankConflicts && counts.bankConflicts <= phases * extra,
          `${counts.bankConflicts}: ${found}`,
        );
      }),
      { seed: 1, numRuns: 80 },
    );
  });

  it('give the sectors that the simulator counts, and miss no access that wastes half of eight', async () => {
    await fc.assert(
      fc.asyncProperty(patterns, async (pattern) => {
        const { found, counts } = await findAndRun(1, pattern);
        const bytes = Math.ceil(pattern.lanes / pattern.group) * types[pattern.type];
        const isWasteful = counts.globalSectors >= 8 && 2 * bytes <= 32 * counts.globalSectors;
        assert.equal(
          /touches (\d+) sectors/.exec(found)?.[1],
          isWasteful ? String(counts.globalSectors) : undefined,
        );
      }),
      { seed: 2, numRuns: 80 },
    );
  });

  it('name a padding that ends the conflict', async () => {
    const text = example('transpose.ll');
    assert.deepEqual(await messagesOf(text), [
      'bank-conflict: this access to `@tile` has a 32-way bank conflict; pad its rows from 32 to 33 elements',
    ]);
    assert.deepEqual(await messagesOf(text.replaceAll('32 x float', '33 x float')), []);
    assert.match(
      (await messagesOf(kernel(`%index = mul i32 %tid, 64 ${load('i32', 3)}`))).join(),
      /add 4 bytes of padding after every 256$/,
    );
  });

  it('say which block they assume, where its shape is open', async () => {
    const [message] = await messagesOf(example('transpose.ll').replace('"nvvm.reqntid"="32,32"', ''));
    assert.match(message, /^bank-conflict: in a block 32 threads wide, .* 32-way/);
  });

  it('follow calls, and pass a bounds test', async () => {
    const callee = `define internal void @read(ptr addrspace(1) %data, i32 %index) { ${load('i32', 1)}\n ret void\n}`;
    const body = `%index = mul i32 %tid, 8
      %fits = icmp slt i32 %tid, %n
      br i1 %fits, label %access, label %done
    access:
      call void @read(ptr addrspace(1) %data, i32 %index)
      br label %done
    done:`;
    assert.match(
      (await messagesOf(callee + kernel(body, ''))).join(),
      /^uncoalesced-access: a warp touches 32 sectors/,
    );
    assert.deepEqual(await messagesOf(callee + kernel(body.replace('slt', 'eq'), '')), []);
  });

  it('are silent on an unknown stride, a broadcast, and fields that are read together', async () => {
    const fields = [0, 1, 2, 3].map((i) => `\n %index${i} = add i32 %index, ${i}`);
    for (const space of [1, 3]) {
      const together = fields
        .map((field, i) => field + load('i32', space, `%index${i}`, `field${i}`))
        .join('');
      for (const body of [
        `%index = mul i32 %tid, %n ${load('i32', space)}`,
        load('i32', space, '%n'),
        `%index = mul i32 %tid, 4 ${together}`,
      ])
        assert.deepEqual(await messagesOf(kernel(body)), []);
    }
  });
});
