import { randomBytes } from 'node:crypto';
import { CancellationTokenSource, window, type TextDocument, type WebviewPanel } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { html } from '../../../server/src/base/html';
import { splitLines } from '../../../server/src/base/span';
import { Requests, type ReportParams, type ReportResult } from '../../../server/src/lsp/protocol';
import type { LaunchShape } from '../../../server/src/resources/model';
import { editorPage } from '../../../server/src/resources/page/page';
import type { FromPage, ToPage } from '../../../server/src/resources/page/scripts';
import { kernelSection } from '../../../server/src/resources/page/sections';
import { columnBeside, fileNameOf, revealLine } from '../editors';
import { messageOf } from '../notifications';
import { launchShapeOf, shapeInFields } from './launch-shape';

const debounceMilliseconds = 120;
const mostReasons = 20;

function excuse(text: string, reasons: ReportResult['diagnostics'] = []): ToPage {
  const items = reasons
    .slice(0, mostReasons)
    .map(
      ({ range: { start }, message }) =>
        html`<li><a href="#L${start.line + 1}">line ${start.line + 1}</a>: ${String(message)}</li>`,
    );
  return {
    status: '',
    markup: html`<p>No report: ${text}</p>
      <ul class="findings">
        ${items}
      </ul>`.markup,
  };
}

/** The report on one kernel, or the reason why there is none, kept up with its source. */
export class ReportView {
  readonly panel: WebviewPanel;
  private fields: LaunchShape = {};
  private request: CancellationTokenSource | undefined;
  private debounce: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: LanguageClient,
    public source: TextDocument,
    readonly kernel: string,
  ) {
    // The fields and the scroll position must outlast a visit to another tab.
    const options = {
      enableScripts: true,
      enableFindWidget: true,
      retainContextWhenHidden: true,
      localResourceRoots: [],
    };
    this.panel = window.createWebviewPanel(
      'warplens.report',
      `Report: ${kernel}`,
      { viewColumn: columnBeside(source.uri), preserveFocus: true },
      options,
    );
    this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    this.panel.onDidDispose(() => this.cancel());
    this.panel.webview.html = editorPage(randomBytes(16).toString('hex'));
  }

  /** The page is dimmed until then. */
  refreshSoon(): void {
    this.cancel();
    this.tell({ status: 'Compiling…' });
    this.debounce = setTimeout(() => void this.refresh(), debounceMilliseconds);
  }

  async refresh(): Promise<void> {
    this.cancel();
    const request = (this.request = new CancellationTokenSource());
    const content = await this.render(request).catch((error: unknown) => excuse(messageOf(error)));
    if (!request.token.isCancellationRequested) this.tell(content);
  }

  private cancel(): void {
    clearTimeout(this.debounce);
    this.request?.cancel();
  }

  private tell(message: ToPage): void {
    void this.panel.webview.postMessage(message);
  }

  private receive(message: FromPage): void {
    if (message.kind === 'reveal') return void revealLine(this.source.uri, message.line);
    this.fields = message.kind === 'launch' ? shapeInFields(message) : {};
    this.refreshSoon();
  }

  private async render({ token }: CancellationTokenSource): Promise<ToPage> {
    const { source, kernel, fields } = this;
    const name = fileNameOf(source.uri);
    if (source.isClosed) return excuse(`${name} is closed. Open it to go on.`);
    const saved = await launchShapeOf(source.uri, kernel);
    const params: ReportParams = {
      textDocument: { uri: source.uri.toString() },
      kernel,
      block: fields.block ?? saved.block,
      dynamicSharedBytes: fields.dynamicSharedBytes ?? saved.dynamicSharedBytes,
    };
    const { kernels, diagnostics, isMeasuring, toolProblem } = await this.client.sendRequest<ReportResult>(
      Requests.Report,
      params,
      token,
    );
    const [report] = kernels;
    if (!report)
      return excuse(
        diagnostics.length > 0 ? `${name} cannot be compiled.` : `${name} has no kernel ${kernel}.`,
        diagnostics,
      );
    const lines = splitLines(source.getText());
    return {
      markup: kernels.map((each) => kernelSection(each, lines).markup).join(''),
      status: isMeasuring ? 'Running ptxas…' : (toolProblem ?? ''),
      placeholders: {
        block: params.block?.join() ?? String(report.occupancy.blockSize),
        dynamicShared: String(report.dynamicSharedBytes ?? 'unknown'),
      },
    };
  }
}
