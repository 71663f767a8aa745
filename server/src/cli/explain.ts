import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../base/errors';
import { isRuleCode, ruleSummaries } from '../base/rule-codes';
import { closestTo } from '../base/suggestions';

function listRules(): string {
  const width = Math.max(...Object.keys(ruleSummaries).map((code) => code.length));
  return Object.entries(ruleSummaries)
    .map(([code, summary]) => `${code.padEnd(width)}  ${summary}\n`)
    .join('');
}

/** The rule's section of docs/rules.md, which the build puts beside the bundle. */
async function explainRule(code: string): Promise<string> {
  if (!isRuleCode(code)) {
    const meant = closestTo(code, Object.keys(ruleSummaries), 4);
    throw new UsageError(
      `there is no rule ${code}; ${meant ? `did you mean ${meant}?` : '`warplens explain` lists them'}`,
    );
  }
  const page = await readFile(path.join(__dirname, 'rules.md'), 'utf8');
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${code}\n`)) ?? code;
  const plain = section
    .replace(/^```\w+\n([^]*?)\n```$/gm, (_, example: string) => example.replace(/^/gm, '    '))
    .replace(/\[([^[\]\n]+)\]\(([\w-]+\.md)[^)]*\)/g, '$1 (docs/$2)');
  return `${code}: ${ruleSummaries[code]}${plain.slice(code.length).trimEnd()}\n`;
}

export function addExplainCommand(program: Command): void {
  program
    .command('explain')
    .description('explain a rule, with a wrong and a right example')
    .argument('[code]', 'such as divergent-barrier; without it, list all')
    .action(async (code: string | undefined) => {
      process.stdout.write(code === undefined ? listRules() : await explainRule(code));
    });
}
