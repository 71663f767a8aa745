// The families of the model's ops.
import { at } from '../../base/collections';
import type { Element } from './elements';
import { hasFlag, operand, optionalOperand, textAttribute, type Op, type TileValue } from './program';
import { isStatic, tileType, type TileType, type Type } from './types';

const set = (names: string): ReadonlySet<string> => new Set(names.split(' '));

export const floatOps = set(
  'addf subf mulf divf remf negf absf fma minf maxf cmpf ceil floor sqrt rsqrt exp exp2 log log2 pow ' +
    'sin cos tan sinh cosh tanh atan2 erf',
);
export const integerOps = set(
  'addi subi muli mulhii divi remi negi absi mini maxi cmpi andi ori xori shli shri',
);
const conversionOps = set(
  'bitcast exti trunci ftof ftoi itof int_to_ptr ptr_to_int ptr_to_ptr index_cast tile.cast',
);
/** Each element of the result comes from the operands' elements at the same place. */
export const elementwiseOps: ReadonlySet<string> = new Set([
  ...floatOps,
  ...integerOps,
  ...conversionOps,
  'select',
  'offset',
]);
export const multiplyOps = set('tile.mma mmaf mmai mmaf_scaled');
export const terminatorOps = set('yield continue break return');
export const collectiveOps = set(
  'tile.all_reduce tile.all_gather tile.reduce_scatter tile.all_to_all tile.collective_broadcast',
);
export const writingOps = set(
  'tile.store tile.atomic store_ptr_tko store_view_tko atomic_rmw_tko atomic_cas_tko atomic_red_view_tko',
);

export const families = ['mma_sync', 'wmma', 'wgmma', 'tcgen05', 'mfma', 'dpas'] as const;
export type Family = (typeof families)[number];

/** IEEE 754's and LLVM's name for a `minf` or `maxf`. */
export const extremumOf = (op: Op): string =>
  op.name.slice(0, 3) + (hasFlag(op, 'propagate_nan') ? 'imum' : 'num');

/** A tile's own type, or that of all of a buffer. */
export function wholeTile(type: Type): TileType | undefined {
  if (type.kind === 'buffer' && isStatic(type.shape)) return tileType(type.shape, type.element);
  return type.kind === 'tile' ? type : undefined;
}

/** What a target must know of a matrix multiply to choose its instruction. */
export interface Product {
  readonly a: Element;
  readonly b: Element;
  readonly accumulator: Element;
  readonly isUnsigned: readonly [a: boolean, b: boolean];
  /** `block` elements along K share a scale. */
  readonly scale: { readonly element: Element; readonly block: number } | undefined;
  readonly family: Family | undefined;
  /** Absent in a fragment whose operands are free. */
  readonly sizes: ProductSizes | undefined;
  /** Whether both operands are shared buffers. */
  readonly readsShared: boolean;
}

export interface ProductSizes {
  readonly batch: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** Undefined for an op that is no multiply, and where the types are not known. */
export function productOf(op: Op): Product | undefined {
  if (!multiplyOps.has(op.name)) return undefined;
  const tileOf = (value: TileValue | undefined): TileType | undefined => value && wholeTile(value.type);
  const operands = [operand(op, 'lhs'), operand(op, 'rhs')];
  const [lhs, rhs] = operands.map(tileOf);
  const scale = tileOf(optionalOperand(op, 'lhs_scale'));
  const input = textAttribute(op, 'input') as Element | undefined;
  const [a, b] = [lhs?.element ?? input, rhs?.element ?? input];
  const stated = textAttribute(op, 'accumulator') as Element | undefined;
  const accumulator = stated ?? tileOf(op.results[0])?.element;
  if (!a || !b || !accumulator || [lhs, rhs].some((tile) => tile && tile.shape.length < 2)) return undefined;
  const sizes = lhs &&
    rhs && { batch: lhs.shape.at(-3) ?? 1, m: at(lhs.shape, -2), n: at(rhs.shape, -1), k: at(lhs.shape, -1) };
  const scaleElement = scale?.element ?? 'e8m0';
  const block = sizes && scale ? sizes.k / (scale.shape.at(-1) ?? 1) : scaleElement === 'e8m0' ? 32 : 16;
  const isUnsigned = (name: string): boolean => textAttribute(op, name) === 'unsigned';
  return {
    a,
    b,
    accumulator,
    isUnsigned: [isUnsigned('signedness_lhs'), isUnsigned('signedness_rhs')],
    scale: op.operands.has('lhs_scale') ? { element: scaleElement, block } : undefined,
    family: families.find((family) => family === textAttribute(op, 'family')),
    sizes,
    readsShared: operands.every(({ type }) => type.kind === 'buffer'),
  };
}
