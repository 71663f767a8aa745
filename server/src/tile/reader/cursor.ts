import { inputLimits } from '../../base/limits';
import type { Span } from '../../base/span';
import type { TileStatement, Token } from '../../syntax/tile-statements';
import { fail, quoted, suggestion } from './problems';

/** The text of a string, or the name of a symbol. */
export function unquoted(text: string): string {
  const name = text.replace(/^@/, '');
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/(?:\\[\da-f]{2})+|\\(.)/gi, (hex, letter: string | undefined) =>
      letter === undefined
        ? new TextDecoder().decode(Uint8Array.from(hex.split('\\').slice(1), (byte) => parseInt(byte, 16)))
        : ({ n: '\n', t: '\t' }[letter] ?? letter),
    );
}

/** By name, with the sigil. */
export type Aliases = ReadonlyMap<string, TileStatement>;

const mostExpansions = 1000;

/** Walks the tokens of a statement, whose brackets are known to balance. */
export class Cursor {
  private index = 0;

  constructor(
    private readonly tokens: readonly Token[],
    /** Where an error goes that has no token. */
    readonly home: Span,
    readonly aliases: Aliases,
    private readonly budget = { expansions: 0, depth: 0 },
  ) {}

  peek(ahead = 0): Token | undefined {
    return this.tokens[this.index + ahead];
  }

  sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token?.text === text && token.kind !== 'region';
  }

  seesKind(kind: string, ahead = 0): boolean {
    return this.peek(ahead)?.kind === kind;
  }

  accept(text: string): boolean {
    return this.sees(text) && ++this.index > 0;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.expected(quoted(text));
  }

  take(kind: string | undefined, wanted: string): Token {
    const token = this.peek();
    if (!token || (kind !== undefined && token.kind !== kind)) return this.expected(wanted);
    this.index++;
    return token;
  }

  integer(): number {
    if (!/^-?(\d+|0x\w+)$/.test(this.peek()?.text ?? '')) this.expected('a whole number');
    return Number(this.take('number', 'a number').text);
  }

  /** Items with commas between, up to a closing bracket. */
  list<T>(open: string, close: string, item: () => T): T[] {
    this.expect(open);
    const items = this.sees(close) ? [] : this.separated(item);
    this.expect(close);
    return items;
  }

  separated<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  /** Passes one token, or a whole group. */
  skip(): void {
    let depth = 0;
    do {
      const { kind } = this.take(undefined, 'more');
      depth += '([{<'.includes(kind) ? 1 : ')]}>'.includes(kind) ? -1 : 0;
    } while (depth > 0);
  }

  /** From a token to the last one taken. */
  since(first: Span | undefined): Span {
    const { anchor, start } = first ?? this.home;
    return { anchor, start, end: Math.max(start, this.peek(-1)?.end ?? start) };
  }

  expected(wanted: string, candidates: Iterable<string> = []): never {
    const [previous, next] = [this.peek(-1), this.peek()];
    const after = previous ? ` after ${quoted(previous.text)}` : '';
    if (!next) return fail(previous ?? this.home, 'syntax', `expected ${wanted}${after}`);
    const { advice, fix } = suggestion(next, candidates);
    return fail(next, 'syntax', `expected ${wanted}${after}, not ${quoted(next.text)}${advice}`, fix);
  }

  /** Passes the `loc(…)` that may end a statement or a parameter. */
  skipLocation(): void {
    if (this.sees('(', 1) && this.accept('loc')) this.skip();
  }

  finish(): void {
    this.skipLocation();
    if (this.peek()) this.expected('the end of the statement');
  }

  /** Reads what an alias stands for. An error in it is reported where the alias is used. */
  expand<T>(alias: Token, read: (cursor: Cursor) => T): T {
    const definition = this.aliases.get(alias.text);
    if (!definition) {
      const { advice, fix } = suggestion(alias, this.aliases.keys());
      return fail(alias, 'undefined-symbol', `${quoted(alias.text)} is not defined${advice}`, fix);
    }
    if (++this.budget.expansions > mostExpansions || this.budget.depth >= Math.sqrt(inputLimits.nesting)) {
      fail(alias, 'input-limit', `${quoted(alias.text)} names itself, or too many other aliases`);
    }
    const { anchor, start, end } = alias;
    const tokens = definition.tokens.slice(2).map((token) => ({ ...token, anchor, start, end }));
    this.budget.depth++;
    const value = read(new Cursor(tokens, alias, this.aliases, this.budget));
    this.budget.depth--;
    return value;
  }
}
