import { errorAt, FindingError } from '../base/diagnostic';
import type { RuleCode } from '../base/rule-codes';
import type { Span, SpanAnchor } from '../base/span';
import { textAnchor } from '../base/text-anchor';

/** A directive starts with a dot: `.reg`, `.f32`, `.shared::cta`, the `.x` of `%tid.x`. */
type TokenKind = 'name' | 'directive' | 'number' | 'string' | 'punctuation' | 'end';

const blank = /\s+|\/\/[^\r\n]*|#(?:line)? *\d[^\r\n]*/y;
const patterns: readonly (readonly [TokenKind, RegExp])[] = [
  ['name', /[A-Za-z_$][\w$]*|%[\w$]+/y],
  ['directive', /\.\w+(?:::\w+){0,8}/y],
  ['number', /0[xXfFdDbB]\w+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?\w*/y],
  ['string', /"[^"\r\n]*"/y],
  ['punctuation', /<<|>>|[-+*/%&|^~!<>=,;:@()[\]{}]/y],
];

const deepestNesting = 200;

/** A cursor over PTX text, one token at a time. Its methods throw `FindingError`. */
export class Tokens {
  kind: TokenKind = 'end';
  text = '';
  start = 0;
  private end = 0;
  private previousEnd = 0;
  private depth = 0;
  private readonly anchor: SpanAnchor;

  constructor(private readonly source: string) {
    this.anchor = textAnchor(source);
    this.advance();
  }

  /** Moves on, and gives the text of the token that it leaves. */
  advance(): string {
    const left = this.text;
    this.previousEnd = this.end;
    this.start = this.end = this.skipBlanks(this.end);
    this.kind = 'end';
    this.text = '';
    if (this.start >= this.source.length) return left;
    for (const [kind, pattern] of patterns) {
      pattern.lastIndex = this.start;
      if (!pattern.test(this.source)) continue;
      this.kind = kind;
      this.end = pattern.lastIndex;
      this.text = this.source.slice(this.start, this.end);
      return left;
    }
    this.end++;
    return this.fail(`${JSON.stringify(this.source[this.start])} cannot appear here in PTX`);
  }

  at(text: string): boolean {
    return this.text === text;
  }

  is(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(text: string): boolean {
    if (this.text !== text) return false;
    this.advance();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.expected(`\`${text}\``);
  }

  take(kind: TokenKind, what: string): string {
    return this.kind === kind ? this.advance() : this.expected(what);
  }

  /** Items with commas between them, up to and including `close`. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(','));
    if (!this.accept(close)) this.expected(`\`,\` or \`${close}\``);
    return items;
  }

  /** Guards the call stack against brackets nested without end. */
  nested<T>(read: () => T): T {
    if (++this.depth > deepestNesting) {
      this.fail(`this is nested more than ${deepestNesting} deep`, this.span(), 'input-limit');
    }
    const result = read();
    this.depth--;
    return result;
  }

  span(): Span {
    return { anchor: this.anchor, start: this.start, end: this.end };
  }

  /** From `start` to the end of the last token taken. */
  spanFrom(start: number): Span {
    return { anchor: this.anchor, start, end: this.previousEnd };
  }

  expected(what: string): never {
    const found = this.kind === 'end' ? 'the end of the file' : `\`${this.text.slice(0, 60)}\``;
    return this.fail(`expected ${what}, but found ${found}`);
  }

  fail(message: string, span: Span = this.span(), code: RuleCode = 'syntax'): never {
    throw new FindingError(errorAt(span, code, message));
  }

  private skipBlanks(from: number): number {
    for (let offset = from; ;) {
      blank.lastIndex = offset;
      if (blank.test(this.source)) offset = blank.lastIndex;
      else if (this.source.startsWith('/*', offset)) {
        const close = this.source.indexOf('*/', offset + 2);
        if (close < 0)
          this.fail('this comment never ends', { ...this.span(), start: offset, end: offset + 2 });
        offset = close + 2;
      } else return offset;
    }
  }
}
