import type { CodeLens } from 'vscode-languageserver';
import { UsageError } from '../base/errors';
import { SourceDocument } from '../engine';
import type { OpenDocument } from './documents';
import { Commands } from './protocol';
import { reportLens } from './report-lens';
import type { Services } from './services';

const showPtx = { title: 'Show PTX', command: Commands.ShowPtx };
const run = { title: 'Run', command: Commands.Run };

function lensesOf({ uri, content }: OpenDocument): CodeLens[] {
  const actions = content instanceof SourceDocument ? [showPtx, run] : [run];
  return content
    .kernels()
    .flatMap(({ name, nameRange }) => [
      ...actions.map((action) => ({ range: nameRange, command: { ...action, arguments: [uri, name] } })),
      reportLens(nameRange, { uri, kernel: name }),
    ]);
}

export function provideCodeLenses({ connection, documents }: Services): void {
  connection.onCodeLens(({ textDocument }): CodeLens[] => {
    const document = documents.find(textDocument.uri);
    try {
      return document ? lensesOf(document) : [];
    } catch (error) {
      if (error instanceof UsageError) return []; // PTX in the middle of an edit.
      throw error;
    }
  });
}
