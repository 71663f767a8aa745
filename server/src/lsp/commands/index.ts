// The commands of the lenses, for an editor that has no views of its own.
import path from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { CodeActionKind, type CancellationToken, type CodeAction, type Range } from 'vscode-languageserver';
import type { Diagnostic } from '../../base/diagnostic';
import { UsageError } from '../../base/errors';
import { SourceDocument } from '../../engine';
import { emitTargets, targetForms } from '../../engine/emit-targets';
import type { PassChange } from '../../engine/optimization';
import { reportToText } from '../../text/report';
import type { OpenDocument } from '../documents';
import { emitLatest, withPortability } from '../emit';
import { asResponseError } from '../failures';
import { performOnLatest } from '../latest';
import { Commands } from '../protocol';
import { reportsIn } from '../report';
import { sassOf } from '../sass';
import type { Services } from '../services';
import { tuneKernel } from '../tune';
import { runKernelOf } from './run';
import { ShownFiles } from './shown-files';

const titles: Readonly<Record<string, string>> = {
  [Commands.ShowPtx]: 'Show PTX',
  [Commands.ShowSass]: 'Show SASS',
  [Commands.Run]: 'Run',
  [Commands.ShowReport]: 'Show registers and occupancy',
  [Commands.ShowNvvmIr]: 'Show NVVM IR',
  [Commands.InspectTargetIr]: 'Inspect target IR',
  [Commands.ShowOptimizedIr]: 'Show optimized IR',
  [Commands.ShowPasses]: 'Show passes',
};

const tileCommands: readonly string[] = [Commands.ShowNvvmIr, Commands.InspectTargetIr];

function orRefusal<T>(result: T | undefined, [reason]: readonly Pick<Diagnostic, 'range' | 'message'>[]): T {
  if (result !== undefined) return result;
  throw new UsageError(
    reason ? `line ${reason.range.start.line + 1}: ${reason.message}` : 'this cannot be compiled',
  );
}

const diffOf = ({ pass, before, after }: PassChange): string =>
  createTwoFilesPatch(`before ${pass}`, `after ${pass}`, `${before}\n`, `${after}\n`);

async function execute(
  services: Services,
  files: ShownFiles,
  command: string,
  document: OpenDocument,
  kernel: string,
  target: unknown,
  token: CancellationToken,
): Promise<void> {
  if (command === Commands.Run) return runKernelOf(services, files, document, kernel, token);
  if (command === Commands.Tune)
    return files.showText(
      `${kernel}.tuning.txt`,
      (await tuneKernel(services, document, kernel, token)).ranking,
    );
  if (command === Commands.ShowPtx) {
    const { output } = await performOnLatest(services, { document, name: 'ptx', input: { kernel } }, token);
    return files.showText(`${kernel}.ptx`, orRefusal(output.ptx, output.diagnostics));
  }
  if (command === Commands.ShowSass) {
    const { sass, diagnostics } = await sassOf(services, document, { kernel }, token);
    return files.showText(`${kernel}.sass.txt`, orRefusal(sass ?? undefined, diagnostics));
  }
  if (command === Commands.InspectTargetIr) {
    const { choice, output } = await emitLatest(services, document, { kernel, target }, token);
    return files.showText(
      `${kernel}.${choice.arch}.${choice.ending}`,
      String(orRefusal(output.output, output.diagnostics)),
    );
  }
  if (command === Commands.ShowReport) {
    const figures = await services.resources.of(document, kernel);
    const reports = reportsIn(figures, {}, kernel);
    orRefusal(reports[0], figures.answer.diagnostics);
    const source = { name: path.posix.basename(document.uri), text: document.content.text() };
    return files.showText(
      `${kernel}.report.txt`,
      reportToText(source, await withPortability(services, document, reports, token), null),
    );
  }
  if (command === Commands.ShowNvvmIr) {
    const { output } = await performOnLatest(
      services,
      { document, name: 'optimize', input: { kernel, level: 0 } },
      token,
    );
    return files.showText(`${kernel}.nvvm.ll`, orRefusal(output.ir, output.diagnostics));
  }
  if (command !== Commands.ShowPasses && command !== Commands.ShowOptimizedIr)
    throw new UsageError(`there is no command ${command}`);
  const input = { kernel, traced: kernel, trace: command === Commands.ShowPasses ? ['all'] : [] };
  const { output } = await performOnLatest(services, { document, name: 'optimize', input }, token);
  const ir = orRefusal(output.ir, output.diagnostics);
  if (command === Commands.ShowOptimizedIr) return files.showText(`${kernel}.optimized.ll`, ir);
  return files.showText(`${kernel}.passes.diff`, output.changes.map(diffOf).join(''));
}

/** Only on a kernel's first line, since reading all the PTX at each move of the cursor would be slow. */
function ptxActions(uri: string, lineText: string): CodeAction[] {
  const kernel = /^[^/]*\.entry\s+([\w$%]+)/.exec(lineText)?.[1];
  const command = { title: 'Show SASS', command: Commands.ShowSass, arguments: [uri, kernel] };
  return kernel ? [{ title: command.title, kind: CodeActionKind.Source, command }] : [];
}

/** Helix shows no lenses, so the kernel at the cursor offers them as actions. */
export function kernelActions(
  { client }: Services,
  { uri, content }: OpenDocument,
  { start: { line } }: Range,
): CodeAction[] {
  if (client.hasOwnViews) return [];
  if (!(content instanceof SourceDocument)) return ptxActions(uri, content.line(line));
  const kernel = content.kernels().find(({ range }) => range.start.line <= line && line <= range.end.line);
  const offered = Object.entries(kernel ? titles : {}).filter(
    ([command]) => !tileCommands.includes(command) || content.language !== 'llvm',
  );
  const action = (command: string, title: string, ...more: string[]): CodeAction => ({
    title,
    kind: CodeActionKind.Source,
    command: { title, command, arguments: [uri, kernel?.name, ...more] },
  });
  return offered.flatMap(([command, title]) =>
    command === Commands.InspectTargetIr
      ? emitTargets.map((target) => action(command, `${title}: ${targetForms[target].title}`, target))
      : action(command, title),
  );
}

export function provideCommands(services: Services): void {
  const files = new ShownFiles(services);
  services.connection.onExecuteCommand(async ({ command, arguments: [uri, kernel, target] = [] }, token) => {
    try {
      if (typeof uri !== 'string' || typeof kernel !== 'string')
        throw new UsageError("give a document's URI and a kernel's name");
      await execute(services, files, command, services.documents.require(uri), kernel, target, token);
      return null;
    } catch (error) {
      return asResponseError(error);
    }
  });
}
