import {
  CancellationTokenSource,
  Disposable,
  EventEmitter,
  Uri,
  window,
  workspace,
  type CancellationToken,
  type TextDocumentContentProvider,
} from 'vscode';
import type { OptimizeResult } from '../../server/src/lsp/protocol';
import { columnBeside, fileNameOf, findOpenDocument, viewTitle } from './editors';
import type { KernelChoice } from './kernel-choice';
import { messageOf } from './notifications';

const debounceMilliseconds = 150;
const mostReasons = 20;

export interface ViewQuery {
  readonly source: string;
  readonly kernel?: string;
}

export function reasonsIn({ diagnostics }: Pick<OptimizeResult, 'diagnostics'>): string[] {
  return diagnostics
    .slice(0, mostReasons)
    .map(({ range, message }) => `line ${range.start.line + 1}: ${message}`);
}

const asComments = (uri: Uri, lines: readonly string[]): string =>
  lines
    .flatMap((line) => line.split(/[\r\n]+/))
    .map((line) => `${uri.path.endsWith('.ll') ? ';' : '//'} ${line}\n`)
    .join('');

/** Text that is made from a kernel, read-only beside its source, and kept up with it. */
export abstract class LiveViews<Query extends object> implements TextDocumentContentProvider {
  private readonly changed = new EventEmitter<Uri>();
  private readonly requests = new Map<string, CancellationTokenSource>();
  private readonly subscriptions: Disposable;
  private debounce: NodeJS.Timeout | undefined;
  readonly onDidChange = this.changed.event;

  constructor(private readonly scheme: string) {
    this.subscriptions = Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidChangeTextDocument(
        ({ document }) => !document.uri.scheme.startsWith('warplens') && this.refreshSoon(),
      ),
      workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('warplens') && this.refreshSoon(),
      ),
    );
  }

  /** The text, or the lines that say why there is none. */
  protected abstract render(query: ViewQuery & Query, token: CancellationToken): Promise<string | string[]>;

  protected async open(choice: KernelChoice, ending: string, own: Query): Promise<void> {
    const query = JSON.stringify({ source: choice.source.uri.toString(), kernel: choice.kernel, ...own });
    const uri = Uri.from({
      scheme: this.scheme,
      path: `/${viewTitle(choice.source.uri, choice.kernel)}.${ending}`,
      query,
    });
    this.changed.fire(uri);
    await window.showTextDocument(uri, { viewColumn: columnBeside(choice.source.uri), preserveFocus: true });
  }

  async provideTextDocumentContent(uri: Uri): Promise<string> {
    const query = JSON.parse(uri.query) as ViewQuery & Query;
    const source = Uri.parse(query.source);
    if (!findOpenDocument(source))
      return asComments(uri, [`${fileNameOf(source)} is closed. Open it to go on.`]);
    const request = new CancellationTokenSource();
    this.requests.get(uri.query)?.cancel();
    this.requests.set(uri.query, request);
    try {
      const content = await this.render(query, request.token);
      return typeof content === 'string' ? content : asComments(uri, content);
    } catch (error) {
      // A newer request is on its way, and until then the old text is better than a flicker.
      const old = request.token.isCancellationRequested ? findOpenDocument(uri)?.getText() : undefined;
      return old ?? asComments(uri, [`No IR: ${messageOf(error)}`]);
    }
  }

  dispose(): void {
    clearTimeout(this.debounce);
    this.subscriptions.dispose();
  }

  refreshSoon(): void {
    clearTimeout(this.debounce);
    this.debounce = setTimeout(() => {
      for (const { uri } of workspace.textDocuments) if (uri.scheme === this.scheme) this.changed.fire(uri);
    }, debounceMilliseconds);
  }
}
