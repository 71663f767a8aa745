import type { Requirement } from '../../target/gpus';
import type { Immediate } from '../machine';

export interface Matched {
  /** Each `#name` of the pattern, unsigned. */
  readonly constants: Readonly<Record<string, bigint>>;
  /** Each `<name>` in its opcodes. */
  readonly words: Readonly<Record<string, string>>;
}

/**
 * A tree of machine instructions, and another that computes the same. In both, `a` is any value, `#k` a constant,
 * `5` that constant, and `<n>` a part of an opcode, as `placeholders` lists them. `pack.b32(a, b)` is `mov.b32 {a, b}`.
 */
export interface Pattern {
  readonly from: string;
  readonly to: string;
  /** A pattern never raises `.version`, so `ptx` must be no more than the GPU needs anyway. */
  readonly requires?: Requirement;
  /** False rejects the match. An object holds the constants and words that only `to` names. */
  readonly where?: (matched: Matched) => boolean | Readonly<Record<string, Immediate | string>>;
}

export const placeholders: Readonly<Record<string, string>> = {
  n: '16|32|64',
  sign: '[su]',
  other: '[su]',
  float: '(?:ftz\\.)?f32|f64',
  anyFloat: '(?:ftz\\.)?f32|f64|b?f16(?:x2)?',
  half: 'b?f16',
  test: '[a-z]+',
  type: '(?:ftz\\.)?[bsuf](?:16|32|64)',
  logic: 'and|or|xor',
  extreme: 'min|max',
  space: '[a-z]+(?:::[a-z]+)?',
};

export type Term =
  | { readonly kind: 'value' | 'constant'; readonly name: string }
  | { readonly kind: 'literal'; readonly bits: bigint }
  | Operation;

export interface Operation {
  readonly kind: 'operation';
  readonly opcode: string;
  readonly operands: readonly Term[];
}

function readTokens(tokens: string[]): Term {
  const word = tokens.shift() ?? '';
  if (word.startsWith('#')) return { kind: 'constant', name: word.slice(1) };
  if (/^\d/.test(word)) return { kind: 'literal', bits: BigInt(word) };
  if (tokens[0] !== '(') return { kind: 'value', name: word };
  const operands: Term[] = [];
  while (tokens.shift() !== ')') operands.push(readTokens(tokens));
  return { kind: 'operation', opcode: word, operands };
}

export function readTerm(text: string): Term {
  return readTokens(text.match(/[(),]|[^\s(),]+/g) ?? []);
}

const commutative = /^(add|mul|and|or|xor|min|max|<logic>|<extreme>)\./;

/** The term with the operands of commutative instructions in each order. Selection puts constants last. */
export function variantsOf(term: Term): Term[] {
  if (term.kind !== 'operation') return [term];
  const lists = term.operands.reduce<Term[][]>(
    (starts, operand) => starts.flatMap((start) => variantsOf(operand).map((last) => [...start, last])),
    [[]],
  );
  const kinds = term.operands.map(({ kind }) => kind);
  const swaps =
    commutative.test(term.opcode) &&
    kinds.includes('operation') &&
    (kinds[1] === 'operation' || kinds[1] === 'value');
  return [...lists, ...(swaps ? lists.map((list) => list.toReversed()) : [])].map((operands) => ({
    ...term,
    operands,
  }));
}
