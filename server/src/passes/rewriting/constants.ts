import type { Constant, GlobalAddress, Value } from '../../ir/values';

/** A value with each address of a global in it replaced, at any depth of a constant. */
export function withGlobalsReplaced<V extends Value>(
  value: V,
  replace: (address: GlobalAddress) => Constant,
): V | Constant {
  const inner = (constant: Constant): Constant => withGlobalsReplaced(constant, replace);
  if (value.kind === 'global') return replace(value);
  if (value.kind === 'aggregate') return { ...value, elements: value.elements.map(inner) };
  return value.kind === 'expression' ? { ...value, operands: value.operands.map(inner) } : value;
}
