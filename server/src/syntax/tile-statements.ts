import { at } from '../base/collections';
import { errorAt, type Finding } from '../base/diagnostic';
import { inputLimits } from '../base/limits';
import type { Span } from '../base/span';
import { isBroken } from './nodes';
import type { ParsedPiece } from './pieces';
import type { Section } from './section';
import { Marks, startsStatement } from './tile-pieces';

/** A token of grammars/tile. One of kind `region` stands for each region of a statement. */
export interface Token extends Span {
  readonly kind: string;
  readonly text: string;
}

export interface TileStatement {
  /** As written, quotes included; empty if there is none. */
  readonly op: string;
  /** The text before its first region. */
  readonly head: Token;
  readonly tokens: Token[];
  readonly regions: TileStatement[][];
  /** Where its last region or token ends. */
  end: number;
  /** Why its tokens cannot be trusted. */
  problem: Finding | undefined;
  /** The brace of a region that the section does not close. */
  unclosed: Span | undefined;
}

/** Modules span sections, so their braces are events and not regions. */
export type TopLevelItem =
  | { readonly kind: 'statement' | 'enter'; readonly statement: TileStatement }
  | { readonly kind: 'leave' | 'chunk'; readonly span: Span };

const opAtStart = /^(?:%[^=]*=\s*)?("[^"\r\n]*"|[a-zA-Z_][\w$.]*)/;
const modules = ['module', 'builtin.module', 'cuda_tile.module'];

function addTokens(statement: TileStatement, { start, text, nodes }: ParsedPiece, anchor: Section): void {
  statement.end = start + text.length;
  for (const node of nodes) {
    if (isBroken(node)) {
      const { code, message, start: from, end: to } = node.problem;
      statement.problem ??= errorAt({ anchor, start: start + from, end: start + to }, code, message);
    } else {
      const { kind, text: written } = node;
      statement.tokens.push({
        anchor,
        kind,
        text: written,
        start: start + node.start,
        end: start + node.end,
      });
    }
  }
}

function newStatement(head: Token): TileStatement {
  const op = opAtStart.exec(head.text)?.[1] ?? '';
  return { op, head, tokens: [], regions: [], end: head.end, problem: undefined, unclosed: undefined };
}

/** Nests the pieces of a parsed section. */
export function topLevelItems(section: Section): TopLevelItem[] {
  const items: TopLevelItem[] = [];
  const open: { owner: TileStatement; brace: Span }[] = [];
  let last: TileStatement | undefined;
  let followsClose = false;
  const add = (statement: TileStatement): TileStatement => {
    if (open.length === 0) items.push({ kind: 'statement', statement });
    else if (open.length <= inputLimits.nesting) at(at(open, -1).owner.regions, -1).push(statement);
    return statement;
  };
  for (const piece of section.pieces ?? []) {
    const { start, text } = piece;
    const span: Token = { anchor: section, start, end: start + text.length, kind: 'region', text };
    if (text === Marks.Chunk) items.push({ kind: 'chunk', span });
    else if (text === Marks.Open) {
      const owner = last ?? add(newStatement(span));
      owner.tokens.push(span);
      owner.regions.push([]);
      if (open.length === 0 && modules.includes(owner.op) && owner.regions.length === 1) {
        items.splice(-1, 1, { kind: 'enter', statement: owner });
      } else if (open.push({ owner, brace: span }) === inputLimits.nesting + 1) {
        at(open, 0).owner.problem ??= errorAt(
          span,
          'input-limit',
          `this is nested more than ${inputLimits.nesting} deep`,
        );
      }
      last = undefined;
    } else if (text === Marks.Close) {
      last = open.pop()?.owner;
      if (last) last.end = span.end;
      else items.push({ kind: 'leave', span });
    } else {
      if (!followsClose || startsStatement(text)) last = add(newStatement(span));
      if (last) addTokens(last, piece, section);
    }
    followsClose = text === Marks.Close;
  }
  if (open.length > 0) at(open, 0).owner.unclosed = at(open, -1).brace;
  return items;
}
