import { OverviewRulerLane, Range, TextEditorRevealType, ThemeColor, window, type TextEditor } from 'vscode';
import { editorsOf } from '../editors';
import type { PtxView } from './view';

/** Highlights the PTX of the source's selected lines, and dims PTX that is out of date. */
export class PtxMarks {
  private readonly highlight = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor('editor.wordHighlightStrongBackground'),
    overviewRulerColor: new ThemeColor('editorOverviewRuler.wordHighlightStrongForeground'),
    overviewRulerLane: OverviewRulerLane.Center,
  });
  private readonly dim = window.createTextEditorDecorationType({ opacity: '0.4' });

  paint(editor: TextEditor, view: PtxView): void {
    const sources = editorsOf(view.source);
    const source = sources.find((candidate) => candidate === window.activeTextEditor) ?? sources[0];
    const lines = source ? view.linesFrom(source.selection.start.line, source.selection.end.line) : [];
    const ranges = lines.map((line) => new Range(line, 0, line, 0));
    editor.setDecorations(this.highlight, ranges);
    editor.setDecorations(this.dim, view.lagging ? [new Range(0, 0, editor.document.lineCount, 0)] : []);
    // Whoever is reading in the PTX keeps their place.
    if (ranges[0] && source === window.activeTextEditor) {
      editor.revealRange(ranges[0], TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    this.highlight.dispose();
    this.dim.dispose();
  }
}
