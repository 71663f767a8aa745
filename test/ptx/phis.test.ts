import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compile, run } from './harness';

const [blockCount, variableCount, threads, fuel] = [4, 4, 8, 12];
const variables = Array.from({ length: variableCount }, (_, index) => index);

/**
 * A block has a phi for each variable, and computes one more value from two of them. An edge hands
 * any of those, or a constant, to each phi of its target. That makes swaps, cycles and lost copies.
 */
const choice = fc.nat(variableCount + 1);
const edge = fc.record({
  target: fc.nat(blockCount - 1),
  values: fc.array(choice, { minLength: variableCount, maxLength: variableCount }),
});
const block = fc
  .record({ left: fc.nat(variableCount - 1), right: fc.nat(variableCount - 1), edges: fc.tuple(edge, edge) })
  .filter(({ edges }) => edges[0].target !== edges[1].target);
const programs = fc.array(block, { minLength: blockCount, maxLength: blockCount });
type Program = typeof programs extends fc.Arbitrary<infer T> ? T : never;

function textOf(program: Program): string {
  const valueIn = (from: number, chosen: number): string =>
    chosen > variableCount ? '7' : `%v${from}.${chosen}`;
  const blocks = program.map(({ left, right, edges }, index) => {
    const incoming = program.flatMap((source, from) =>
      source.edges.filter(({ target }) => target === index).map(({ values }) => ({ from, values })),
    );
    const phi = (name: string, first: string, inputs: string[]): string =>
      `${name} = phi i32 ${[`[ ${index === 0 ? first : 'poison'}, %entry ]`, ...inputs].join(', ')}`;
    const phis = variables.map((variable) =>
      phi(
        `%v${index}.${variable}`,
        variable === 0 ? '%tid' : String(variable),
        incoming.map(({ from, values }) => `[ ${valueIn(from, values[variable] ?? 0)}, %next${from} ]`),
      ),
    );
    const stores = variables.map(
      (
        variable,
      ) => `%at${index}.${variable} = getelementptr [${variableCount} x i32], ptr %out, i32 %tid, i32 ${variable}
        store i32 %v${index}.${variable}, ptr %at${index}.${variable}`,
    );
    return `block${index}:
      ${phis.join('\n')}
      ${phi(
        `%fuel${index}`,
        String(fuel),
        incoming.map(({ from }) => `[ %less${from}, %next${from} ]`),
      )}
      %triple${index} = mul i32 %v${index}.${left}, 3
      %v${index}.${variableCount} = add i32 %triple${index}, %v${index}.${right}
      %less${index} = sub i32 %fuel${index}, 1
      %done${index} = icmp eq i32 %less${index}, 0
      br i1 %done${index}, label %end${index}, label %next${index}
    next${index}:
      %odd${index} = trunc i32 %v${index}.${variableCount} to i1
      br i1 %odd${index}, label %block${edges[1].target}, label %block${edges[0].target}
    end${index}:
      ${stores.join('\n')}
      ret void`;
  });
  const neverTaken = program.slice(1).map((_, index) => `i32 ${threads + index}, label %block${index + 1}`);
  return `define ptx_kernel void @test(ptr %out) {
    entry:
      %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      switch i32 %tid, label %block0 [ ${neverTaken.join(' ')} ]
    ${blocks.join('\n')}
    }`;
}

function interpret(program: Program, thread: number): number[] {
  let [current, values] = [0, variables.map((variable) => variable || thread)];
  for (let left = fuel - 1; left > 0; left--) {
    const step = program[current];
    assert.ok(step);
    const sum = (3 * (values[step.left] ?? 0) + (values[step.right] ?? 0)) | 0;
    const [available, taken] = [[...values, sum, 7], step.edges[sum & 1 ? 1 : 0]];
    [current, values] = [taken.target, taken.values.map((chosen) => available[chosen] ?? 0)];
  }
  return values;
}

describe('phi elimination', () => {
  it('keeps the meaning of random graphs of phis', async () => {
    const property = fc.asyncProperty(programs, async (program) => {
      const output = run(await compile(textOf(program)), threads, [
        { type: 'i32', length: threads * variableCount },
      ]);
      assert.deepEqual(
        output,
        Array.from({ length: threads }, (_, thread) => interpret(program, thread)).flat(),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('keeps the old value of a phi for the exit of its loop', async () => {
    const text = `define ptx_kernel void @test(ptr %out) {
      entry:
        br label %loop
      loop:
        %old = phi i32 [ 1, %entry ], [ %new, %loop ]
        %new = mul i32 %old, 3
        %more = icmp ult i32 %new, 100
        br i1 %more, label %loop, label %end
      end:
        store i32 %old, ptr %out
        ret void
      }`;
    assert.deepEqual(run(await compile(text), 1, [{ type: 'i32', length: 1 }]), [81]);
  });
});
