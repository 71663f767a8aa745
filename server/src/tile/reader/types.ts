import type { Span } from '../../base/span';
import { elementsByName, isFloat, storedBitsOf, type Element } from '../model/elements';
import {
  countOf,
  isPowerOfTwo,
  isStatic,
  paddings,
  roundUpToPowerOfTwo,
  shapeText,
  tileType,
  tokenType,
  unknownType,
  type Dialect,
  type Policy,
  type Sizes,
  type TensorViewType,
  type TileType,
  type Type,
  type ViewType,
} from '../model/types';
import type { Cursor } from './cursor';
import { fail, Foreign, quoted } from './problems';

const mostElements = 2 ** 24;
const otherBuiltin = /^([su]?i\d+|f(80|128)|f[468]E\d+M\d+\w*|none|vector|complex|tuple|tensor|memref)$/;
const viewForms = ['partition_view', 'strided_view', 'gather_scatter_view'] as const;

export const withoutPrefix = (text: string): string => text.replace(/^[!#]?cuda_tile\./, '');

export function checkTileShape(shape: readonly number[], span: Span): void {
  const odd = shape.find((size) => !isPowerOfTwo(size));
  if (odd !== undefined) {
    const advice = odd > 0 ? `; use ${roundUpToPowerOfTwo(odd)}, and let the edge be padded` : '';
    fail(span, 'tile-shape', `each dimension of a tile must be a power of two, and ${odd} is not${advice}`);
  }
  if (countOf(shape) > mostElements)
    fail(span, 'tile-shape', `a tile of ${shapeText(shape)} has over 2^24 elements`);
}

export function readElement(cursor: Cursor): Element {
  const token = cursor.peek();
  if (token?.kind === 'type_name' && cursor.aliases.has(token.text))
    return cursor.expand(cursor.take(undefined, 'a type'), readElement);
  const element = elementsByName.get(token?.text ?? '');
  if (token && !element && (token.kind === 'type_name' || otherBuiltin.test(token.text)))
    throw new Foreign(token, `the type ${quoted(token.text)}`);
  if (!element) return cursor.expected('an element type', elementsByName.keys());
  cursor.skip();
  return element;
}

const readSize = (cursor: Cursor): number | undefined => (cursor.accept('?') ? undefined : cursor.integer());

function readSizes(cursor: Cursor): Sizes {
  const sizes: (number | undefined)[] = [];
  for (;;) {
    if (cursor.seesKind('shape')) {
      const written = cursor.take('shape', 'a shape').text.split('x').slice(0, -1);
      for (const size of written) sizes.push(size === '?' ? undefined : Number(size));
    } else if (cursor.sees('x', 1)) {
      sizes.push(readSize(cursor));
      cursor.skip();
    } else return sizes;
  }
}

function readPolicy(cursor: Cursor): Policy {
  let policy: Policy = {};
  while (cursor.seesKind('symbol')) {
    const isScale = cursor.accept('@scale');
    if (!isScale && !cursor.accept('@accum')) cursor.expected('`@accum` or `@scale`', ['@accum', '@scale']);
    cursor.expect('(');
    const element = readElement(cursor);
    if (isScale) cursor.expect(',');
    policy = isScale
      ? { ...policy, scale: { element, block: cursor.integer() } }
      : { ...policy, accumulator: element };
    cursor.expect(')');
  }
  return policy;
}

function readUpstream(cursor: Cursor): Type {
  const first = cursor.peek() ?? cursor.expected('a type');
  if (!cursor.accept('tensor') && !cursor.accept('memref')) return tileType([], readElement(cursor));
  const foreign = (what: string): Foreign => new Foreign(first, `a ${first.text} with ${what}`);
  cursor.expect('<');
  if (cursor.sees('*')) throw foreign('no rank');
  const shape = readSizes(cursor);
  const element = readElement(cursor);
  const policy = readPolicy(cursor);
  const space = cursor.accept(',') ? cursor.take(undefined, 'an address space').text : undefined;
  if (space !== undefined && (first.text === 'tensor' || !['0', '1', '3'].includes(space)))
    throw foreign('this layout or address space');
  cursor.expect('>');
  if (first.text === 'memref') {
    if (storedBitsOf(element) === 4 && (shape.at(-1) ?? 0) % 2 !== 0)
      fail(cursor.home, 'tile-shape', `two ${element} share a byte, so the last dimension must be even`);
    return { kind: 'buffer', shape, element, policy, isShared: space === '3' };
  }
  if (!isStatic(shape) || shape.length === 0) throw foreign('no fixed shape');
  return tileType(shape, element);
}

function readTile(cursor: Cursor): TileType {
  const shape = readSizes(cursor);
  if (!isStatic(shape)) return fail(cursor.home, 'tile-shape', 'a tile cannot have a `?` dimension');
  if (withoutPrefix(cursor.peek()?.text ?? '') !== 'ptr') return tileType(shape, readElement(cursor));
  cursor.skip();
  cursor.expect('<');
  const pointee = readElement(cursor);
  cursor.expect('>');
  return { ...tileType(shape, 'ptr'), pointee };
}

function readTensorView(cursor: Cursor): TensorViewType {
  const shape = readSizes(cursor);
  const element = readElement(cursor);
  let strides: Sizes = [];
  if (cursor.accept(',')) {
    cursor.expect('strides');
    cursor.expect('=');
    strides = cursor.list('[', ']', () => readSize(cursor));
  }
  if (strides.length !== shape.length)
    fail(
      cursor.home,
      'tile-shape',
      `this tensor view has ${shape.length} dimensions and ${strides.length} strides`,
    );
  if ([...shape, ...strides].some((size) => size !== undefined && size <= 0))
    fail(cursor.home, 'tile-shape', 'the sizes and strides of a tensor view must be positive');
  return { kind: 'tensor_view', shape, strides, element };
}

function checkView(view: ViewType, span: Span): ViewType {
  const { tile, tensor, dimensionMap, steps, sparseDimension = 0, padding } = view;
  const rank = tensor.shape.length;
  const wrong = (message: string): never => fail(span, 'tile-shape', message);
  if (tile.length !== rank || rank === 0)
    wrong(`the view's tile has ${tile.length} dimensions, and its tensor ${rank}`);
  checkTileShape(tile, span);
  if (dimensionMap.length !== rank || tile.some((_, dimension) => !dimensionMap.includes(dimension)))
    wrong('`dim_map` must name each dimension once');
  if (steps.length !== rank || steps.some((step) => step <= 0))
    wrong('`traversal_strides` needs a positive stride for each dimension');
  if (sparseDimension < 0 || sparseDimension >= rank) wrong(`the view has no dimension ${sparseDimension}`);
  if (padding && padding !== 'zero' && !isFloat(tensor.element))
    fail(span, 'type-mismatch', `\`${padding}\` is no value of ${tensor.element}`);
  return view;
}

function readView(cursor: Cursor, form: ViewType['form']): ViewType {
  const parts: { -readonly [Key in keyof ViewType]?: ViewType[Key] } = {};
  const integers = (): number[] => cursor.list('[', ']', () => cursor.integer());
  const sees = (key: string): boolean => cursor.sees('=', 1) && cursor.accept(key) && cursor.accept('=');
  cursor.separated(() => {
    if (sees('tile')) {
      const sizes = cursor.list('(', ')', () => [...readSizes(cursor), cursor.integer()]);
      parts.tile = sizes.flat().map((size) => size ?? 0);
    } else if (sees('dim_map')) parts.dimensionMap = integers();
    else if (sees('traversal_strides')) parts.steps = integers();
    else if (sees('sparse_dim')) parts.sparseDimension = cursor.integer();
    else if (sees('padding_value'))
      parts.padding = paddings.find((word) => cursor.accept(word)) ?? cursor.expected('a padding', paddings);
    else {
      const tensor = readType(cursor, 'cuda_tile');
      if (tensor.kind === 'tensor_view') parts.tensor = tensor;
    }
  });
  const { tile, tensor, dimensionMap, steps, padding, sparseDimension } = parts;
  if (!tile || !tensor)
    return fail(cursor.home, 'syntax', `a ${form} needs \`tile=(…)\` and a \`tensor_view<…>\``);
  if (form === 'gather_scatter_view' && sparseDimension === undefined) cursor.expected('`, sparse_dim=`');
  if (form === 'strided_view' && !steps) cursor.expected('`, traversal_strides=`');
  const map = dimensionMap ?? tile.map((_, dimension) => dimension);
  const view = { form, tile, tensor, dimensionMap: map, steps: steps ?? tile, padding, sparseDimension };
  return checkView({ kind: 'view', ...view }, cursor.home);
}

function readCudaTile(cursor: Cursor): Type {
  const first = cursor.peek() ?? cursor.expected('a type');
  const name = withoutPrefix(first.text);
  const names = ['tile', 'token', 'ptr', 'tensor_view', ...viewForms];
  if (!names.includes(name)) {
    if (first.kind === 'type_name' || (otherBuiltin.test(name) && cursor.sees('<', 1)))
      throw new Foreign(first, `the type ${quoted(first.text)}`);
    cursor.expected('a type such as `tile<i32>`', names);
  }
  cursor.skip();
  if (name === 'token') return tokenType;
  cursor.expect('<');
  const form = viewForms.find((candidate) => candidate === name);
  const type = form
    ? readView(cursor, form)
    : name === 'tensor_view'
      ? readTensorView(cursor)
      : readTile(cursor);
  cursor.expect('>');
  if (type.kind === 'tile') checkTileShape(type.shape, cursor.home);
  // No op takes a pointer outside a tile.
  return name === 'ptr' ? unknownType : type;
}

export function readType(cursor: Cursor, dialect: Dialect): Type {
  const first = cursor.peek();
  if (first?.kind === 'type_name' && !first.text.includes('.') && !cursor.sees('<', 1))
    return cursor.expand(cursor.take(undefined, 'a type'), (inner) => readType(inner, dialect));
  return dialect === 'tile' ? readUpstream(cursor) : readCudaTile(cursor);
}

/** One type, or any number in parentheses. */
export function readResultTypes(cursor: Cursor, dialect: Dialect): Type[] {
  const read = (): Type => {
    const type = readType(cursor, dialect);
    if (isListed && cursor.sees('{')) cursor.skip();
    return type;
  };
  const isListed = cursor.sees('(');
  return isListed ? cursor.list('(', ')', read) : [read()];
}
