import type { SassLine } from '../assembly/sass';
import { readNotes, type LineMap } from '../resources/machine-code';
import type { Disassembly } from '../toolchain/nvdisasm';
import { readUsages } from '../toolchain/ptxas';

export interface SassListing {
  readonly sass: string;
  /** For each line of `sass`, the line of the user's file that it came from, or null. Both count from 0. */
  readonly sourceLines: readonly (number | null)[];
}

interface Subject {
  readonly ptx: string;
  readonly arch: string;
  /** As the PTX names it. Without it, all are listed. */
  readonly kernel?: string;
  readonly lineOf: LineMap;
}

const instructionWidth = 64;

/** The lines are also written out, for an editor that cannot link them. */
export function sassToText({ sass, log }: Disassembly, { ptx, arch, kernel, lineOf }: Subject): SassListing {
  const rows: [text: string, line?: number][] = [[`// SASS for ${arch}, from ptxas and nvdisasm`]];
  const [usages, notes] = [readUsages(log), readNotes(log, ptx)];
  const sourceOf = (line: number | undefined): number | undefined =>
    line === undefined ? line : lineOf(line);
  const rowOf = ({ text, address, ptxLine, liveRegisters }: SassLine): [string, number?] => {
    if (address === undefined) return [text];
    const line = sourceOf(ptxLine);
    const live = liveRegisters === undefined ? '' : ` ${String(liveRegisters).padStart(3)} live`;
    const remark = live + (line === undefined ? '' : `  line ${line + 1}`);
    return [`  /*${address}*/  ${remark ? `${text.padEnd(instructionWidth)} //${remark}` : text}`, line];
  };
  for (const [name, code] of sass) {
    if ((kernel ?? name) !== name) continue;
    const usage = usages.get(name);
    rows.push(['']);
    if (usage) rows.push([`// ${usage.registers} registers, ${usage.spillBytes} bytes of spill stores`]);
    for (const note of notes)
      if ((note.kernel ?? name) === name) rows.push([`// ptxas: ${note.message}`, sourceOf(note.line)]);
    rows.push([`${name}:`]);
    for (const line of code) rows.push(rowOf(line));
  }
  return {
    sass: rows.map(([text]) => `${text}\n`).join(''),
    sourceLines: rows.map(([, line]) => line ?? null),
  };
}
