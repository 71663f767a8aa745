/** A regular expression for a name after its sigil. */
export const namePattern = String.raw`(?:[-\w$.]+|"[^"\n]*")`;

/**
 * Calls `visit` with the start of each line that holds code, its first character of code, and its end.
 * Blank lines and comments that start a line are passed over.
 */
export function forEachCodeLine(
  text: string,
  visit: (lineStart: number, codeStart: number, lineEnd: number) => void,
): void {
  const line = /([^\S\r\n]*)[^\r\n]*/y;
  const lastCommentEnd = text.includes('/*') ? text.lastIndexOf('*/') : -1;
  for (let lineStart = 0, from = 0; from < text.length;) {
    line.lastIndex = from;
    const codeStart = from + (line.exec(text)?.[1]?.length ?? 0);
    const lineEnd = line.lastIndex;
    if (codeStart + 2 <= lastCommentEnd && text.startsWith('/*', codeStart)) {
      from = text.indexOf('*/', codeStart + 2) + 2;
      continue;
    }
    if (codeStart < lineEnd && text[codeStart] !== ';') visit(lineStart, codeStart, lineEnd);
    from = lineStart = lineEnd + 1;
  }
}

/** Follows brackets, strings and comments through a text that is fed in pieces, each of whole lines. */
export class BracketCounter {
  depth = 0;
  deepest = 0;
  private awaited: '"' | '*/' | undefined;

  get isInsideToken(): boolean {
    return this.awaited !== undefined;
  }

  feed(text: string): this {
    const marks = /[()[\]{}<>"]|\/\*|;[^\r\n]*/g;
    for (;;) {
      if (this.awaited) {
        const end = text.indexOf(this.awaited, marks.lastIndex);
        if (end < 0) return this;
        marks.lastIndex = end + this.awaited.length;
        this.awaited = undefined;
      }
      const mark = marks.exec(text)?.[0];
      if (mark === undefined) return this;
      if (mark === '"') this.awaited = '"';
      else if (mark === '/*') this.awaited = '*/';
      else if ('([{<'.includes(mark)) this.deepest = Math.max(this.deepest, ++this.depth);
      else if (')]}>'.includes(mark)) this.depth--;
    }
  }
}

/** The offset at which each line starts. */
export function lineStartsOf(text: string): number[] {
  const starts = [0];
  const lineBreak = /\r\n?|\n/g;
  while (lineBreak.test(text)) starts.push(lineBreak.lastIndex);
  return starts;
}
