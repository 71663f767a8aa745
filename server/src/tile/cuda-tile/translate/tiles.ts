// The statements that compute tiles from tiles.
import { at } from '../../../base/collections';
import { cudaTileOps } from '../../dialects/cuda-tile';
import { bitsOf, floatBits, isInteger, type Element } from '../../model/elements';
import { floatOps, integerOps, productOf, type Product } from '../../model/operations';
import {
  numberAttribute,
  optionalOperand,
  textAttribute,
  type Op,
  type TileValue,
} from '../../model/program';
import { tileType } from '../../model/types';
import { elementOf, shapeOf, signed, unsigned, type Builder, type Settings } from './builder';
import { cast, floatToFloat, floatToInteger, integerToFloat } from './casts';
import { erf } from './erf';
import { resultType, type Translation, type Translator, type Translators } from './translation';

/** The op is the same in both dialects. Only the attributes that `cuda_tile` has are kept. */
const same: Translator = (t, op) => {
  const names = (cudaTileOps.get(op.name)?.format ?? []).flatMap((part) =>
    part.kind === 'attribute' ? part.name : [],
  );
  const settings = Object.fromEntries(
    (op.name === 'constant' ? ['value'] : names).map((name) => [name, op.attributes.get(name)]),
  );
  const operands = Object.fromEntries([...op.operands.keys()].map((role) => [role, t.operand(op, role)]));
  return [t.b.pure(op.name, operands, resultType(op), settings)];
};

const conversion =
  (convert: (b: Builder, source: TileValue, to: Element, signedness: Settings) => TileValue): Translator =>
  (t, op) => [
    convert(
      t.b,
      t.operand(op, 'source'),
      resultType(op).element,
      textAttribute(op, 'signedness') === 'unsigned' ? unsigned : signed,
    ),
  ];
const resize = conversion((b, source, to, signedness) => b.resize(source, to, signedness));

const compareFloats: Translator = (t, op) => {
  const { b } = t;
  const predicate = textAttribute(op, 'comparison_predicate');
  if (predicate === 'true' || predicate === 'false')
    return [b.constant(Number(predicate === 'true'), resultType(op))];
  if (predicate !== 'ord' && predicate !== 'uno') return same(t, op);
  const isNumber = (role: string): TileValue => b.compare('equal', t.operand(op, role), t.operand(op, role));
  const both = b.binary('andi', isNumber('lhs'), isNumber('rhs'));
  return [predicate === 'ord' ? both : b.binary('xori', both, 1)];
};

/** `word` is the `op` of a reduction or an atomic. Integers are signed, but an `i1` is 0 or 1. */
export function combined(b: Builder, word: string, left: TileValue, right: TileValue): TileValue {
  const element = elementOf(left);
  const name = (word === 'sum' ? 'add' : word) + (isInteger(element) ? 'i' : 'f');
  const signedness = element === 'i1' ? unsigned : signed;
  return b.binary(name, left, right, name === 'maxi' || name === 'mini' ? signedness : {});
}

function identityOf(word: string, element: Element): bigint {
  // `max` and `min` skip a NaN, which makes it their identity.
  if (!isInteger(element)) return floatBits(word === 'sum' ? 0 : NaN, element);
  if (element === 'i1') return BigInt(word === 'min' || word === 'and');
  const sign = 1n << BigInt(bitsOf(element) - 1);
  return { max: sign, min: sign - 1n, and: 2n * sign - 1n }[word] ?? 0n;
}

const combination: Translator = (t, op) => {
  const { b } = t;
  const source = t.operand(op, 'operands');
  const word = textAttribute(op, 'op') ?? 'sum';
  const dim = numberAttribute(op, 'dim') ?? 0;
  const element = elementOf(source);
  const pair = ['%element', '%so_far'].map((name) => b.value(tileType([], element), name));
  const body = b.region(pair, () => b.leave('yield', [combined(b, word, at(pair, 0), at(pair, 1))]));
  const shape = op.name === 'scan' ? shapeOf(source) : shapeOf(source).toSpliced(dim, 1);
  const settings = {
    dim,
    reverse: op.name === 'scan' ? false : undefined,
    identities: [identityOf(word, element)],
  };
  const results = b.emit(op.name, { operands: source }, [tileType(shape, element)], settings, [body]);
  return [b.reshape(at(results, 0), resultType(op).shape)];
};

/** `mmaf` takes no fp4, and one type for both operands. The type that they are widened to holds them exactly. */
function multipliedAs({ a, b, scale }: Product): Element {
  return scale ? a : a !== b ? 'f16' : bitsOf(a) === 4 ? 'fp8_e4m3' : a;
}

const multiplyOpOf = ({ a, scale }: Product): string =>
  scale ? 'mmaf_scaled' : isInteger(a) ? 'mmai' : 'mmaf';

function multiply(t: Translation, op: Op): readonly TileValue[] {
  const { b } = t;
  const type = resultType(op);
  const product = productOf(op) ?? b.refuse('the sizes of this multiply are not known');
  if (product.scale && product.a !== product.b)
    b.refuse(`CUDA Tile IR has no scaled multiply of ${product.a} by ${product.b}`);
  const given = (role: string): TileValue | undefined => optionalOperand(op, role) && t.operand(op, role);
  const [lhs, rhs] = ['lhs', 'rhs'].map((role) =>
    b.convert('ftof', t.operand(op, role), multipliedAs(product)),
  );
  return b.emit(
    multiplyOpOf(product),
    {
      lhs,
      rhs,
      acc: given('acc') ?? b.filled(0n, type),
      lhs_scale: given('lhs_scale'),
      rhs_scale: given('rhs_scale'),
    },
    [type],
    isInteger(product.a) ? { signedness_lhs: 'signed', signedness_rhs: 'signed' } : {},
  );
}

const gridQuery =
  (name: string): Translator =>
  ({ b }, op) => {
    const all = b.emit(name, {}, Array(3).fill(tileType([], 'i32')));
    return [b.resize(at(all, 'xyz'.indexOf(textAttribute(op, 'axis_name') ?? 'x')), 'i64')];
  };

export const tileTranslators: Translators = {
  ...Object.fromEntries([...floatOps, ...integerOps, 'constant', 'permute'].map((name) => [name, same])),
  cmpf: compareFloats,
  erf: (t, op) => [erf(t.b, t.operand(op, 'source'))],
  select: (t, op) => [
    t.b.select(t.operand(op, 'cond'), t.operand(op, 'val_if_true'), t.operand(op, 'val_if_false')),
  ],

  exti: resize,
  trunci: resize,
  index_cast: resize,
  bitcast: conversion((b, source, to) => b.convert('bitcast', source, to)),
  ftof: conversion(floatToFloat),
  itof: conversion(integerToFloat),
  ftoi: conversion((b, source, to, signedness) => floatToInteger(b, source, to, signedness === signed)),
  'tile.cast': conversion(cast),

  reshape: (t, op) => [t.b.reshape(t.operand(op, 'source'), resultType(op).shape)],
  broadcast: (t, op) => [t.b.broadcast(t.operand(op, 'source'), resultType(op).shape)],
  iota({ b }, op) {
    const { shape, element } = resultType(op);
    const axis = numberAttribute(op, 'axis') ?? 0;
    const line = b.iota(at(shape, axis), 'i32');
    return [b.along(isInteger(element) ? b.resize(line, element) : cast(b, line, element), axis, shape)];
  },
  reduce: combination,
  scan: combination,
  'tile.mma': multiply,
  'tile.block_id': gridQuery('get_tile_block_id'),
  'tile.grid_dim': gridQuery('get_num_tile_blocks'),
};
