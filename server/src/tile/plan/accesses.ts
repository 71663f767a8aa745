// What the types alone say of a load or store.
import { storedBitsOf, type Element } from '../model/elements';
import { numberAttribute, optionalOperand, textAttribute, type Op } from '../model/program';
import { countOf, isStatic, type Sizes } from '../model/types';

export const widestAccessBits = 128;

export interface AccessPattern {
  /** The axis of the tile along which elements are neighbours in memory, if one is. */
  readonly axis: number | undefined;
  /** The most that a thread can move at once. */
  readonly run: number;
}

/** `strides` are in the tile's order. A stride that is not known is tested as the kernel runs. */
function patternOf(strides: Sizes, element: Element, most: number): AccessPattern {
  const axis = strides.lastIndexOf(1);
  if (axis < 0) return { axis: undefined, run: 1 };
  const bits = storedBitsOf(element);
  let run = Math.min(Math.max(most, 8 / bits), widestAccessBits / bits);
  while (strides.some((stride = 0, dimension) => dimension !== axis && stride % run !== 0)) run /= 2;
  return { axis, run };
}

export const isWeak = (op: Op): boolean =>
  (textAttribute(op, 'memory_ordering_semantics') ?? 'weak') === 'weak';

/** `vector` is the function's own limit. */
export function accessPattern(op: Op, vector: number | undefined): AccessPattern {
  const { type } =
    optionalOperand(op, 'buffer') ?? optionalOperand(op, 'view') ?? optionalOperand(op, 'source') ?? {};
  const most =
    isWeak(op) && op.name !== 'tile.atomic' ? (numberAttribute(op, 'vector') ?? vector ?? Infinity) : 1;
  if (type?.kind === 'view') {
    const strides = type.dimensionMap.map((dimension) => type.tensor.strides[dimension]);
    const pattern = patternOf(strides, type.tensor.element, most);
    return pattern.axis === type.sparseDimension ? { axis: undefined, run: 1 } : pattern;
  }
  if (type?.kind !== 'buffer' || type.shape.length === 0) return { axis: undefined, run: 1 };
  const strides = type.shape.map((_, dimension) => {
    const inner = type.shape.slice(dimension + 1);
    return isStatic(inner) ? countOf(inner) : undefined;
  });
  return patternOf(strides, type.element, most);
}
