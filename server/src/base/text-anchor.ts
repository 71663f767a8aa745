import { at } from './collections';
import type { Position, SpanAnchor } from './span';

/** Anchors spans in a text that never changes. */
export function textAnchor(text: string): SpanAnchor {
  let lineStarts: number[] | undefined;
  return {
    positionAt(offset: number): Position {
      lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
      let [line, beyond] = [0, lineStarts.length];
      while (beyond - line > 1) {
        const middle = (line + beyond) >>> 1;
        if (at(lineStarts, middle) <= offset) line = middle;
        else beyond = middle;
      }
      return { line, character: offset - at(lineStarts, line) };
    },
  };
}
