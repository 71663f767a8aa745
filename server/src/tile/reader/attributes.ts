import type { Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import type { Token } from '../../syntax/tile-statements';
import { attributeForms } from '../dialects/format';
import { dictionaryKeys, keysWithNoEffect } from '../dialects/tile';
import { bitsOf, isFloat, literalBits, type Element } from '../model/elements';
import type { Attribute } from '../model/program';
import { countOf, sameSizes, shapeText, type TileType } from '../model/types';
import { unquoted, type Cursor } from './cursor';
import { fail, quoted, suggestion } from './problems';

/** A number, word or string, or nested lists of them. */
export type Literal = Token | readonly Literal[];

const isList = (literal: Literal): literal is readonly Literal[] => Array.isArray(literal);
const leavesOf = (literal: Literal): Token[] => (isList(literal) ? literal.flatMap(leavesOf) : [literal]);
const ends = [',', '}', ']', '>', ')'];

export function readLiteral(cursor: Cursor): Literal {
  if (cursor.sees('[')) return cursor.list('[', ']', () => readLiteral(cursor));
  const isPlain = ['number', 'word', 'string', 'symbol'].some((kind) => cursor.seesKind(kind));
  return isPlain ? cursor.take(undefined, 'a value') : cursor.expected('a value');
}

export function elementBits(token: Token, element: Element): bigint {
  const advice = isFloat(element) && !/\d/.test(token.text) ? '; write its bits, as in `0xFF800000`' : '';
  return (
    literalBits(token.text, element) ??
    fail(token, 'type-mismatch', `${quoted(token.text)} is no value of ${element}${advice}`)
  );
}

function shapeOf(literal: Literal): number[] | undefined {
  if (!isList(literal)) return [];
  const [first = [], ...rest] = literal.map((item) => shapeOf(item) ?? [-1]);
  return rest.every((shape) => sameSizes(shape, first)) ? [literal.length, ...first] : undefined;
}

/** MLIR prints a long constant as one string of its bytes. */
function hexadecimalBits(token: Token, { shape, element }: TileType): bigint[] {
  const digits = 2 * Math.ceil(bitsOf(element) / 8);
  const text = /^"0x([\da-f]+)"$/i.exec(token.text)?.[1] ?? '';
  if (element === 'i1' || ![digits, digits * countOf(shape)].includes(text.length))
    fail(token, 'type-mismatch', `this string does not hold the bytes of a tile of ${element}`);
  return Array.from({ length: text.length / digits }, (_, index) => {
    const bytes = text.slice(index * digits, (index + 1) * digits).match(/../g) ?? [];
    return BigInt(`0x${bytes.reverse().join('')}`);
  });
}

/** The bits of each element, or of the one that fills the tile. */
export function constantBits(literal: Literal, type: TileType, span: Span): bigint[] {
  if (!isList(literal) && literal.kind === 'string') return hexadecimalBits(literal, type);
  const shape = shapeOf(literal);
  if (isList(literal) && !(shape && sameSizes(shape, type.shape)))
    fail(span, 'tile-shape', `these values do not have the shape ${shapeText(type.shape) || 'of a scalar'}`);
  return leavesOf(literal).map((token) => elementBits(token, type.element));
}

/** Reads what it understands of any attribute's value, and passes the rest. */
function readValue(cursor: Cursor): Literal | undefined {
  const first = cursor.peek();
  if (!first || ends.includes(first.text)) return cursor.expected('a value');
  let value: Literal | undefined;
  if (first.kind === 'attribute_name' && cursor.aliases.has(first.text)) {
    value = cursor.expand(cursor.take(undefined, 'a value'), readValue);
  } else if (cursor.sees('[')) value = cursor.list('[', ']', () => readValue(cursor) ?? []);
  else if (cursor.sees('array') && cursor.sees('<', 1)) {
    for (let count = 0; count < 3; count++) cursor.take(undefined, 'more');
    value = cursor.accept(':') ? cursor.separated(() => readLiteral(cursor)) : [];
    cursor.expect('>');
  } else if (cursor.sees('dense') && cursor.sees('<', 1) && !cursor.sees('>', 2)) {
    cursor.skip();
    value = cursor.list('<', '>', () => readValue(cursor) ?? [])[0];
  } else if (cursor.sees('<', 1)) value = cursor.sees('>', 3) ? cursor.peek(2) : undefined;
  else if (['number', 'word', 'string', 'symbol'].includes(first.kind)) value = first;
  while (cursor.peek() && !ends.some((end) => cursor.sees(end))) cursor.skip();
  return value;
}

function plain(token: Token): string | number | boolean {
  if (token.kind === 'number') return Number(token.text);
  return token.text === 'true' || token.text === 'false' ? token.text === 'true' : unquoted(token.text);
}

/** The attributes of a statement, a function or a parameter, as they are read. */
export class AttributeSet {
  readonly values = new Map<string, Attribute>();
  readonly places = new Map<string, Span>();
  /** For the values that can be encoded only once their type is known. */
  readonly literals = new Map<string, Literal>();
  /** As its dictionaries write them. */
  readonly keys: Token[] = [];

  readDictionary(cursor: Cursor): void {
    cursor.list('{', '}', () => {
      const key = cursor.take(cursor.seesKind('string') ? 'string' : 'word', 'an attribute');
      const name = unquoted(key.text);
      this.keys.push(key);
      if (!cursor.accept('=')) return void this.values.set(name, true);
      const first = cursor.peek();
      const literal = readValue(cursor);
      this.places.set(name, cursor.since(first));
      if (!literal) return;
      this.literals.set(name, literal);
      const value = isList(literal) ? (leavesOf(literal).map(plain) as Attribute) : plain(literal);
      const form = Object.hasOwn(attributeForms, name) ? attributeForms[name] : undefined;
      this.values.set(
        name,
        form?.kind === 'choice' && typeof value === 'number' ? (form.words[value] ?? value) : value,
      );
    });
  }

  leaves(name: string): Token[] {
    return leavesOf(this.literals.get(name) ?? []);
  }
}

/** MLIR lets anyone add attributes, but one without a dialect's prefix was likely meant for us. */
export function unknownKeys(written: string, { keys }: AttributeSet): Finding[] {
  const known = dictionaryKeys.get(written);
  if (!known) return [];
  return keys
    .filter(({ text }) => !text.includes('.') && ![...known, ...keysWithNoEffect].includes(unquoted(text)))
    .map((key) => ({
      code: 'backend-gap',
      severity: 'hint',
      span: key,
      message: `${quoted(key.text)} is ignored; ${written} takes ${known.map(quoted).join(', ') || 'no attribute'}`,
      fix: suggestion(key, known).fix,
    }));
}
