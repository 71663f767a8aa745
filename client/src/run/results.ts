import {
  commands,
  Disposable,
  type ViewColumn,
  window,
  workspace,
  type TextDocument,
  type WebviewPanel,
} from 'vscode';
import { columnBeside, revealLine } from '../editors';
import { LineCounts } from './line-counts';
import { reportPage, revealCommand, type Report } from './report';

interface Shown {
  readonly source: TextDocument;
  readonly report: Report;
  readonly lineCounts: LineCounts;
}

/** The last run's results: a page beside the source, and counts on its lines until it is edited. */
export class RunResults {
  private panel: WebviewPanel | undefined;
  /** Absent once the results no longer fit the source. */
  private current: Shown | undefined;
  private readonly subscriptions = Disposable.from(
    commands.registerCommand(revealCommand, (line: number) => this.reveal(line)),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.lapse(document);
    }),
    workspace.onDidCloseTextDocument((document) => this.lapse(document)),
  );

  show(source: TextDocument, report: Report): void {
    this.forget();
    const outdated = source.isClosed || source.version !== report.result.version;
    if (!outdated) this.current = { source, report, lineCounts: new LineCounts(source, report.result.lines) };
    const column = columnBeside(source.uri);
    this.panel?.reveal(column, true);
    this.panel ??= this.createPanel(column);
    this.panel.title = `Run: ${report.kernel}`;
    this.panel.webview.html = reportPage(report, outdated);
  }

  /** Takes the results away, so that they cannot pass for those of a run that failed to start. */
  close(): void {
    this.panel?.dispose();
  }

  dispose(): void {
    this.close();
    this.subscriptions.dispose();
  }

  private createPanel(viewColumn: ViewColumn): WebviewPanel {
    const options = { enableCommandUris: [revealCommand], localResourceRoots: [], enableFindWidget: true };
    const panel = window.createWebviewPanel(
      'warplens.run',
      'Run',
      { viewColumn, preserveFocus: true },
      options,
    );
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.forget();
    });
    return panel;
  }

  private forget(): void {
    this.current?.lineCounts.dispose();
    this.current = undefined;
  }

  private lapse(document: TextDocument): void {
    if (this.current?.source !== document) return;
    if (this.panel) this.panel.webview.html = reportPage(this.current.report, true);
    this.forget();
  }

  private async reveal(line: number): Promise<void> {
    if (this.current) await revealLine(this.current.source.uri, line);
  }
}
