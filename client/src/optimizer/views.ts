import {
  CancellationTokenSource,
  Disposable,
  EventEmitter,
  Uri,
  window,
  workspace,
  type TextDocumentContentProvider,
} from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type OptimizeParams, type OptimizeResult } from '../../../server/src/lsp/protocol';
import { columnBeside, fileNameOf, findOpenDocument } from '../editors';
import type { KernelChoice } from '../kernel-choice';
import { messageOf } from '../notifications';

const scheme = 'warplens-optimized';
const debounceMilliseconds = 150;
const mostReasons = 20;

interface ViewQuery {
  readonly source: string;
  readonly kernel?: string;
  /** 0 for the IR as Tile IR is lowered to it. */
  readonly level?: 0;
}

export function fileTitle({ source, kernel }: KernelChoice): string {
  return (kernel ?? fileNameOf(source.uri)).replace(/[^\w$.-]/g, '_');
}

export function reasonsIn({ diagnostics }: OptimizeResult): string[] {
  return diagnostics
    .slice(0, mostReasons)
    .map(({ range, message }) => `line ${range.start.line + 1}: ${message}`);
}

const asComments = (lines: readonly string[]): string =>
  lines
    .flatMap((line) => line.split(/[\r\n]+/))
    .map((line) => `; ${line}\n`)
    .join('');

/** The optimized IR of a kernel, read-only beside its source, and kept up with it. */
export class OptimizedViews implements TextDocumentContentProvider {
  private readonly changed = new EventEmitter<Uri>();
  private readonly requests = new Map<string, CancellationTokenSource>();
  private readonly subscriptions: Disposable;
  private debounce: NodeJS.Timeout | undefined;
  readonly onDidChange = this.changed.event;

  constructor(private readonly client: LanguageClient) {
    this.subscriptions = Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidChangeTextDocument(
        ({ document }) => document.uri.scheme !== scheme && this.refreshSoon(),
      ),
      workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('warplens') && this.refreshSoon(),
      ),
    );
  }

  async show(choice: KernelChoice, level?: 0): Promise<void> {
    const query: ViewQuery = { source: choice.source.uri.toString(), kernel: choice.kernel, level };
    const uri = Uri.from({
      scheme,
      path: `/${fileTitle(choice)}.${level === 0 ? 'nvvm' : 'optimized'}.ll`,
      query: JSON.stringify(query),
    });
    this.changed.fire(uri);
    await window.showTextDocument(uri, { viewColumn: columnBeside(choice.source.uri), preserveFocus: true });
  }

  async provideTextDocumentContent(uri: Uri): Promise<string> {
    const { source, kernel, level } = JSON.parse(uri.query) as ViewQuery;
    if (!findOpenDocument(Uri.parse(source)))
      return asComments([`${fileNameOf(Uri.parse(source))} is closed. Open it to go on.`]);
    const request = new CancellationTokenSource();
    this.requests.get(uri.query)?.cancel();
    this.requests.set(uri.query, request);
    try {
      const params: OptimizeParams = { textDocument: { uri: source }, kernel, level };
      const result = await this.client.sendRequest<OptimizeResult>(Requests.Optimize, params, request.token);
      return (
        result.ir ??
        asComments([
          `This cannot be ${level === 0 ? 'lowered' : 'optimized'} for ${result.arch}.`,
          ...reasonsIn(result),
        ])
      );
    } catch (error) {
      // A newer request is on its way, and until then the old text is better than a flicker.
      const old = request.token.isCancellationRequested ? findOpenDocument(uri)?.getText() : undefined;
      return old ?? asComments([`No IR: ${messageOf(error)}`]);
    }
  }

  dispose(): void {
    clearTimeout(this.debounce);
    this.subscriptions.dispose();
  }

  refreshSoon(): void {
    clearTimeout(this.debounce);
    this.debounce = setTimeout(() => {
      for (const { uri } of workspace.textDocuments) if (uri.scheme === scheme) this.changed.fire(uri);
    }, debounceMilliseconds);
  }
}
