// LLVM does not care where lines break, but people do: a mistake should cost its own line only. So a
// section is cut before each line that plainly starts a statement, and the pieces are parsed apart.
// Where that guess leaves a broken piece, it is revised.
import { trimmed, at } from '../base/collections';
import { instructionForms } from './forms';
import { BracketCounter, forEachCodeLine, namePattern } from './lexical';
import { isBroken, type SyntaxNode } from './nodes';

export interface Piece {
  readonly start: number;
  readonly text: string;
}

export interface ParsedPiece extends Piece {
  readonly nodes: readonly SyntaxNode[];
}

type Parse = (text: string) => readonly SyntaxNode[];

const opcodes = [...instructionForms.keys(), 'tail', 'musttail', 'notail', 'uselistorder'].join('|');
const constantExpression = String.raw`(?: +(?:inbounds|nusw|nuw|nsw|inrange))* *\(`;
const statementStart = new RegExp(
  String.raw`%${namePattern}\s*=|${namePattern}:|\}|#dbg_|(?:${opcodes})(?![\w.])(?!${constantExpression})`,
  'y',
);

// Bounds on the revisions, which keep a file of nonsense from taking quadratic time.
const mostJoinedPieces = 200;
const mostSplitPoints = 8;
const mostRevisions = 100;

export function cutIntoPieces(text: string): Piece[] {
  const pieces: Piece[] = [];
  let start = -1;
  let end = 0;
  forEachCodeLine(text, (_, codeStart, lineEnd) => {
    statementStart.lastIndex = codeStart;
    if (start >= 0 && statementStart.test(text)) {
      pieces.push({ start, text: text.slice(start, end) });
      start = -1;
    }
    if (start < 0) start = codeStart;
    end = lineEnd;
  });
  if (start >= 0) pieces.push({ start, text: text.slice(start, end) });
  return trimmed(pieces);
}

const parses = (nodes: readonly SyntaxNode[]): boolean => !nodes.some(isBroken);

/** The header of a function ends with its brace open. */
const depthAtEnd = (text: string): number => Number(text.startsWith('define'));

/** The index of the later piece that closes the brackets or string which this one leaves open. */
function closingPiece(section: string, pieces: readonly Piece[], first: number): number | undefined {
  const counter = new BracketCounter();
  // A table may span any number of lines, but an instruction does not.
  const limit = section.startsWith('define', at(pieces, 0).start)
    ? Math.min(pieces.length, first + mostJoinedPieces)
    : pieces.length;
  for (let index = first; index < limit; index++) {
    counter.feed(section.slice(at(pieces, index).start, pieces[index + 1]?.start));
    if (counter.isInsideToken || counter.depth > depthAtEnd(at(pieces, first).text)) continue;
    return index > first ? index : undefined;
  }
  return undefined;
}

/** Frees the good lines at the start of a piece from the broken lines that were taken to continue them. */
function splitOffBrokenLines(piece: ParsedPiece, parse: Parse): ParsedPiece[] {
  const counter = new BracketCounter();
  const cuts: { end: number; next: number }[] = [];
  let end = 0;
  forEachCodeLine(piece.text, (_, codeStart, lineEnd) => {
    if (cuts.length >= mostSplitPoints) return;
    const isClosed = !counter.isInsideToken && counter.depth <= depthAtEnd(piece.text);
    if (end > 0 && isClosed) cuts.push({ end, next: codeStart });
    counter.feed(piece.text.slice(end, lineEnd));
    end = lineEnd;
  });
  const cut = cuts.findLast((candidate) => parses(parse(piece.text.slice(0, candidate.end))));
  if (!cut) return [piece];
  const head = piece.text.slice(0, cut.end);
  const tail = piece.text.slice(cut.next);
  return [
    { start: piece.start, text: head, nodes: parse(head) },
    { start: piece.start + cut.next, text: tail, nodes: parse(tail) },
  ];
}

export function parseAndRevise(section: string, pieces: readonly Piece[], parse: Parse): ParsedPiece[] {
  const parsed: ParsedPiece[] = [];
  let revisions = 0;
  for (let index = 0; index < pieces.length; index++) {
    const { start, text } = at(pieces, index);
    const piece = { start, text, nodes: parse(text) };
    if (parses(piece.nodes) || ++revisions > mostRevisions) {
      parsed.push(piece);
      continue;
    }
    const last = closingPiece(section, pieces, index) ?? index;
    const joined = section.slice(start, at(pieces, last).start + at(pieces, last).text.length);
    if (parses(parse(joined))) {
      parsed.push({ start, text: joined, nodes: parse(joined) });
      index = last;
    } else parsed.push(...splitOffBrokenLines(piece, parse));
  }
  return trimmed(parsed);
}
