import type { ExtensionContext } from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { Commands, EditorCommands } from '../../server/src/lsp/protocol';
import { registerCommand } from './commands';
import { openExample } from './example';
import { showControlFlow } from './graph/view';
import { chooseKernel, type KernelChoice } from './kernel-choice';
import { PassDiffs } from './optimizer/passes';
import { OptimizedViews } from './optimizer/views';
import { registerPtxTools } from './ptx/feature';
import { PtxViews } from './ptx/views';
import { renumberValues } from './renumber';
import { ReportViews } from './report/views';
import { Runs } from './run/runs';
import { registerSourceTools } from './sources/feature';
import { TargetViews } from './target-views';
import { tuneKernel } from './tune';

let client: LanguageClient | undefined;

function createClient(context: ExtensionContext): LanguageClient {
  const server = {
    module: context.asAbsolutePath('dist/cli.js'),
    args: ['lsp'],
    transport: TransportKind.stdio,
  };
  // Not every scheme: the old side of a diff would put its faults in the list of problems.
  const documentSelector = ['llvm', 'tile', 'ptx'].flatMap((language) =>
    ['file', 'untitled'].map((scheme) => ({ language, scheme })),
  );
  return new LanguageClient('warplens', 'Warplens', server, {
    documentSelector,
    initializationOptions: { ownViews: true },
  });
}

export async function activate(context: ExtensionContext): Promise<void> {
  const started = (client = createClient(context));
  const ptxViews = new PtxViews(started);
  const optimizedViews = new OptimizedViews(started);
  const passDiffs = new PassDiffs(started);
  const targetViews = new TargetViews(started);
  const runs = new Runs(started);
  const reports = new ReportViews(started);

  const register = (command: string, act: (choice: KernelChoice) => Promise<void>): void => {
    context.subscriptions.push(
      registerCommand(command, async (uri, kernel) => {
        const choice = await chooseKernel(started, uri, kernel);
        if (choice) await act(choice);
      }),
    );
  };
  register(Commands.ShowPtx, (choice) => ptxViews.show(choice));
  register(Commands.ShowSass, (choice) => ptxViews.show(choice, true));
  register(Commands.ShowNvvmIr, (choice) => optimizedViews.show(choice, 0));
  register(Commands.InspectTargetIr, (choice) => targetViews.show(choice));
  register(Commands.ShowOptimizedIr, (choice) => optimizedViews.show(choice));
  register(Commands.ShowPasses, (choice) => passDiffs.show(choice));
  register(Commands.Tune, (choice) => tuneKernel(started, choice));
  register(Commands.Run, (choice) => runs.start(choice));
  register(Commands.ShowReport, async (choice) => reports.show(choice));
  context.subscriptions.push(
    ptxViews,
    registerPtxTools(started),
    registerSourceTools(context),
    optimizedViews,
    targetViews,
    passDiffs,
    runs,
    reports,
    registerCommand(EditorCommands.ShowControlFlow, () => showControlFlow(started)),
    registerCommand(EditorCommands.RenumberValues, () => renumberValues(started)),
    registerCommand(EditorCommands.OpenExample, () => openExample(context)),
  );
  await started.start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
