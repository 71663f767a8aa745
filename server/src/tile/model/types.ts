import { mlirNames, type Element } from './elements';

export type Dialect = 'tile' | 'cuda_tile';

/** A scalar is a tile of rank 0. */
export interface TileType {
  readonly kind: 'tile';
  readonly shape: readonly number[];
  readonly element: Element;
  /** For the element `ptr`. */
  readonly pointee?: Element;
}

/** `undefined` is a `?`. */
export type Sizes = readonly (number | undefined)[];

export interface Policy {
  readonly accumulator?: Element;
  readonly scale?: { readonly element: Element; readonly block: number };
}

export interface BufferType {
  readonly kind: 'buffer';
  readonly shape: Sizes;
  readonly element: Element;
  readonly isShared: boolean;
  readonly policy: Policy;
}

/** What a buffer of `tile.*` is taken to be aligned to, in bytes. */
export const bufferAlign = 16;

export interface TensorViewType {
  readonly kind: 'tensor_view';
  readonly shape: Sizes;
  readonly strides: Sizes;
  readonly element: Element;
}

export const paddings = ['zero', 'neg_zero', 'nan', 'pos_inf', 'neg_inf'] as const;

export interface ViewType {
  readonly kind: 'view';
  readonly form: 'partition_view' | 'strided_view' | 'gather_scatter_view';
  readonly tile: readonly number[];
  readonly tensor: TensorViewType;
  /** The tensor's dimension for each of the tile's. */
  readonly dimensionMap: readonly number[];
  /** How far the tile moves for each step of an index. */
  readonly steps: readonly number[];
  readonly padding: (typeof paddings)[number] | undefined;
  readonly sparseDimension: number | undefined;
}

export type Type =
  | TileType
  | BufferType
  | TensorViewType
  | ViewType
  | { readonly kind: 'token' }
  /** Of a fragment's free operand, or of a value whose statement has an error. It fits everything. */
  | { readonly kind: 'unknown' };

export const tokenType: Type = { kind: 'token' };
export const unknownType: Type = { kind: 'unknown' };

export const tileType = (shape: readonly number[], element: Element): TileType => ({
  kind: 'tile',
  shape,
  element,
});

export const isStatic = (sizes: Sizes): sizes is readonly number[] => !sizes.includes(undefined);
export const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);
export const isPowerOfTwo = (size: number): boolean => size >= 1 && 2 ** Math.round(Math.log2(size)) === size;
export const roundUpToPowerOfTwo = (size: number): number => 2 ** Math.ceil(Math.log2(size));

export function sameSizes(left: Sizes, right: Sizes): boolean {
  return left.length === right.length && left.every((size, index) => size === right[index]);
}

export const shapeText = (shape: Sizes): string => shape.map((size) => size ?? '?').join('x');

export function elementText(element: Element, dialect: Dialect): string {
  return (dialect === 'cuda_tile' && mlirNames[element]) || element;
}

function viewText(view: ViewType): string {
  const isPermuted = view.dimensionMap.some((dimension, index) => dimension !== index);
  const parts = [
    `tile=(${shapeText(view.tile)})`,
    view.form === 'strided_view' && `traversal_strides=[${view.steps.join()}]`,
    view.padding && `padding_value = ${view.padding}`,
    typeText(view.tensor, 'cuda_tile'),
    isPermuted && `dim_map=[${view.dimensionMap.join(', ')}]`,
    view.sparseDimension !== undefined && `sparse_dim=${view.sparseDimension}`,
  ];
  return `${view.form}<${parts.filter(Boolean).join(', ')}>`;
}

/** As the dialect writes it, without policies. */
export function typeText(type: Type, dialect: Dialect): string {
  if (type.kind === 'token' || type.kind === 'unknown') return type.kind;
  if (type.kind === 'view') return viewText(type);
  const pointee = type.kind === 'tile' && type.pointee;
  const element = pointee ? `ptr<${elementText(pointee, dialect)}>` : elementText(type.element, dialect);
  const shaped = type.shape.length > 0 ? `${shapeText(type.shape)}x${element}` : element;
  if (type.kind === 'buffer') return `memref<${shaped}${type.isShared ? ', 3' : ''}>`;
  if (type.kind === 'tensor_view') {
    const strides = type.strides.map((stride) => stride ?? '?').join();
    return `tensor_view<${shaped}${strides && `, strides=[${strides}]`}>`;
  }
  return dialect === 'cuda_tile' ? `tile<${shaped}>` : type.shape.length > 0 ? `tensor<${shaped}>` : shaped;
}

export function fits(left: Type, right: Type): boolean {
  if (left.kind === 'unknown' || right.kind === 'unknown') return true;
  return typeText(left, 'tile') === typeText(right, 'tile');
}
