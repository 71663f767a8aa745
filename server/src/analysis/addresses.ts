import { at } from '../base/collections';
import type { DataLayout } from '../ir/layout';
import type { Type } from '../ir/types';
import type { Value } from '../ir/values';

/** The bytes that a `getelementptr` adds: a constant, and each other operand times its scale. */
export interface AddressSteps {
  readonly offset: number;
  readonly scaled: readonly { readonly operand: number; readonly scale: number }[];
}

export function addressSteps(sourceType: Type, operands: readonly Value[], layout: DataLayout): AddressSteps {
  let offset = 0;
  let indexed = sourceType;
  const scaled = [];
  for (let operand = 1; operand < operands.length; operand++) {
    let index = at(operands, operand);
    if (operand > 1 && indexed.kind === 'struct') {
      if (index.kind === 'aggregate') index = at(index.elements, 0);
      const field = index.kind === 'integer' ? Number(index.value) : 0;
      offset += at(layout.fieldOffsets(indexed), field);
      indexed = at(indexed.fields, field);
      continue;
    }
    if (operand > 1 && (indexed.kind === 'array' || indexed.kind === 'vector')) indexed = indexed.element;
    const scale = layout.sizeOf(indexed);
    if (index.kind === 'integer') offset += Number(index.value) * scale;
    else scaled.push({ operand, scale });
  }
  return { offset, scaled };
}
