import type { CodeLens, Command } from 'vscode-languageserver';
import { UsageError } from '../base/errors';
import { SourceDocument } from '../engine';
import type { OpenDocument } from './documents';
import { Commands } from './protocol';
import { reportLens } from './report-lens';
import type { Services } from './services';

const showPtx = { title: 'Show PTX', command: Commands.ShowPtx };
const showNvvmIr = { title: 'Show NVVM IR', command: Commands.ShowNvvmIr };
const inspectTargetIr = { title: 'Inspect target IR', command: Commands.InspectTargetIr };
const showOptimizedIr = { title: 'Show optimized IR', command: Commands.ShowOptimizedIr };
const showPasses = { title: 'Show passes', command: Commands.ShowPasses };
const run = { title: 'Run', command: Commands.Run };

function lensesOf({ uri, content }: OpenDocument): CodeLens[] {
  const [first, last] =
    content instanceof SourceDocument
      ? [
          [showPtx, run],
          [
            ...(content.language === 'llvm' ? [] : [inspectTargetIr, showNvvmIr]),
            showOptimizedIr,
            showPasses,
          ],
        ]
      : [[run], []];
  return content.kernels().flatMap(({ name, nameRange }) => {
    const lensFor = (action: Command): CodeLens => ({
      range: nameRange,
      command: { ...action, arguments: [uri, name] },
    });
    return [...first.map(lensFor), reportLens(nameRange, { uri, kernel: name }), ...last.map(lensFor)];
  });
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
