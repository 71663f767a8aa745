import { CodeActionKind, type CodeAction, type Range } from 'vscode-languageserver';
import { UsageError } from '../../base/errors';
import { sectionsIn } from '../../engine/editing/navigation';
import { renumberValues } from '../../engine/editing/renaming';
import { Requests, type KernelsParams } from '../protocol';
import type { Services } from '../services';
import { fromView, toLspEdit, viewOf } from './views';

/** For the functions that a range touches, where their numbers are out of order or have gaps. */
export function renumberingActions(services: Services, uri: string, range: Range): CodeAction[] {
  const view = viewOf(services, uri);
  try {
    const edits = view ? renumberValues(view, sectionsIn(view, range)).map(toLspEdit) : [];
    return edits.length > 0
      ? [
          {
            title: 'Renumber values',
            kind: CodeActionKind.RefactorRewrite,
            edit: { changes: { [uri]: edits } },
          },
        ]
      : [];
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

export function provideRenumbering(services: Services): void {
  services.connection.onRequest(
    Requests.Renumber,
    fromView<KernelsParams, unknown>(services, (view) => renumberValues(view, view.sections).map(toLspEdit)),
  );
}
