import { randomBytes } from 'node:crypto';
import { Disposable, window, workspace, type TextDocument, type WebviewPanel } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { html, type Html } from '../../../server/src/base/html';
import { Requests, type ControlFlowParams, type ControlFlowResult } from '../../../server/src/lsp/protocol';
import { columnBeside, revealLine } from '../editors';
import { messageOf } from '../notifications';
import { drawGraph, graphStyle, mostBlocks } from './drawing';

const debounceMilliseconds = 250;

/** The page is written once and its content replaced, so that it keeps its scroll position. */
const script = `
  const editor = acquireVsCodeApi();
  const go = ({ target }) => {
    const line = target.closest?.('[data-line]')?.dataset.line;
    if (line) editor.postMessage(Number(line));
  };
  addEventListener('click', go);
  addEventListener('keydown', (event) => event.key === 'Enter' && go(event));
  addEventListener('message', ({ data }) => (document.querySelector('main').innerHTML = data));
  editor.postMessage('ready');`;

function page(): string {
  const nonce = randomBytes(16).toString('base64');
  return `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${graphStyle}</style></head>
    <body><p>Threads can part at a red, dashed edge. A block with a thick border has a barrier. Click a block to go to it.</p>
    <main></main><script nonce="${nonce}">${script}</script></body></html>`;
}

function contentOf(graph: ControlFlowResult): Html {
  const count = graph.blocks.length;
  return count > mostBlocks
    ? html`<p>This function has ${count} blocks. At most ${mostBlocks} are drawn.</p>`
    : drawGraph(graph);
}

class GraphView {
  private readonly panel: WebviewPanel;
  private debounce: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly client: LanguageClient,
    private readonly source: TextDocument,
    private readonly name: string,
  ) {
    const place = { viewColumn: columnBeside(source.uri), preserveFocus: true };
    this.panel = window.createWebviewPanel('warplens.controlFlow', `Control flow of ${name}`, place, {
      enableScripts: true,
      localResourceRoots: [],
    });
    const subscriptions = Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: unknown) =>
        typeof message === 'number' ? revealLine(source.uri, message) : this.refresh(),
      ),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.toString() !== source.uri.toString()) return;
        clearTimeout(this.debounce);
        this.debounce = setTimeout(() => void this.refresh(), debounceMilliseconds);
      }),
    );
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      subscriptions.dispose();
    });
    this.panel.webview.html = page();
  }

  private async refresh(): Promise<void> {
    const params: ControlFlowParams = {
      textDocument: { uri: this.source.uri.toString() },
      function: this.name,
    };
    const content = await this.client
      .sendRequest<ControlFlowResult>(Requests.ControlFlow, params)
      .then(contentOf)
      .catch((error: unknown) => html`<p>No graph: ${messageOf(error)}</p>`);
    if (!this.isClosed) await this.panel.webview.postMessage(content.markup);
  }
}

/** Of the function at the cursor. */
export async function showControlFlow(client: LanguageClient): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor) throw new Error('open a file of LLVM IR or Tile IR first');
  const params: ControlFlowParams = {
    textDocument: { uri: editor.document.uri.toString() },
    line: editor.selection.active.line,
  };
  const graph = await client.sendRequest<ControlFlowResult>(Requests.ControlFlow, params);
  new GraphView(client, editor.document, graph.function);
}
