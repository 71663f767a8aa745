// Loads, stores and copies. A copy is a load at once, so waits and barriers vanish.
import { at } from '../../../base/collections';
import {
  bitsAttribute,
  operand,
  operandsOf,
  resultOf,
  textAttribute,
  type Op,
  type TileValue,
} from '../../model/program';
import { roundUpToPowerOfTwo, tileType, tokenType, type BufferType } from '../../model/types';
import { sizeParameters } from '../../typing/buffers';
import { shapeOf } from './builder';
import { loadGlobal, storeGlobal, updateGlobal, type Access } from './global-buffers';
import { constantIndex, loadShared, storeShared } from './shared-buffers';
import { combined } from './tiles';
import { resultType, withoutIndex, type Translation, type Translators, type Variable } from './translation';
import type { Index, Window } from './windows';

function bufferType({ type, name }: TileValue): BufferType {
  if (type.kind !== 'buffer') throw new TypeError(`${name} is no buffer`);
  return type;
}

const indexOf = (t: Translation, value: TileValue): Index => ({
  value: t.b.resize(t.get(value), 'i64'),
  fact: t.origins.of(value),
});

function windowOf(
  t: Translation,
  buffer: TileValue,
  indices: readonly TileValue[],
  shape: readonly number[],
): Window {
  const given = sizeParameters(buffer, t.fn.body.parameters);
  const sizes = bufferType(buffer).shape.map((size) => {
    const parameter = size === undefined ? given.shift() : undefined;
    return parameter ? indexOf(t, parameter) : constantIndex(t.b, size ?? 0);
  });
  const origin = shape.map((_, axis) => (indices[axis] ? indexOf(t, indices[axis]) : constantIndex(t.b, 0)));
  return { origin, shape, sizes };
}

function accessTo(t: Translation, buffer: TileValue, window: Window, after: Variable): Access {
  const { element, shape } = bufferType(buffer);
  return {
    ...window,
    base: t.get(buffer),
    element: withoutIndex(element),
    staticSizes: shape,
    token: t.get(after),
  };
}

/** Loads wait only for the last write, so that they can overlap. */
function read(t: Translation, op: Op, role: string, shape: readonly number[]): TileValue {
  const buffer = operand(op, role);
  const window = windowOf(t, buffer, operandsOf(op, 'index'), shape);
  const pad = bitsAttribute(op, 'pad')?.[0] ?? 0n;
  if (bufferType(buffer).isShared) return loadShared(t.b, t.get(buffer), window, pad);
  const results = loadGlobal(t.b, accessTo(t, buffer, window, 'written'), pad);
  const [earlier, own] = [t.get('accessed'), at(results, 1)];
  const isFirst = earlier === t.get('written');
  t.values.set('accessed', isFirst ? own : t.b.pure('join_tokens', { tokens: [earlier, own] }, tokenType));
  return at(results, 0);
}

/** A store, or an atomic, which gives the old values. */
function write(t: Translation, op: Op): readonly TileValue[] {
  const { b } = t;
  const [buffer, value] = [operand(op, 'buffer'), t.operand(op, 'value')];
  const word = op.name === 'tile.atomic' ? textAttribute(op, 'op') : undefined;
  const window = windowOf(t, buffer, operandsOf(op, 'index'), shapeOf(value));
  if (bufferType(buffer).isShared) {
    const old = word && loadShared(b, t.get(buffer), window, 0n);
    t.set(
      buffer,
      storeShared(b, t.get(buffer), window, old && word !== 'xchg' ? combined(b, word, old, value) : value),
    );
    return old ? [old] : [];
  }
  const access = accessTo(t, buffer, window, 'accessed');
  const results = word ? updateGlobal(b, access, value, word) : storeGlobal(b, access, value);
  t.values.set('written', at(results, -1)).set('accessed', at(results, -1));
  return results;
}

export function changedBy(op: Op): Variable[] {
  const touched = (role: string, isWrite: boolean): Variable[] => {
    const buffer = operand(op, role);
    if (buffer.type.kind !== 'buffer') return [];
    if (buffer.type.isShared) return isWrite ? [buffer] : [];
    return isWrite ? ['written', 'accessed'] : ['accessed'];
  };
  if (op.name === 'tile.cp_async') return [...touched('target', true), ...touched('source', false)];
  return op.operands.has('buffer') ? touched('buffer', op.name !== 'tile.load') : [];
}

export const memoryTranslators: Translators = {
  'tile.load': (t, op) => [read(t, op, 'buffer', resultType(op).shape)],
  'tile.store': write,
  'tile.atomic': write,
  'tile.alloc_shared'(t, op) {
    const { shape, element } = bufferType(resultOf(op));
    return [
      t.b.filled(
        0n,
        tileType(
          shape.map((size) => roundUpToPowerOfTwo(size ?? 1)),
          withoutIndex(element),
        ),
      ),
    ];
  },
  'tile.cp_async'(t, op) {
    const [target, source] = [operand(op, 'target'), operand(op, 'source')];
    const shape = shapeOf(t.get(target));
    const tile = source.type.kind === 'buffer' ? read(t, op, 'source', shape) : t.get(source);
    t.set(target, storeShared(t.b, t.get(target), windowOf(t, target, [], shape), tile));
    return [];
  },
  'tile.wait_async': () => [],
  'tile.barrier': () => [],
};
