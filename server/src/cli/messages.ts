// What the commands say on standard error.
import { mergeDiagnostics, type Diagnostic } from '../base/diagnostic';
import { diagnosticsToText } from '../text/diagnostics';
import type { Input } from '../text/input';
import { printable } from '../text/terminal';

export function tell(message: string): void {
  process.stderr.write(`warplens: ${printable(message)}\n`);
}

/** What several lists have in common is told once. */
export function tellDiagnostics(input: Input, ...lists: readonly (readonly Diagnostic[])[]): void {
  process.stderr.write(diagnosticsToText(input, mergeDiagnostics(lists.flat())));
}

/** While `work` lasts, a terminal gets one line that is kept up to date, and a log gets a line at each interval. */
export function withProgress<T>(intervalMilliseconds: number, work: (show: (line: string) => void) => T): T {
  const [clearLine, endLine] = process.stderr.isTTY ? ['\r\x1b[K', ''] : ['', '\n'];
  let due = Date.now() + intervalMilliseconds;
  try {
    return work((line) => {
      if (Date.now() < due) return;
      due = Date.now() + intervalMilliseconds;
      process.stderr.write(clearLine + line + endLine);
    });
  } finally {
    process.stderr.write(clearLine);
  }
}
