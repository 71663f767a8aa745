import { at } from '../../base/collections';
import { numbersOf } from '../../ir/attributes';
import { argumentsOf, type Call } from '../../ir/instructions';
import { scalarOf, spaceOf, type Type } from '../../ir/types';
import { AddressSpace } from '../../target/address-spaces';
import { displaced, locationOf } from './addresses';
import { alignmentAt, checkWritable, isWritable, load, store, type Access } from './memory';
import type { Selected, Selection } from './selection';
import { lanesOfValue } from './vectors';

/** The access of each lane, by one pointer or a vector of them. Before LLVM 22 the alignment was an operand. */
function laneAccesses(code: Selection, call: Call, index: number, type: Type): (lane: number) => Access {
  const values = argumentsOf(call);
  const [pointer, old] = [at(values, index), values.length === 4 ? values[index + 1] : undefined];
  const [stated = old?.kind === 'integer' ? Number(old.value) : 1] =
    numbersOf(at(call.argumentAttributes, index), 'align') ?? [];
  const align = Math.max(1, stated);
  const size = code.laneBits(type) / 8;
  if (!Number.isInteger(size)) code.refuse(`a masked access to ${type.text} is not translated`);
  if (pointer.type.kind !== 'vector') {
    const start = locationOf(code, pointer, isWritable);
    return (lane) => ({
      location: displaced(code, start, lane * size),
      align: alignmentAt(align, lane * size),
    });
  }
  const [bases, space] = [code.partsOf(pointer), spaceOf(pointer.type) ?? AddressSpace.Generic];
  return (lane) => ({ location: { space, base: at(bases, lane), offset: 0 }, align });
}

export function selectMaskedLoad(code: Selection, call: Call): Selected {
  const values = argumentsOf(call);
  const accessOf = laneAccesses(code, call, 0, call.type);
  const mask = code.partsOf(at(values, -2));
  const lanes = lanesOfValue(code, at(values, -1)).map((otherwise, lane) =>
    code.when(at(mask, lane), otherwise, () => load(code, scalarOf(call.type), accessOf(lane))),
  );
  return { parts: code.fromLanes(call.type, lanes) };
}

export function selectMaskedStore(code: Selection, call: Call): Selected {
  const values = argumentsOf(call);
  const { type } = at(values, 0);
  const accessOf = laneAccesses(code, call, 1, type);
  const mask = code.partsOf(at(values, -1));
  checkWritable(code, accessOf(0).location);
  lanesOfValue(code, at(values, 0)).forEach((parts, lane) =>
    code.when(at(mask, lane), [], () => {
      store(code, scalarOf(type), parts, accessOf(lane));
      return [];
    }),
  );
  return { parts: [] };
}
