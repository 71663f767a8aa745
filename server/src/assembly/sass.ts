// Reads what nvdisasm prints.

export interface SassLine {
  /** An instruction without its address, or a label with its colon. */
  readonly text: string;
  /** In hexadecimal. A label has none. */
  readonly address?: string;
  /** The line of the PTX that it came from, counted from 0. */
  readonly ptxLine?: number;
  /** The general registers that are occupied here. */
  readonly liveRegisters?: number;
}

/** By the name of the kernel. ptxas puts a copy of each function that a kernel calls after it. */
export type Sass = ReadonlyMap<string, readonly SassLine[]>;

const instruction = /^\s*\/\*([\da-f]{4,})\*\/\s+(.*?)\s*(?:\/\/ \|\s*(\d*)[^/]*)?$/;

function sectionsOf(listing: string): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of listing.split(/\r?\n/)) {
    const name = /^\s*\.section\s+([^\s,]+)/.exec(line)?.[1];
    if (name === undefined) lines.push(line.replace(/\s{2,}/g, ' '));
    else lines = [];
    if (name?.startsWith('.text.')) sections.set(name.slice('.text.'.length), lines);
  }
  return sections;
}

function countsIn(lines: readonly string[] = []): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) {
    const [, address, , count] = instruction.exec(line) ?? [];
    if (address && count !== undefined) counts.set(address, Number(count));
  }
  return counts;
}

function readFunction(lines: readonly string[], counts: ReadonlyMap<string, number>): SassLine[] {
  const code: SassLine[] = [];
  let ptxLine: number | undefined;
  for (const line of lines) {
    const [, address, text] = instruction.exec(line) ?? [];
    const place = /^\s*\/\/## File .*, line (\d+)/.exec(line)?.[1];
    if (address && text) code.push({ text, address, ptxLine, liveRegisters: counts.get(address) });
    else if (place) ptxLine = Number(place) > 0 ? Number(place) - 1 : undefined;
    // A function of ptxas's own, such as that for a slow division, has no lines.
    else if (/^\s*\.type\s/.test(line)) ptxLine = undefined;
    else if (/^\S+:\s*$/.test(line) && code.length > 0) code.push({ text: line.trim() });
  }
  // What follows the last real instruction is padding.
  return code.slice(0, code.findLastIndex(({ text, address }) => address && !/^NOP\b/.test(text)) + 1);
}

/** nvdisasm prints either the lines of the PTX or the live registers, so there are two listings. */
export function readSass(withLines: string, withRegisters: string): Sass {
  const counted = sectionsOf(withRegisters);
  return new Map(
    [...sectionsOf(withLines)].map(([name, lines]) => [
      name,
      readFunction(lines, countsIn(counted.get(name))),
    ]),
  );
}
