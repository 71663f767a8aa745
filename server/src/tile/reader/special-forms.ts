// The parts of statements that a format names with `$`.
import { at } from '../../base/collections';
import type { Token } from '../../syntax/tile-statements';
import { bitsOf, isSmallFloat } from '../model/elements';
import { changeTo } from '../model/fixes';
import { sameSizes, tileType, typeText, unknownType, type Sizes, type Type } from '../model/types';
import { readLiteral } from './attributes';
import type { Cursor } from './cursor';
import type { Draft, Parameter } from './draft';
import { fail, Foreign } from './problems';
import { readElement, readResultTypes, readType, withoutPrefix } from './types';

const takeRegion = (cursor: Cursor): Token => cursor.take('region', '`{`');

export function readParameter(cursor: Cursor, dialect: Draft['dialect']): Parameter {
  const name = cursor.take('value', 'a `%name`');
  cursor.expect(':');
  const type = readType(cursor, dialect);
  cursor.skipLocation();
  return { name, type };
}

function readInitialValues(draft: Draft): Token[] {
  const { cursor } = draft;
  if (!cursor.accept(draft.dialect === 'tile' ? 'iter_args' : 'iter_values')) return [];
  return cursor.list('(', ')', () => {
    const name = cursor.take('value', 'a `%name`');
    cursor.expect('=');
    draft.readOperand('initValues');
    return name;
  });
}

function carry(draft: Draft, names: readonly Token[], types: readonly Type[]): void {
  if (names.length !== types.length)
    fail(
      draft.cursor.home,
      'type-mismatch',
      `this loop carries ${names.length} values, and names ${types.length} types`,
    );
  names.forEach((name, index) => {
    draft.state([at(draft.valuesOf('initValues'), index)], at(types, index));
    draft.parameters.push({ name, type: at(types, index) });
  });
}

function readTensor(draft: Draft): void {
  const { cursor } = draft;
  const readSizes = (key: string, role: string): Sizes => {
    cursor.expect(key);
    cursor.expect('=');
    return cursor.list('[', ']', () =>
      cursor.seesKind('value') ? void draft.readOperand(role) : cursor.integer(),
    );
  };
  const shape = readSizes('shape', 'dynamicShape');
  cursor.expect(',');
  const strides = readSizes('strides', 'dynamicStrides');
  draft.readDictionaries();
  cursor.expect(':');
  let { type, span } = draft.readType();
  if (cursor.accept('->')) {
    draft.state([...draft.valuesOf('dynamicShape'), ...draft.valuesOf('dynamicStrides')], type, span);
    ({ type, span } = draft.readType());
  }
  if (type.kind === 'tensor_view' && !(sameSizes(type.shape, shape) && sameSizes(type.strides, strides))) {
    const meant = typeText({ ...type, shape, strides }, 'cuda_tile');
    fail(cursor.home, 'type-mismatch', `these sizes and strides make a ${meant}`, changeTo(span, meant));
  }
  draft.results.push(type);
}

/** `div_by<16, every 4 along 1>` is kept as the predicate `div_by` and the arguments `16 every 4 along 1`. */
function readPredicate({ cursor, attributes }: Draft): void {
  const names = ['div_by', 'same_elements', 'bounded'];
  const read = (from: Cursor): void => {
    const name = withoutPrefix(from.peek()?.text ?? '').replace('#', '');
    if (!names.includes(name)) from.expected(`one of ${names.join(', ')}`, names);
    from.skip();
    from.expect('<');
    const words = [];
    while (!from.accept('>')) words.push(from.take(undefined, '`>`').text);
    attributes.values.set('predicate', name);
    attributes.values.set(
      'arguments',
      words.filter((word) => !',[]'.includes(word)),
    );
  };
  if (cursor.aliases.has(cursor.peek()?.text ?? '')) cursor.expand(cursor.take(undefined, 'an alias'), read);
  else read(cursor);
}

export const specialForms: Readonly<Record<string, (draft: Draft) => void>> = {
  tensor: readTensor,
  predicate: readPredicate,

  hints({ cursor }) {
    if (!cursor.accept('optimization_hints')) return;
    cursor.expect('=');
    if (cursor.seesKind('attribute_name')) cursor.skip();
    if (cursor.sees('<')) cursor.skip();
  },

  /** Promises that only let a compiler do more, such as `fastmath<fast>`. */
  flags({ cursor }) {
    while (cursor.accept('fastmath') || cursor.accept('overflow')) cursor.skip();
    for (const word of ['exact', 'nneg', 'to_nearest_even']) cursor.accept(word);
    const rounding = cursor.peek();
    if (rounding && ['downward', 'upward', 'toward_zero', 'to_nearest_away'].includes(rounding.text))
      throw new Foreign(rounding, `the rounding \`${rounding.text}\``);
  },

  literal(draft) {
    const { cursor } = draft;
    const isDense = cursor.accept('dense');
    cursor.expect('<');
    const element = isDense ? undefined : readElement(cursor);
    if (element) cursor.expect(':');
    draft.attributes.literals.set('value', readLiteral(cursor));
    cursor.expect('>');
    cursor.expect(':');
    const { type } = draft.readType();
    if (element && type.kind === 'tile' && type.element !== element)
      fail(cursor.home, 'type-mismatch', `the literal is ${element}, and the tile holds ${type.element}`);
    draft.results.push(type);
  },

  constant(draft) {
    const { cursor } = draft;
    const isDense = cursor.accept('dense');
    const isBoolean = cursor.sees('true') || cursor.sees('false');
    const literal = isDense ? cursor.list('<', '>', () => readLiteral(cursor))[0] : readLiteral(cursor);
    draft.attributes.literals.set('value', literal ?? []);
    draft.readDictionaries();
    if (isBoolean && !cursor.sees(':')) return void draft.results.push(tileType([], 'i1'));
    cursor.expect(':');
    const { type } = draft.readType();
    if (type.kind === 'tile' && isDense !== type.shape.length > 0)
      fail(cursor.home, 'type-mismatch', 'a tile is written `dense<…>`, and a scalar as a plain number');
    draft.results.push(type);
  },

  selected(draft) {
    let { type, span } = draft.readType();
    if (draft.cursor.accept(',')) {
      draft.state(draft.valuesOf('cond'), type, span);
      ({ type, span } = draft.readType());
    }
    draft.state([...draft.valuesOf('val_if_true'), ...draft.valuesOf('val_if_false')], type, span);
    draft.results.push(type);
  },

  precision({ cursor, attributes }) {
    const input = cursor.peek();
    const element = readElement(cursor);
    attributes.values.set('input', element);
    attributes.places.set('input', cursor.since(input));
    if (isSmallFloat(element) && input?.text === `fp${bitsOf(element)}`)
      attributes.values.set('any_format', true);
    cursor.expect('->');
    const accumulator = cursor.peek();
    attributes.values.set('accumulator', readElement(cursor));
    attributes.places.set('accumulator', cursor.since(accumulator));
  },

  identities({ cursor, attributes }) {
    const identities = cursor.list('[', ']', () => {
      const literal = readLiteral(cursor);
      if (cursor.accept(':')) readElement(cursor);
      return literal;
    });
    attributes.literals.set('identities', identities);
  },

  combiner({ cursor, parameters, dialect }) {
    parameters.push(...cursor.list('(', ')', () => readParameter(cursor, dialect)));
    takeRegion(cursor);
  },

  counter(draft) {
    draft.counter = draft.cursor.take('value', 'the `%name` of the counter');
  },

  carried(draft) {
    const { cursor, dialect, counter } = draft;
    const names = readInitialValues(draft);
    if (cursor.accept('->')) draft.results.push(...readResultTypes(cursor, dialect));
    const bounds = ['lowerBound', 'upperBound', 'step'].flatMap((role) => draft.valuesOf(role));
    let type = bounds[0]?.type ?? unknownType;
    if (dialect === 'tile') {
      type = cursor.accept(':') ? draft.readType().type : tileType([], 'index');
      draft.state(bounds, type);
    }
    if (counter) draft.parameters.push({ name: counter, type });
    carry(draft, names, draft.results);
    takeRegion(cursor);
  },

  loop(draft) {
    const { cursor } = draft;
    const readTypes = (): Type[] => cursor.separated(() => readResultTypes(cursor, draft.dialect)).flat();
    const names = readInitialValues(draft);
    if (names.length > 0) {
      cursor.expect(':');
      carry(draft, names, readTypes());
    }
    if (cursor.accept('->') || (names.length === 0 && cursor.accept(':'))) draft.results.push(...readTypes());
    takeRegion(cursor);
  },

  branches({ cursor, dialect, results }) {
    if (cursor.accept('->')) results.push(...readResultTypes(cursor, dialect));
    takeRegion(cursor);
    if (cursor.accept('else')) takeRegion(cursor);
  },
};
