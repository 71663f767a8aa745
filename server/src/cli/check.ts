import type { Command } from 'commander';
import { openDocument } from '../engine';
import { diagnosticToJson, type JsonDiagnostic } from './diagnostics-json';
import { diagnosticsToText } from './diagnostics-text';
import { ExitStatus, raiseExitStatus } from './exit-status';
import { reportFailure } from './failure';
import { readIr, targetFor } from './input';
import { archOption, formatOption, type Format } from './options';

interface CheckOptions {
  readonly arch?: string;
  readonly format: Format;
}

async function check(files: readonly string[], { arch, format }: CheckOptions): Promise<void> {
  const collected: JsonDiagnostic[][] = [];
  for (const file of files) {
    try {
      const input = await readIr(file);
      const diagnostics = (await openDocument(input.text)).diagnostics(await targetFor(file, arch));
      if (diagnostics.some(({ severity }) => severity === 'error')) raiseExitStatus(ExitStatus.Errors);
      if (format === 'text') process.stdout.write(diagnosticsToText(input, diagnostics));
      else collected.push(diagnostics.map((diagnostic) => diagnosticToJson(input.name, diagnostic)));
    } catch (error) {
      reportFailure(error); // One unreadable file does not hide the others.
    }
  }
  if (format === 'json')
    process.stdout.write(`${JSON.stringify({ diagnostics: collected.flat() }, null, 2)}\n`);
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('report errors and warnings in LLVM IR')
    .argument('<files...>', '.ll or .llir files, or - for standard input')
    .addOption(archOption())
    .addOption(formatOption())
    .action(check);
}
