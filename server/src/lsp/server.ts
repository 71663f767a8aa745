import {
  CodeActionKind,
  createConnection,
  TextDocumentSyncKind,
  type ClientCapabilities,
} from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { loadEngine } from '../engine';
import { provideCodeLenses } from './code-lenses';
import { provideDeepDiagnostics } from './deep-diagnostics';
import { DiagnosticsPublisher } from './diagnostics';
import { Documents } from './documents';
import { provideHover } from './hover';
import { provideInlayHints } from './inlay-hints';
import { BackgroundInsights } from './insights';
import { provideKernels } from './kernels';
import { provideOptimizedIr } from './optimize';
import { providePtx } from './ptx';
import { provideQuickFixes } from './quick-fixes';
import { provideReports } from './report';
import { provideReportLenses } from './report-lens';
import { Resources } from './resources';
import { provideRuns } from './run';
import type { Services } from './services';
import { Settings } from './settings';
import { EngineThread } from './worker/thread';

const features = [
  provideHover,
  provideCodeLenses,
  provideQuickFixes,
  provideKernels,
  providePtx,
  provideOptimizedIr,
  provideDeepDiagnostics,
  provideRuns,
  provideReports,
  provideReportLenses,
  provideInlayHints,
];

/** Serves on standard input and output until the editor says to exit, or goes away. */
export async function serve(workerScript: string): Promise<void> {
  await loadEngine();
  const connection = createConnection(process.stdin, process.stdout);
  const documents = new Documents(connection);
  const settings = new Settings(connection, documents);
  const diagnostics = new DiagnosticsPublisher(connection, documents, settings);
  const newThread = (): EngineThread => new EngineThread(workerScript, documents);
  const background = newThread();
  const services: Services = {
    connection,
    documents,
    settings,
    diagnostics,
    compiler: newThread(),
    background,
    resources: new Resources({ documents, settings, background }),
    insights: new BackgroundInsights({ documents, settings, background }),
    newThread,
  };
  for (const provide of features) provide(services);

  let clientCapabilities: ClientCapabilities = {};
  connection.onInitialize(({ capabilities }) => {
    clientCapabilities = capabilities;
    return {
      serverInfo: { name: 'warplens', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        hoverProvider: true,
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        codeLensProvider: { resolveProvider: true },
        inlayHintProvider: true,
      },
    };
  });
  connection.onInitialized(() => settings.start(clientCapabilities));
  connection.listen();
}
