// What both languages do with plain lines.
import { splitLines, type Span } from '../../base/span';
import type { EditingView, Fold, Place, TextEdit } from './view';

export function linesOf({ sections }: EditingView): string[] {
  return splitLines(sections.map(({ text }) => text).join(''));
}

/** The text of a place's line up to it. */
export function lineBefore({ section: { text }, offset }: Place): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--;
  return text.slice(start, offset);
}

/** The run of characters of a pattern that a place is in. */
export function wordAt(
  { section, offset }: Place,
  character: RegExp,
): Span & { readonly before: string; readonly text: string } {
  const { text } = section;
  let [start, end] = [offset, offset];
  while (start > 0 && character.test(text.charAt(start - 1))) start--;
  while (end < text.length && character.test(text.charAt(end))) end++;
  return { anchor: section, start, end, before: text.slice(start, offset), text: text.slice(start, end) };
}

/** Each run of several lines that start alike. */
export function foldsOfRuns(lines: readonly string[], start: RegExp, isComment = false): Fold[] {
  const folds: Fold[] = [];
  for (let first = 0, last = 0; first < lines.length; first = last = last + 1) {
    while (start.test(lines[first] ?? '') && start.test(lines[last + 1] ?? '')) last++;
    if (last > first) folds.push({ first, last, isComment });
  }
  return folds;
}

export function formattingEdits(view: EditingView, indent: string, first = 0, last = Infinity): TextEdit[] {
  const lines = linesOf(view);
  return view.formatted(lines, indent).flatMap((text, line) => {
    const old = lines[line] ?? '';
    if (text === old || line < first || line > last) return [];
    return { range: { start: { line, character: 0 }, end: { line, character: old.length } }, text };
  });
}

/** How many commas that are in no bracket a text has. */
export function commasIn(text: string): number {
  let [depth, commas] = [0, 0];
  for (const [mark] of text.matchAll(/"[^"]*"|->|<-|[,()[\]{}<>]/g)) {
    if ('([{<'.includes(mark)) depth++;
    else if (')]}>'.includes(mark)) depth--;
    else if (mark === ',' && depth === 0) commas++;
  }
  return commas;
}

/** `head`, the parts with commas between them, and `tail`, with where each part stands. */
export function listed(
  head: string,
  parts: readonly string[],
  tail = '',
): { label: string; parameters: [number, number][] } {
  let offset = head.length - ', '.length;
  const parameters = parts.map((part): [number, number] => [
    (offset += ', '.length),
    (offset += part.length),
  ]);
  return { label: head + parts.join(', ') + tail, parameters };
}
