import { ThemeColor, window, type DecorationOptions, type TextDocument } from 'vscode';
import type { RunResult } from '../../../server/src/lsp/protocol';
import { editorsOf } from '../editors';
import { describeCounts } from './count-words';

/** Shows a run's counts at the ends of the source's lines, until it is disposed. */
export class LineCounts {
  private readonly type = window.createTextEditorDecorationType({
    after: { color: new ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic', margin: '0 0 0 2em' },
  });
  private readonly subscription = window.onDidChangeVisibleTextEditors(() => this.paint());
  private readonly decorations: DecorationOptions[];

  constructor(
    private readonly source: TextDocument,
    lines: RunResult['lines'],
  ) {
    this.decorations = lines.map((counts) => {
      const { range } = source.lineAt(counts.line);
      return {
        range: range.with({ start: range.end }),
        renderOptions: { after: { contentText: describeCounts(counts) } },
      };
    });
    this.paint();
  }

  dispose(): void {
    this.subscription.dispose();
    this.type.dispose();
  }

  private paint(): void {
    for (const editor of editorsOf(this.source.uri)) editor.setDecorations(this.type, this.decorations);
  }
}
