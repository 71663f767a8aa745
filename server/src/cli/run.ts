import path from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../base/errors';
import type { OptimizationLevel } from '../engine';
import {
  defaultMaxSteps,
  launchTemplate,
  runKernel,
  type RunAnswer,
  type Runnable,
  type RunProgress,
} from '../engine/run';
import { diagnosticToJson } from './diagnostics-json';
import { diagnosticsToText } from '../text/diagnostics';
import { ExitStatus, raiseExitStatus } from './exit-status';
import { readInput, readIr, openInput, optionsFor, stalenessFor, type Input } from './input';
import { archOption, formatOption, levelOption, wholeNumber, type Format } from './options';
import { resultsToText } from '../text/run';

interface RunCommandOptions {
  readonly launch?: string;
  readonly template?: string | true;
  readonly arch?: string;
  readonly O: OptimizationLevel;
  readonly format: Format;
  readonly seed: number;
  readonly maxSteps: number;
}

const millisecondsBetweenProgress = 500;

/** PTX is known by its extension, or else by the directive that it must start with. */
async function readProgram(file: string): Promise<[Input, Runnable]> {
  const isNamedPtx = path.extname(file).toLowerCase() === '.ptx';
  const input = await (isNamedPtx ? readInput(file) : readIr(file));
  const isPtx = isNamedPtx || /^[ \t]*\.version[ \t]+\d/m.test(input.text);
  return [input, isPtx ? input.text : await openInput(input)];
}

/** Keeps one line up to date on a terminal, while `work` takes long. */
function withProgress<T>(work: (onProgress?: (progress: RunProgress) => void) => T): T {
  if (!process.stderr.isTTY) return work();
  const clearLine = '\r\x1b[K';
  let due = Date.now() + millisecondsBetweenProgress;
  try {
    return work(({ finishedBlocks, totalBlocks, steps }) => {
      if (Date.now() < due) return;
      due = Date.now() + millisecondsBetweenProgress;
      process.stderr.write(
        `${clearLine}${finishedBlocks} of ${totalBlocks} blocks, ${steps} warp instructions`,
      );
    });
  } finally {
    process.stderr.write(clearLine);
  }
}

/** Scripts rely on these fields. Lines count from 1. */
function answerToJson(answer: RunAnswer, input: Input, launch: Input): string {
  const ranks = Array.from({ length: answer.rankCount ?? 1 }, (_, rank) => {
    const own = answer.buffers.filter((buffer) => (buffer.rank ?? 0) === rank);
    return { buffers: Object.fromEntries(own.map(({ index, values }) => [index, values])) };
  });
  return JSON.stringify({
    completed: answer.completed,
    ...(answer.rankCount === undefined ? ranks[0] : { ranks }),
    stdout: answer.stdout,
    diagnostics: [
      ...answer.launchDiagnostics.map((diagnostic) => diagnosticToJson(launch.name, diagnostic)),
      ...answer.diagnostics.map((diagnostic) => diagnosticToJson(input.name, diagnostic)),
    ],
    counts: answer.counts,
    lines: answer.lines.map((counts) => ({ ...counts, line: counts.line + 1 })),
  });
}

async function run(file: string, options: RunCommandOptions): Promise<void> {
  const { launch: launchFile, template, arch, O: level, format, seed, maxSteps } = options;
  if (launchFile === undefined && template === undefined) {
    throw new UsageError('run needs --launch <file>; --template prints one to start from');
  }
  if (file === '-' && launchFile === '-')
    throw new UsageError('the kernel and the launch cannot both be standard input');
  const [input, program] = await readProgram(file);
  if (launchFile === undefined) {
    process.stdout.write(launchTemplate(program, template === true ? undefined : template));
    return;
  }
  const launch = await readInput(launchFile);
  const target = typeof program === 'string' ? { isStale: stalenessFor(file) } : await optionsFor(file, arch);
  const answer = withProgress((onProgress) =>
    runKernel(program, launch.text, { ...target, level, seed, maxSteps, onProgress }),
  );

  const faults = answer.diagnostics;
  const isNew = ({ code, range }: (typeof faults)[number]): boolean =>
    !faults.some((fault) => fault.code === code && fault.range.start.line === range.start.line);
  if (typeof program !== 'string')
    process.stderr.write(diagnosticsToText(input, program.diagnostics(target).filter(isNew)));
  if (format === 'json') process.stdout.write(`${answerToJson(answer, input, launch)}\n`);
  else {
    process.stdout.write(resultsToText(answer, input.name));
    process.stderr.write(
      diagnosticsToText(launch, answer.launchDiagnostics) + diagnosticsToText(input, faults),
    );
  }
  if (!answer.completed || faults.some(({ severity }) => severity === 'error'))
    raiseExitStatus(ExitStatus.Errors);
}

export function addRunCommand(program: Command): void {
  const command = program.command('run');
  command
    .description('simulate a kernel, and report its results and faults')
    .argument('<file>', 'a .ll, .llir, .tile, .mlir or .ptx file, or - for standard input')
    .option('--launch <file>', 'the kernel, grid, block and arguments, as JSON')
    .addOption(
      command
        .createOption('--template [kernel]', 'print a launch file to edit, and run nothing')
        .conflicts('launch'),
    )
    .option('--seed <number>', 'any but 0 picks another order of threads', wholeNumber(0, 2 ** 32 - 1), 0)
    .option(
      '--max-steps <number>',
      'the budget of warp instructions',
      wholeNumber(1, Number.MAX_SAFE_INTEGER),
      defaultMaxSteps,
    )
    .addOption(archOption())
    .addOption(levelOption())
    .addOption(formatOption())
    .action(run);
}
