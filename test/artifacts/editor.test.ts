import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Range, WorkDoneProgress, type CodeAction } from 'vscode-languageserver';
import { Commands, Requests, type TuneResult } from '../../server/src/lsp/protocol';
import { folderWith } from '../cli/product';
import { withSession } from '../lsp/session';
import { slowCopy } from './kernels';

describe('tuning in an editor', () => {
  before(() => (process.env.WARPLENS_CACHE_DIR = folderWith()));
  after(() => delete process.env.WARPLENS_CACHE_DIR);

  it(
    'shows progress, and offers the winner until the kernel changes',
    withSession(
      async (session) => {
        const told: string[] = [];
        session.connection.onRequest('window/workDoneProgress/create', ({ token }) => {
          session.connection.onProgress(WorkDoneProgress.type, token, ({ kind }) => told.push(kind));
          return null;
        });
        const fixesAt = (line: number) =>
          session.request<CodeAction[]>('textDocument/codeAction', {
            range: Range.create(line, 0, line, 0),
            context: { diagnostics: [], only: ['quickfix'] },
          });
        await session.open(slowCopy, 'k.tile', 'tile');
        assert.deepEqual(await fixesAt(1), []);
        const { verdict, edits } = await session.request<TuneResult>(Requests.Tune, { kernel: 'copy' });
        assert.match(verdict, /^By the model, copy on sm_80 costs \d+% less/);
        assert.deepEqual([told[0], told.at(-1)], ['begin', 'end']);
        assert.deepEqual((await fixesAt(1))[0]?.edit?.changes?.[session.uri], edits);

        session.replaceLine(0, '// One more\n// line.');
        const moved = (await fixesAt(2))[0]?.edit?.changes?.[session.uri] ?? [];
        assert.equal(moved[0]?.range.start.line, 2);
        for (const { range, newText } of moved) session.edit(range, newText);
        assert.deepEqual([await session.codes(), await fixesAt(2)], [[], []]);
      },
      { window: { workDoneProgress: true } },
    ),
  ).timeout(60_000);

  it(
    'shows the ranking in an editor that has no views of its own',
    withSession(
      async (session) => {
        const shown = new Promise<string>((resolve) =>
          session.connection.onRequest('window/showDocument', ({ uri }) => {
            resolve(readFileSync(fileURLToPath(uri), 'utf8'));
            return { success: true };
          }),
        );
        await session.open(slowCopy, 'k.tile', 'tile');
        await session.request('workspace/executeCommand', {
          command: Commands.Tune,
          arguments: [session.uri, 'copy'],
        });
        assert.match(await shown, /The ranking is modelled/);
      },
      { window: { showDocument: { support: true } } },
    ),
  ).timeout(60_000);
});
