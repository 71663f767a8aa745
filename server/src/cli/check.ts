import type { Command } from 'commander';
import { diagnosticToJson } from './diagnostics-json';
import { diagnosticsToSarif, type CheckedFile } from './diagnostics-sarif';
import { diagnosticsToText } from '../text/diagnostics';
import { ExitStatus, raiseExitStatus } from './exit-status';
import { reportFailure } from './failure';
import { expandFolder, readIr, openInput, optionsFor } from './input';
import { archOption, formatOption, type Format } from './options';

interface CheckCommandOptions {
  readonly arch?: string;
  readonly deep?: boolean;
  readonly format: Format | 'sarif';
}

async function checkFile(file: string, { arch, deep, format }: CheckCommandOptions): Promise<CheckedFile> {
  const input = await readIr(file);
  const diagnostics = (await openInput(input)).diagnostics({
    ...(await optionsFor(file, arch)),
    deep,
  });
  if (diagnostics.some(({ severity }) => severity === 'error')) raiseExitStatus(ExitStatus.Errors);
  if (format === 'text') process.stdout.write(diagnosticsToText(input, diagnostics, process.stdout));
  return { name: input.name, diagnostics };
}

function toJson(files: readonly CheckedFile[]): object {
  return {
    diagnostics: files.flatMap(({ name, diagnostics }) =>
      diagnostics.map((diagnostic) => diagnosticToJson(name, diagnostic)),
    ),
  };
}

async function check(names: readonly string[], options: CheckCommandOptions): Promise<void> {
  const checked: CheckedFile[] = [];
  // One unreadable file does not hide the others.
  for (const name of names) {
    for (const file of (await expandFolder(name).catch(reportFailure)) ?? []) {
      await checkFile(file, options).then((result) => checked.push(result), reportFailure);
    }
  }
  if (options.format === 'text') return;
  const output = options.format === 'json' ? toJson(checked) : diagnosticsToSarif(checked);
  process.stdout.write(`${JSON.stringify(output, null, 2)}\n`);
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('report errors and warnings in LLVM IR or Tile IR')
    .argument('<files...>', '.ll, .llir, .tile or .mlir files, folders of them, or - for standard input')
    .option('--deep', 'also compile, and report what cannot be translated')
    .addOption(archOption())
    .addOption(formatOption('sarif'))
    .action(check);
}
