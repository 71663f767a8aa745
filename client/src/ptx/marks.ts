import { OverviewRulerLane, Range, TextEditorRevealType, ThemeColor, window, type TextEditor } from 'vscode';
import { editorsOf } from '../editors';
import type { PtxView } from './view';

function selectedLines({ selection }: TextEditor): [first: number, last: number] {
  return [selection.start.line, selection.end.line];
}

/** Highlights the PTX of the selected IR, or the IR of the selected PTX, and dims PTX that is out of date. */
export class PtxMarks {
  private readonly highlight = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor('editor.wordHighlightStrongBackground'),
    overviewRulerColor: new ThemeColor('editorOverviewRuler.wordHighlightStrongForeground'),
    overviewRulerLane: OverviewRulerLane.Center,
  });
  private readonly dim = window.createTextEditorDecorationType({ opacity: '0.4' });
  private hasPainted = false;

  /** `views` are by URI. */
  paint(views: ReadonlyMap<string, PtxView>): void {
    if (views.size === 0 && !this.hasPainted) return;
    this.hasPainted = views.size > 0;
    const viewIn = (editor: TextEditor | undefined): PtxView | undefined =>
      views.get(editor?.document.uri.toString() ?? '');
    const active = window.activeTextEditor;
    const leading = viewIn(active);
    for (const editor of window.visibleTextEditors) {
      const view = viewIn(editor);
      if (view) {
        editor.setDecorations(this.dim, view.lagging ? [new Range(0, 0, editor.document.lineCount, 0)] : []);
        const sources = leading ? [] : editorsOf(view.source);
        const source = sources.find((candidate) => candidate === active) ?? sources[0];
        this.mark(editor, source ? view.linesFrom(...selectedLines(source)) : [], source === active);
      } else {
        const isSource = active && leading?.source.toString() === editor.document.uri.toString();
        this.mark(editor, isSource ? leading.originsOf(...selectedLines(active)) : [], true);
      }
    }
  }

  private mark(editor: TextEditor, lines: readonly number[], reveals: boolean): void {
    const ranges = lines.map((line) => new Range(line, 0, line, 0));
    editor.setDecorations(this.highlight, ranges);
    if (ranges[0] && reveals) editor.revealRange(ranges[0], TextEditorRevealType.InCenterIfOutsideViewport);
  }

  dispose(): void {
    this.highlight.dispose();
    this.dim.dispose();
  }
}
