import { setTimeout as sleep } from 'node:timers/promises';
import type { HoverSubject } from '../engine';
import type { KernelReport } from '../resources/model';
import { counted, figuresOf } from '../resources/wording';
import type { OpenDocument } from './documents';
import { reportsIn } from './report';
import type { Services } from './services';

/** A hover waits for a compilation only if that will be quick. */
const longestQuickText = 100_000;
const patienceMilliseconds = { quick: 3000, slow: 30 };

function describeKernel(report: KernelReport): string {
  const peak = report.peak?.registers
    ? [`- Peak: ${counted(report.peak.registers, 'live register')}, at line ${report.peak.line + 1}`]
    : [];
  return [
    `A kernel for ${report.arch}.\n`,
    ...figuresOf(report).map(([label, text]) => `- ${label}: ${text}`),
    ...peak,
  ].join('\n');
}

function describeValue(
  line: number,
  kernel: string | undefined,
  reports: readonly KernelReport[],
): string | undefined {
  const range = reports.flatMap(
    ({ liveRanges }) => liveRanges.find((candidate) => candidate.line === line) ?? [],
  )[0];
  if (!range) {
    const isCompiled = reports.some(({ name }) => name === kernel);
    return isCompiled
      ? 'It holds no register of its own: it is folded into its uses, or optimized away.'
      : undefined;
  }
  const held = range.registers === 0 ? 'a predicate register' : counted(range.registers, 'register');
  return `It holds ${held}, and is live from line ${range.first + 1} to line ${range.last + 1}.`;
}

/** Markdown for what the compiled code tells of a kernel or value. It holds none of the user's text. */
export async function resourceHover(
  { resources }: Services,
  document: OpenDocument,
  subject: HoverSubject,
): Promise<string | undefined> {
  const { version, content } = document;
  const patience = patienceMilliseconds[content.text().length <= longestQuickText ? 'quick' : 'slow'];
  const figures = await Promise.race([
    resources.of(document).catch(() => undefined),
    sleep(patience, undefined, { ref: false }),
  ]);
  if (figures?.version !== version) return undefined;
  if (subject.kind === 'value') return describeValue(subject.line, subject.function, reportsIn(figures));
  const [report] = reportsIn(figures, {}, subject.name);
  return report && describeKernel(report);
}
