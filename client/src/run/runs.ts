import { CancellationTokenSource, Disposable, languages, window, workspace, type TextDocument } from 'vscode';
import type { Diagnostic, LanguageClient } from 'vscode-languageclient/node';
import {
  Requests,
  type LaunchTemplateParams,
  type LaunchTemplateResult,
  type RunParams,
} from '../../../server/src/lsp/protocol';
import { columnBeside, fileNameOf } from '../editors';
import type { KernelChoice } from '../kernel-choice';
import { notifyOfError, withoutLinks } from '../notifications';
import { createLaunch, findLaunch, kernelOf, launchUriFor } from './launch-files';
import { runWithProgress } from './progress';
import { RunResults } from './results';

/** The Run command. A new run cancels the one before. */
export class Runs {
  private readonly results = new RunResults();
  private readonly launchProblems = languages.createDiagnosticCollection('warplens-launch');
  private running: CancellationTokenSource | undefined;
  private readonly subscriptions = Disposable.from(
    this.results,
    this.launchProblems,
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 && this.launchProblems.has(document.uri)) this.launchProblems.clear();
    }),
  );

  constructor(private readonly client: LanguageClient) {}

  async start({ source, kernel }: KernelChoice): Promise<void> {
    if (kernel === undefined) throw new Error(`${fileNameOf(source.uri)} has no kernel to run`);
    if (source.isUntitled) throw new Error('save the file first; its launch file is kept beside it');
    const launch = await findLaunch(source.uri, kernel);
    if (launch) await this.run(source, kernelOf(launch) ?? kernel, launch);
    else await this.offerLaunch(source, kernel);
  }

  dispose(): void {
    this.running?.cancel();
    this.subscriptions.dispose();
  }

  private async offerLaunch(source: TextDocument, kernel: string): Promise<void> {
    const params: LaunchTemplateParams = { textDocument: { uri: source.uri.toString() }, kernel };
    const { text } = await this.client.sendRequest<LaunchTemplateResult>(Requests.LaunchTemplate, params);
    const uri = launchUriFor(source.uri, kernel);
    await createLaunch(uri, text);
    await window.showTextDocument(uri, { viewColumn: columnBeside(source.uri), preview: false });
    const advice = `Wrote ${fileNameOf(uri)}. Set the grid, the block and the arguments in it, then run again.`;
    void window.showInformationMessage(withoutLinks(advice), 'Run').then((picked) => {
      if (picked) this.start({ source, kernel }).catch(notifyOfError);
    });
  }

  private async run(source: TextDocument, kernel: string, launch: TextDocument): Promise<void> {
    this.running?.cancel();
    const cancellation = (this.running = new CancellationTokenSource());
    this.launchProblems.clear();
    const settings = workspace.getConfiguration('warplens.run', source);
    const params: RunParams = {
      textDocument: { uri: source.uri.toString() },
      launch: { uri: launch.uri.toString(), text: launch.getText() },
      seed: settings.get<number>('seed'),
      maxSteps: settings.get<number>('maxSteps'),
    };
    const sourceLines = source.getText().split(/\r?\n/);
    try {
      const result = await runWithProgress(
        this.client,
        params,
        withoutLinks(`Running ${kernel}`),
        cancellation,
      );
      if (cancellation.token.isCancellationRequested) return;
      if (result.launchDiagnostics.length > 0)
        await this.refuseLaunch(source, launch, result.launchDiagnostics);
      else this.results.show(source, { kernel, launchName: fileNameOf(launch.uri), result, sourceLines });
    } catch (error) {
      if (cancellation.token.isCancellationRequested || source.isClosed) return;
      this.results.close();
      throw error;
    }
  }

  private async refuseLaunch(
    source: TextDocument,
    launch: TextDocument,
    problems: readonly Diagnostic[],
  ): Promise<void> {
    const diagnostics = await this.client.protocol2CodeConverter.asDiagnostics([...problems]);
    this.launchProblems.set(launch.uri, diagnostics);
    await window.showTextDocument(launch, {
      viewColumn: columnBeside(source.uri),
      selection: diagnostics[0]?.range,
    });
    this.results.close();
    notifyOfError(`${fileNameOf(launch.uri)}: ${diagnostics[0]?.message}`);
  }
}
