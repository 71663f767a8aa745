// How an op is written, as a line of words:
//
//   %lhs  %index*     an operand by its role; a list of them
//   @dim  @dim?       an attribute, spelled as `attributeForms` says; one that may be left out
//   <lhs,result>      one type, which all these roles have
//   <operands*>       a list of types, one for each value of the role
//   [[ … ]]           a part that may be left out
//   $loop             a part that needs code of its own
//
// Any other word stands for itself. An attribute dictionary may stand between any two parts.
import type { Attribute } from '../model/program';

export type FormatPart =
  | { readonly kind: 'literal' | 'special'; readonly text: string }
  | { readonly kind: 'operand'; readonly role: string; readonly isList: boolean }
  | { readonly kind: 'attribute'; readonly name: string; readonly isOptional: boolean }
  | { readonly kind: 'type'; readonly roles: readonly string[]; readonly isList: boolean }
  | { readonly kind: 'optional'; readonly parts: readonly FormatPart[] };

export interface OpDefinition {
  /** In the model. */
  readonly name: string;
  readonly format: readonly FormatPart[];
  /** The roles of the operands, in the order of the generic form. */
  readonly roles: readonly { readonly role: string; readonly isList: boolean }[];
  /** Attributes that the op's written name implies. */
  readonly implied: Readonly<Record<string, Attribute>>;
}

function partOf(word: string): FormatPart {
  const [, sigil, name = '', suffix] = /^([%@<$])([\w,]+)([*?]?)>?$/.exec(word) ?? [];
  if (sigil === '%') return { kind: 'operand', role: name, isList: suffix === '*' };
  if (sigil === '@') return { kind: 'attribute', name, isOptional: suffix === '?' };
  if (sigil === '<') return { kind: 'type', roles: name.split(','), isList: suffix === '*' };
  return sigil ? { kind: 'special', text: name } : { kind: 'literal', text: word };
}

/** `roles` is needed only where a special part reads operands. */
export function define(
  name: string,
  text: string,
  implied: OpDefinition['implied'] = {},
  roles = text,
): OpDefinition {
  const format: FormatPart[] = [];
  let parts = format;
  for (const word of text.split(' ').filter(Boolean)) {
    if (word === '[[') format.push({ kind: 'optional', parts: (parts = []) });
    else if (word === ']]') parts = format;
    else parts.push(partOf(word));
  }
  const operands = roles.split(' ').map(partOf);
  return { name, format, implied, roles: operands.filter((part) => part.kind === 'operand') };
}

export type AttributeForm =
  /** A bare word, or `keyword<word>`. The words are in the order of their numbers in the generic form. */
  | { readonly kind: 'choice'; readonly words: readonly string[]; readonly keyword?: string }
  /** Its own name, unless a keyword is given. */
  | { readonly kind: 'flag'; readonly keyword?: string }
  | { readonly kind: 'integer' | 'integers' | 'boolean' | 'string' | 'symbol' };

const choice = (words: string, keyword?: string): AttributeForm => ({
  kind: 'choice',
  words: words.split(' '),
  keyword,
});
const signedness = choice('unsigned signed');

export const attributeForms: Readonly<Record<string, AttributeForm>> = {
  signedness,
  signedness_lhs: signedness,
  signedness_rhs: signedness,
  comparison_predicate: choice(
    'equal not_equal less_than less_than_or_equal greater_than greater_than_or_equal',
  ),
  comparison_ordering: choice('unordered ordered'),
  rounding_mode: choice(
    'nearest_even zero negative_inf positive_inf approx full nearest_int_to_zero nearest_away',
    'rounding',
  ),
  overflow: choice('none no_signed_wrap no_unsigned_wrap no_wrap', 'overflow'),
  memory_ordering_semantics: choice('weak relaxed acquire release acq_rel'),
  memory_scope: choice('tl_blk device sys'),
  mode: choice('and or xor add addf max min umax umin xchg'),
  symbol_visibility: choice('public private'),
  flush_to_zero: { kind: 'flag' },
  propagate_nan: { kind: 'flag' },
  fast_acc: { kind: 'flag' },
  global: { kind: 'flag' },
  constant: { kind: 'flag' },
  unsignedCmp: { kind: 'flag', keyword: 'unsigned' },
  dim: { kind: 'integer' },
  num_elem: { kind: 'integer' },
  alignment: { kind: 'integer' },
  permutation: { kind: 'integers' },
  reverse: { kind: 'boolean' },
  message: { kind: 'string' },
  str: { kind: 'string' },
  name: { kind: 'symbol' },
  sym_name: { kind: 'symbol' },

  axis_name: choice('x y z'),
  integer_predicate: choice('eq ne slt sle sgt sge ult ule ugt uge'),
  float_predicate: choice('false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true'),
};
