// Reads a statement by its op's format, or in MLIR's generic form.
import { at } from '../../base/collections';
import { attributeForms, type FormatPart } from '../dialects/format';
import { numbersAttribute, type Attribute, type TileValue } from '../model/program';
import { unquoted, type Cursor } from './cursor';
import type { Draft } from './draft';
import { fail } from './problems';
import { specialForms } from './special-forms';
import { readResultTypes } from './types';

type Part<Kind extends FormatPart['kind']> = FormatPart & { readonly kind: Kind };

function readAttribute(cursor: Cursor, { name, isOptional }: Part<'attribute'>): Attribute | undefined {
  const form = attributeForms[name];
  switch (form?.kind) {
    case 'flag':
      return cursor.accept(form.keyword ?? name) || undefined;
    case 'choice': {
      const { keyword, words } = form;
      if (keyword && !cursor.accept(keyword)) return undefined;
      if (keyword) cursor.expect('<');
      const word = words.find((candidate) => cursor.accept(candidate) || cursor.accept(`"${candidate}"`));
      if (!word && (keyword || !isOptional)) cursor.expected(`one of ${words.join(', ')}`, words);
      if (keyword) cursor.expect('>');
      return word;
    }
    case 'integer':
      return cursor.integer();
    case 'integers':
      return cursor.list('[', ']', () => cursor.integer());
    case 'boolean':
      return cursor.accept('true') || (!cursor.accept('false') && cursor.expected('`true` or `false`'));
    default:
      return unquoted(cursor.take(form?.kind, form?.kind === 'symbol' ? 'an `@name`' : 'a string').text);
  }
}

function readTypes(draft: Draft, { roles, isList }: Part<'type'>): void {
  const stated = isList ? draft.cursor.separated(() => draft.readType()) : [draft.readType()];
  const { type, span } = at(stated, 0);
  for (const role of roles) draft.attributes.places.set(`:${role}`, span);
  if (roles.some((role) => role.startsWith('result'))) draft.results.push(...stated.map((each) => each.type));
  const values = roles.flatMap((role) => draft.valuesOf(role));
  if (!isList) return draft.state(values, type, span);
  if (roles[0] === 'result') return;
  // One type may stand for all the indices of a view, leaving out the tile of a gather.
  if (roles[0] === 'index' && stated.length === 1) {
    const isScalar = (value: TileValue): boolean =>
      value.type.kind !== 'tile' || value.type.shape.length === 0;
    return draft.state(values.length > 1 ? values.filter(isScalar) : values, type, span);
  }
  if (stated.length !== values.length)
    fail(draft.cursor.home, 'type-mismatch', `there are ${values.length} values and ${stated.length} types`);
  stated.forEach((each, index) => draft.state([at(values, index)], each.type, each.span));
}

function isPresent(cursor: Cursor, [first]: readonly FormatPart[]): boolean {
  return first?.kind === 'literal' ? cursor.sees(first.text) : cursor.seesKind('value');
}

function readParts(draft: Draft, parts: readonly FormatPart[]): void {
  const { cursor } = draft;
  const readOne = (part: Part<'attribute'>): void => {
    const first = cursor.peek();
    const value = readAttribute(cursor, part);
    if (value === undefined) return;
    draft.attributes.values.set(part.name, value);
    draft.attributes.places.set(part.name, cursor.since(first));
  };
  parts.forEach((part, index) => {
    draft.readDictionaries();
    if (part.kind === 'literal') cursor.expect(part.text);
    else if (part.kind === 'special') specialForms[part.text]?.(draft);
    else if (part.kind === 'type') readTypes(draft, part);
    else if (part.kind === 'optional') {
      if (isPresent(cursor, part.parts)) readParts(draft, part.parts);
    } else if (part.kind === 'attribute') {
      readOne(part);
      // Two optional words may stand in either order.
      const before = parts[index - 1];
      if (part.isOptional && before?.kind === 'attribute' && before.isOptional) readOne(before);
    } else if (part.kind === 'operand' && !(part.isList && cursor.sees(']'))) {
      do draft.readOperand(part.role);
      while (part.isList && cursor.accept(','));
    }
  });
}

export function readCustomForm(draft: Draft): void {
  readParts(draft, draft.definition.format);
  draft.readDictionaries();
  draft.cursor.finish();
}

/** How many operands each role gets. Without `operandSegmentSizes`, a token is known by its type. */
function segmentSizes(
  { definition: { roles }, attributes }: Draft,
  values: readonly TileValue[],
): readonly number[] {
  const stated = numbersAttribute({ attributes: attributes.values }, 'operandSegmentSizes');
  if (stated) return stated;
  const others = roles.filter(({ role }) => role !== 'token');
  const tokens = Number(others.length < roles.length && values.at(-1)?.type.kind === 'token');
  let left = values.length - tokens;
  return roles.map(({ role, isList }, index) => {
    if (role === 'token') return tokens;
    const size = isList ? Math.max(0, left - (others.length - index - 1)) : Math.min(1, left);
    left -= size;
    return size;
  });
}

export function readGenericForm(draft: Draft): void {
  const { cursor, definition, attributes } = draft;
  const values = cursor.list('(', ')', () => draft.readValue());
  if (cursor.accept('<')) {
    draft.readDictionaries();
    cursor.expect('>');
  }
  while (cursor.seesKind('region')) cursor.skip();
  draft.readDictionaries();
  cursor.expect(':');
  const stated = cursor.list('(', ')', () => draft.readType());
  cursor.expect('->');
  draft.results.push(...readResultTypes(cursor, draft.dialect));
  cursor.finish();

  const wrong = (message: string): never => fail(cursor.home, 'type-mismatch', message);
  if (stated.length !== values.length) wrong(`there are ${values.length} values and ${stated.length} types`);
  stated.forEach(({ type, span }, index) => draft.state([at(values, index)], type, span));
  const sizes = segmentSizes(draft, values);
  const left = [...values];
  definition.roles.forEach(({ role }, index) => {
    if (sizes[index]) draft.operands.set(role, left.splice(0, sizes[index]));
  });
  if (left.length > 0) wrong(`${definition.name} does not take ${values.length} operands`);
  for (const part of definition.format) {
    if (part.kind === 'operand' && !part.isList && draft.valuesOf(part.role).length !== 1)
      wrong(`${definition.name} needs the operand \`${part.role}\``);
    if (part.kind === 'attribute' && !part.isOptional && !attributes.values.has(part.name))
      wrong(`${definition.name} needs the attribute \`${part.name}\``);
    if (part.kind !== 'type' || part.isList) continue;
    const alike = part.roles.flatMap((role) => draft.valuesOf(role));
    const type = part.roles.includes('result') ? draft.results[0] : alike[0]?.type;
    if (type) draft.state(alike, type);
    else if (part.roles.includes('result')) wrong(`${definition.name} needs a result`);
  }
}
