import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  DiagnosticSeverity,
  Range,
  type Diagnostic,
  type PublishDiagnosticsParams,
} from 'vscode-languageserver';
import { folderWith, lineOf } from '../cli/product';
import { withSession, type Session } from '../lsp/session';
import { checksumOf, describedIr, sourceText } from './inputs';

/** Opens the IR beside its source, and follows what is published for each file. */
function open(session: Session, ir: string) {
  const file = path.join(session.folder, 'k.cu');
  writeFileSync(file, sourceText);
  const byUri = new Map<string, Diagnostic[]>();
  session.connection.onNotification(
    'textDocument/publishDiagnostics',
    ({ uri, diagnostics }: PublishDiagnosticsParams) => {
      byUri.set(uri, diagnostics);
    },
  );
  void session.open(ir);
  const marksWhen = async (holds: (marks: Diagnostic[]) => boolean): Promise<Diagnostic[]> => {
    for (let tries = 0; tries < 500; tries++, await sleep(40)) {
      const marks = byUri.get(pathToFileURL(file).href);
      if (marks && holds(marks)) return marks;
    }
    throw new Error(`got ${JSON.stringify([...byUri])}`);
  };
  return { file, byUri, marksWhen };
}

describe('squiggles in the source', () => {
  it(
    'follow the IR, turn stale with the source, and go when the IR closes',
    withSession(async (session) => {
      const ir = describedIr({ checksum: checksumOf(sourceText) });
      const { file, byUri, marksWhen } = open(session, ir);
      const [mark] = await marksWhen((marks) => marks.length === 1);
      assert.deepEqual([mark?.code, mark?.range], ['divergent-barrier', Range.create(1, 2, 1, 12)]);
      assert.doesNotMatch(String(mark?.message), /stale/);
      assert.deepEqual(
        byUri
          .get(session.uri)?.[0]
          ?.relatedInformation?.slice(-2)
          .map(({ message }) => message),
        ['compiled from here', 'inlined here'],
      );

      writeFileSync(file, `// new\n${sourceText}`);
      const [stale] = await marksWhen(([first]) => /stale/.test(String(first?.message)));
      assert.equal(stale?.severity, DiagnosticSeverity.Information);

      session.replaceLine(lineOf(ir, 'call void'), '');
      await marksWhen((marks) => marks.length === 0);
      session.edit(undefined, ir);
      await marksWhen((marks) => marks.length === 1);
      session.close();
      await marksWhen((marks) => marks.length === 0);
    }),
  );

  it(
    'go to the call, when the fault was inlined from outside the workspace',
    withSession(async (session) => {
      const library = path.join(folderWith({ 'wait.h': sourceText }), 'wait.h').replaceAll('\\', '/');
      const { byUri, marksWhen } = open(session, describedIr({ library }));
      const [mark] = await marksWhen((marks) => marks.length === 1);
      assert.equal(mark?.range.start.line, lineOf(sourceText, '    wait();'));
      assert.equal(byUri.has(pathToFileURL(library).href), false);
    }),
  );
});
