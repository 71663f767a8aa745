// The memory ops of `cuda_tile`.
import { at } from '../../base/collections';
import { closestTo } from '../../base/suggestions';
import { bitsOf, isFloat, isInteger, type Element } from '../model/elements';
import { numberAttribute, operandsOf, textAttribute, textsAttribute } from '../model/program';
import { fits, isPowerOfTwo, tileType, tokenType, type TileType } from '../model/types';
import type { Check, Checks } from './check';

function checkOrdering(check: Check, allowed: string): void {
  const ordering = check.word('memory_ordering_semantics', allowed.split(' '));
  if ((ordering === 'weak') === check.op.attributes.has('memory_scope'))
    check.fail(
      'invalid-atomic',
      ordering === 'weak'
        ? 'a weak access has no scope'
        : `\`${ordering}\` needs a scope: tl_blk, device or sys`,
    );
  for (const value of [...operandsOf(check.op, 'token'), ...check.op.results.slice(-1)])
    check.type(fits(value.type, tokenType), `${value.name || 'the last result'} must be a token`);
}

/** The tile of values that an op's pointers lead to. */
function pointedAt(check: Check): TileType {
  const { shape, pointee } = check.tile('pointers');
  const values = tileType(
    shape,
    pointee ?? check.fail('type-mismatch', `${check.op.written} takes a tile of pointers`),
  );
  check.takes('mask', tileType(shape, 'i1'));
  for (const role of ['value', 'paddingValue', 'cmp']) check.takes(role, values);
  if (check.op.name !== 'store_ptr_tko') check.gives(values);
  return values;
}

function checkMode(check: Check, element: Element): void {
  const mode = textAttribute(check.op, 'mode') ?? 'cas';
  const isWide = bitsOf(element) >= 32 && element !== 'tf32';
  const holds =
    mode === 'addf'
      ? ['f16', 'bf16', 'f32', 'f64'].includes(element)
      : isWide && (isInteger(element) || mode === 'xchg' || mode === 'cas');
  if (!holds) check.fail('invalid-atomic', `an atomic \`${mode}\` does not take ${element}`);
}

function viewed(check: Check): TileType {
  const { tile, tensor, sparseDimension } = check.typeOf('view', 'view');
  const indices = operandsOf(check.op, 'index');
  check.shape(
    indices.length === tile.length,
    `the view has ${tile.length} dimensions, and this gives ${indices.length} indices`,
  );
  check.integerScalars(indices.filter((_, dimension) => dimension !== sparseDimension));
  if (sparseDimension !== undefined) {
    const { shape, element } = check.tile(at(indices, sparseDimension));
    const size = at(tile, sparseDimension);
    check.shape(
      shape.length === 1 && shape[0] === size && isInteger(element),
      `index ${sparseDimension} must be a tile of ${size} integers`,
    );
  }
  const values = tileType(tile, tensor.element);
  check.takes('value', values);
  return values;
}

function checkViewMaker(check: Check): void {
  const { form, tensor } = check.typeOf('result', 'view');
  check.type(check.op.name === `make_${form}`, `${check.op.written} does not give a ${form}`);
  const given = check.typeOf('tensor_view', 'tensor_view');
  check.type(
    fits(given, tensor),
    `the view is of ${check.text(tensor)}, and the operand is ${check.text(given)}`,
  );
}

function checkShapeQuery(check: Check): void {
  const source =
    check.op.name === 'get_tensor_shape'
      ? check.typeOf('source', 'tensor_view').shape
      : check.typeOf('source', 'view').tile;
  check.type(
    check.op.results.length === source.length,
    `${check.op.written} gives ${source.length} results here`,
  );
  check.integerScalars(check.op.results);
}

function checkAssumption(check: Check): void {
  const type = check.typeOf('source', 'tile', 'tensor_view');
  const predicate = textAttribute(check.op, 'predicate');
  const [first = '', second = ''] = textsAttribute(check.op, 'arguments') ?? [];
  check.type(
    type.kind !== 'tile' || !isFloat(type.element),
    'an assumption is about integers, pointers or a tensor view',
  );
  if (predicate === 'div_by') check.type(isPowerOfTwo(Number(first)), '`div_by` takes a power of two');
  if (predicate === 'bounded')
    check.type(!(Number(first) > Number(second)), 'the lower bound is above the upper');
}

const givesBlockNumbers = (check: Check): void => check.gives(tileType([], 'i32'));

export const pointerChecks: Checks = {
  load_ptr_tko(check) {
    checkOrdering(check, 'weak relaxed acquire');
    pointedAt(check);
  },
  store_ptr_tko(check) {
    checkOrdering(check, 'weak relaxed release');
    pointedAt(check);
  },
  atomic_rmw_tko(check) {
    checkOrdering(check, 'relaxed acquire release acq_rel');
    checkMode(check, pointedAt(check).element);
  },
  atomic_cas_tko(check) {
    checkOrdering(check, 'relaxed acquire release acq_rel');
    checkMode(check, pointedAt(check).element);
  },
  load_view_tko(check) {
    checkOrdering(check, 'weak relaxed acquire');
    check.gives(viewed(check));
  },
  store_view_tko(check) {
    checkOrdering(check, 'weak relaxed release');
    viewed(check);
  },
  atomic_red_view_tko(check) {
    checkOrdering(check, 'relaxed');
    checkMode(check, viewed(check).element);
  },
  make_tensor_view(check) {
    const { element, shape, strides } = check.typeOf('result', 'tensor_view');
    check.takes('base', { ...tileType([], 'ptr'), pointee: element });
    const sizes = [...operandsOf(check.op, 'dynamicShape'), ...operandsOf(check.op, 'dynamicStrides')];
    check.type(
      sizes.length === [...shape, ...strides].filter((size) => size === undefined).length,
      'each `?` needs one operand',
    );
    check.integerScalars(sizes);
  },
  make_partition_view: checkViewMaker,
  make_strided_view: checkViewMaker,
  make_gather_scatter_view: checkViewMaker,
  get_tensor_shape: checkShapeQuery,
  get_index_space_shape: checkShapeQuery,
  get_tile_block_id: givesBlockNumbers,
  get_num_tile_blocks: givesBlockNumbers,
  make_token: (check) => check.gives(tokenType),
  join_tokens: (check) => check.gives(tokenType),
  assume: checkAssumption,
  global: (check) => check.fail('syntax', 'a global is declared outside every function'),
  get_global(check) {
    const name = textAttribute(check.op, 'name') ?? '';
    const { globals } = check.context;
    const type = globals.get(name)?.type;
    const meant = type ? undefined : closestTo(name, globals.keys(), 2);
    if (!type)
      check.fail(
        'undefined-symbol',
        `@${name} is not defined`,
        meant ? check.change('name', `@${meant}`) : undefined,
      );
    if (type?.kind === 'tile') check.gives({ ...tileType([], 'ptr'), pointee: type.element });
  },
  alloca(check) {
    const { shape, pointee } = check.tile('result');
    check.type(shape.length === 0 && pointee !== undefined, 'alloca gives one pointer');
    check.type(isPowerOfTwo(numberAttribute(check.op, 'alignment') ?? 0), 'an alignment is a power of two');
    check.type((numberAttribute(check.op, 'num_elem') ?? -1) >= 0, '`num_elem` cannot be negative');
  },
  print_tko(check) {
    const wanted = (textAttribute(check.op, 'str') ?? '').replaceAll('%%', '').split('%').length - 1;
    const given = operandsOf(check.op, 'args');
    check.type(wanted === given.length, `the format takes ${wanted} values, and this gives ${given.length}`);
    for (const value of given) check.tile(value);
  },
};
