import assert from 'node:assert/strict';
import { Range } from 'vscode-languageserver';
import { Requests } from '../../server/src/lsp/protocol';
import { lineOf } from '../cli/product';
import { lateFault } from '../passes/late-fault';
import { withSession } from './session';

const faultLine = lineOf(lateFault, 'wmma');
const placesOf = ({ diagnostics }) => diagnostics.map(({ code, range }) => [code, range.start.line]);

async function waitForLateFault(session) {
  let published = await session.diagnostics();
  while (published.diagnostics.length === 0) published = await session.nextDiagnostics();
  return published;
}

describe('the optimizer in the language server', () => {
  it(
    'gives the optimized IR, and each pass that changed the kernel',
    withSession(async (session) => {
      await session.open(lateFault);
      const { ir, passes } = await session.request(Requests.Optimize, { kernel: 'tile', passes: true });
      assert.match(ir, /i32 17\)/);
      assert.doesNotMatch(ir, /@other|@stride\(/);
      const inlining = passes.find(({ pass }) => pass === 'inline');
      assert.deepEqual(
        [inlining.before.includes('@stride('), inlining.after.includes('@stride(')],
        [true, false],
      );
      assert.ok(passes.every(({ function: name, before, after }) => name === 'tile' && before !== after));
    }),
  );

  it(
    'says why there is none',
    withSession(async (session) => {
      await session.open(lateFault.replace('%ldm)', '%missing)'));
      const result = await session.request(Requests.Optimize, { kernel: 'tile' });
      assert.equal(result.ir, null);
      assert.deepEqual(placesOf(result), [['undefined-symbol', faultLine]]);
    }),
  );

  it(
    'puts remarks on their lines, unless they are turned off',
    withSession(async (session) => {
      await session.open(lateFault);
      const remarks = async () =>
        (await session.request('textDocument/inlayHint', { range: Range.create(0, 0, 99, 0) }))
          .filter(({ label }) => /inlined/.test(label))
          .map(({ position }) => position.line);
      assert.deepEqual(await remarks(), [faultLine - 1]);
      session.set('warplens.remarks', false);
      assert.deepEqual(await remarks(), []);
    }),
  );

  it(
    'publishes a late fault, moves it with edits of another kernel, and drops it with an edit of its callee',
    withSession(async (session) => {
      assert.deepEqual(placesOf(await session.open(lateFault)), []);
      assert.deepEqual(placesOf(await waitForLateFault(session)), [['wmma-ldm', faultLine]]);

      const store = lineOf(lateFault, 'store i32 1');
      session.edit(Range.create(store, 0, store, 0), '\n\n');
      assert.deepEqual(placesOf(await session.diagnostics()), [['wmma-ldm', faultLine + 2]]);

      session.replaceLine(lineOf(lateFault, 'ret i32 %stride'), '  ret i32 16');
      assert.deepEqual(placesOf(await session.diagnostics()), []);
    }),
  );
});
