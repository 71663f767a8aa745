import {
  Disposable,
  EventEmitter,
  languages,
  Uri,
  window,
  workspace,
  type TextDocument,
  type TextDocumentContentProvider,
} from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { columnBeside } from '../editors';
import type { KernelChoice } from '../kernel-choice';
import { addressOf, scheme, uriOf } from './address';
import { PtxMarks } from './marks';
import { PtxView } from './view';

/** The read-only PTX documents, each beside its source. */
export class PtxViews implements TextDocumentContentProvider {
  private readonly views = new Map<string, PtxView>();
  private readonly marks = new PtxMarks();
  private readonly changed = new EventEmitter<Uri>();
  private readonly subscriptions: Disposable;
  readonly onDidChange = this.changed.event;

  constructor(private readonly client: LanguageClient) {
    this.subscriptions = Disposable.from(
      this.marks,
      this.changed,
      workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme === scheme) this.paint();
        else if (contentChanges.length > 0) this.sourceChanged(document.uri);
      }),
      // The server publishes anew when the target changes and when it restarts.
      languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.sourceChanged(uri))),
      // VS Code ignores a change that is announced while the document is still opening.
      workspace.onDidOpenTextDocument(({ uri }) => {
        if (uri.scheme === scheme) this.changed.fire(uri);
      }),
      workspace.onDidCloseTextDocument((document) => this.closed(document)),
      window.onDidChangeTextEditorSelection(() => this.paint()),
      window.onDidChangeActiveTextEditor(() => this.paint()),
      window.onDidChangeVisibleTextEditors(() => this.paint()),
    );
  }

  async show({ source, kernel }: KernelChoice, isSass?: true): Promise<void> {
    const uri = uriOf({ source: source.uri.toString(), kernel, isSass });
    await window.showTextDocument(uri, { viewColumn: columnBeside(source.uri), preserveFocus: true });
  }

  provideTextDocumentContent(uri: Uri): string {
    return (this.views.get(uri.toString()) ?? this.open(uri)).text;
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const view of this.views.values()) view.dispose();
  }

  private open(uri: Uri): PtxView {
    const view = new PtxView(this.client, addressOf(uri) ?? { source: '' }, () => {
      this.changed.fire(uri);
      this.paint();
    });
    this.views.set(uri.toString(), view);
    void view.refresh();
    return view;
  }

  private closed({ uri }: TextDocument): void {
    this.views.get(uri.toString())?.dispose();
    this.views.delete(uri.toString());
    this.sourceChanged(uri);
    this.paint();
  }

  private sourceChanged(source: Uri): void {
    for (const view of this.views.values()) {
      if (view.source.toString() === source.toString()) view.refreshSoon();
    }
  }

  private paint(): void {
    this.marks.paint(this.views);
  }
}
