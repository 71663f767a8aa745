// What the real machine code and ptxas's log say of a kernel, line by line. Lines count from 0.
import type { SassLine } from '../assembly/sass';
import { getOrCreate } from '../base/collections';
import { mergeDiagnostics, type Diagnostic } from '../base/diagnostic';
import type { KernelReport } from './model';
import { counted } from './wording';

/** By the line of the PTX, so that it stays true while the PTX does. */
export interface MachineFacts {
  readonly liveRegisters: ReadonlyMap<number, number>;
  /** Accesses to local memory that the PTX does not ask for. */
  readonly spills: readonly { readonly line: number; readonly isStore: boolean }[];
}

/** One of ptxas's remarks on lost speed. */
export interface PtxasNote {
  readonly message: string;
  /** Absent where they cannot be told. */
  readonly kernel?: string;
  readonly line?: number;
}

/** Gives the line of the user's file for a line of the PTX. */
export type LineMap = (ptxLine: number) => number | undefined;

const usesLocalMemory = /\b(?:ld|st)\.(?!\S*\b(?:global|shared|const)\b)|\bcall\b/;
const mostSpillLines = 8;

export function machineFactsOf(code: readonly SassLine[], ptxLines: readonly string[]): MachineFacts {
  const liveRegisters = new Map<number, number>();
  const spills = [];
  for (const { text, ptxLine: line, liveRegisters: count } of code) {
    if (line === undefined) continue;
    if (count !== undefined) liveRegisters.set(line, Math.max(count, liveRegisters.get(line) ?? 0));
    const opcode = /^(?:@\S+ )?(STL|LDL)\b/.exec(text)?.[1];
    if (opcode && !usesLocalMemory.test(ptxLines[line] ?? ''))
      spills.push({ line, isStore: opcode === 'STL' });
  }
  return { liveRegisters, spills };
}

/** A note without a line is put on the first instruction that it speaks of, if only one kernel can be meant. */
export function readNotes(log: string, ptx: string): PtxasNote[] {
  const texts = new Set(
    [...log.matchAll(/\(C75\d\d\) (.*\S)|(Potential Performance Loss: .*\S)/g)].map(
      (m) => m[1] ?? m[2] ?? '',
    ),
  );
  if (texts.size === 0) return [];
  let owner: string | undefined;
  const lines = ptx.split('\n').map((whole, line) => {
    const text = whole.replace(/\/\/.*/, '');
    if (/\.(entry|func)\b/.test(text)) owner = /\.entry\s+([\w$%]+)/.exec(text)?.[1];
    return { text, line, owner };
  });
  return [...texts].map((message) => {
    const named = /function '([^']+)'/.exec(message)?.[1];
    const stated = /around line (\d+)/.exec(message)?.[1];
    if (stated) return { message, kernel: named, line: Number(stated) - 1 };
    const opcode = /setmaxnreg|wgmma\.mma_async/.exec(message)?.[0];
    const uses = lines.filter(
      ({ text, owner }) => opcode && text.includes(opcode) && (named ?? owner) === owner,
    );
    const first = uses.every((use) => use.owner === uses[0]?.owner) ? uses[0] : undefined;
    return { message, kernel: named ?? first?.owner, line: first?.line };
  });
}

function placeOfLine({ pressure }: KernelReport, line: number): Pick<Diagnostic, 'range' | 'source'> {
  const start = { line, character: 0 };
  const { end = start, source } = pressure.find((point) => point.end.line === line) ?? {};
  return { range: { start, end }, ...(source && { source }) };
}

function spillDiagnostics(report: KernelReport, { spills }: MachineFacts, lineOf: LineMap): Diagnostic[] {
  const { spillSite, spillBytes } = report;
  if (!spillSite || spillBytes === 0) return [];
  const byLine = new Map<number, { stores: number; loads: number }>();
  for (const spill of spills) {
    const line = lineOf(spill.line);
    if (line !== undefined)
      getOrCreate(byLine, line, () => ({ stores: 0, loads: 0 }))[spill.isStore ? 'stores' : 'loads']++;
  }
  return [...byLine]
    .sort(([, a], [, b]) => b.stores - a.stores || b.loads - a.loads)
    .slice(0, mostSpillLines)
    .map(([line, { stores, loads }]) => ({
      code: 'register-spill',
      severity: spillSite.severity,
      ...placeOfLine(report, line),
      message: `the SASS of this line has ${counted(stores, 'spill store')} and ${counted(loads, 'reload')}`,
      related: [],
    }));
}

export function withMachineFacts(
  report: KernelReport,
  facts: MachineFacts | undefined,
  notes: readonly PtxasNote[],
  lineOf: LineMap,
): KernelReport {
  const { noteSeverity: severity, ptxName } = report;
  const noted = notes.flatMap(({ message, kernel = ptxName, line: ptxLine }): Diagnostic[] => {
    if (!severity || kernel !== ptxName) return [];
    const line = ptxLine === undefined ? undefined : lineOf(ptxLine);
    const place = line === undefined ? { range: report.range } : placeOfLine(report, line);
    return [{ code: 'ptxas-note', severity, ...place, message: `ptxas: ${message}`, related: [] }];
  });
  const spilled = facts ? spillDiagnostics(report, facts, lineOf) : [];
  const diagnostics = mergeDiagnostics([...report.diagnostics, ...noted, ...spilled]);
  if (!facts) return { ...report, diagnostics };
  const live = new Map<number, number>();
  for (const [ptxLine, registers] of facts.liveRegisters) {
    const line = lineOf(ptxLine);
    if (line !== undefined) live.set(line, Math.max(registers, live.get(line) ?? 0));
  }
  const measuredPressure = [...live]
    .sort(([a], [b]) => a - b)
    .map(([line, registers]) => ({ line, registers }));
  return { ...report, diagnostics, measuredPressure };
}
