import { at, lastIndexAtMost } from './collections';
import type { Position, SpanAnchor } from './span';

/** Anchors spans in a text that never changes. */
export function textAnchor(text: string): SpanAnchor {
  let lineStarts: number[] | undefined;
  return {
    positionAt(offset: number): Position {
      lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
      const line = lastIndexAtMost(lineStarts, offset, (start) => start);
      return { line, character: offset - at(lineStarts, line) };
    },
  };
}
