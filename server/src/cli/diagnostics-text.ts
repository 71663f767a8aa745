import type { Diagnostic } from '../base/diagnostic';
import type { Range } from '../base/span';
import type { Input } from './input';
import { printable } from './terminal';

const excerptWidth = 160;
const leadingContext = 40;

/** The range's first line, cut down if it is long, with the range marked under it. */
function excerpt(lines: readonly string[], { start, end }: Range): string {
  const line = (lines[start.line] ?? '').trimEnd();
  if (line === '') return '';
  const from = line.length > excerptWidth ? Math.max(0, start.character - leadingContext) : 0;
  const to = Math.min(line.length, from + excerptWidth);
  const before = (from > 0 ? '…' : '') + line.slice(from, start.character);
  const shown = before + line.slice(start.character, to) + (to < line.length ? '…' : '');
  const markedEnd = end.line === start.line ? Math.min(end.character, to) : to;
  const marker = '^'.padEnd(markedEnd - start.character, '~');
  const number = String(start.line + 1).padStart(5);
  return `${number} | ${shown}\n${' '.repeat(number.length)} | ${before.replace(/[^\t]/gu, ' ')}${marker}\n`;
}

/** The form that compilers use and that editors and CI logs link: `file:line:column: severity: message`. */
export function diagnosticsToText(input: Input, diagnostics: readonly Diagnostic[]): string {
  if (diagnostics.length === 0) return '';
  const lines = input.text.split(/\r\n?|\n/);
  const entry = (range: Range, text: string): string =>
    `${input.name}:${range.start.line + 1}:${range.start.character + 1}: ${text}\n${excerpt(lines, range)}`;
  const entries = diagnostics.flatMap(({ range, severity, message, code, related }) => [
    entry(range, `${severity}: ${message} [${code}]`),
    ...related.map((note) => entry(note.range, `note: ${note.message}`)),
  ]);
  return printable(entries.join(''));
}
