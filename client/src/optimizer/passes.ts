import { commands, Disposable, Uri, window, workspace, type TextDocumentContentProvider } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type OptimizeParams, type OptimizeResult } from '../../../server/src/lsp/protocol';
import { columnBeside, viewTitle } from '../editors';
import type { KernelChoice } from '../kernel-choice';
import { reasonsIn } from '../live-views';

const scheme = 'warplens-pass';

const lineCount = (text: string): number => (text === '' ? 0 : text.split('\n').length);

/** Lists the passes that changed a kernel, and opens the one that is picked as a diff. */
export class PassDiffs implements TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions: Disposable;
  private opened = 0;

  constructor(private readonly client: LanguageClient) {
    this.subscriptions = Disposable.from(
      workspace.registerTextDocumentContentProvider(scheme, this),
      workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  async show({ source, kernel }: KernelChoice): Promise<void> {
    const params: OptimizeParams = { textDocument: { uri: source.uri.toString() }, kernel, passes: true };
    const result = await this.client.sendRequest<OptimizeResult>(Requests.Optimize, params);
    if (result.ir === null) throw new Error(`this cannot be optimized; ${reasonsIn(result)[0]}`);
    if (result.passes.length === 0) return void window.showInformationMessage('No pass changed this code.');
    const items = result.passes.map((change, index) => ({
      label: `${index + 1}. ${change.pass}`,
      description: `${lineCount(change.before)} → ${lineCount(change.after)} lines${kernel === undefined ? ` of ${change.function}` : ''}`,
      detail: change.summary,
      change,
    }));
    const picked = await window.showQuickPick(items, {
      placeHolder: 'The passes that changed this kernel, in order',
      matchOnDetail: true,
    });
    if (!picked) return;
    const [before, after] = [picked.change.before, picked.change.after].map((text) => {
      const uri = Uri.from({
        scheme,
        path: `/${viewTitle(source.uri, kernel)}.ll`,
        query: String(this.opened++),
      });
      this.texts.set(uri.toString(), `${text}\n`);
      return uri;
    });
    const title = `${viewTitle(source.uri, kernel)}: ${picked.label} (version ${result.version})`;
    await commands.executeCommand('vscode.diff', before, after, title, {
      viewColumn: columnBeside(source.uri),
    });
  }

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.toString()) ?? '; Use "Show passes" again to see this.\n';
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
