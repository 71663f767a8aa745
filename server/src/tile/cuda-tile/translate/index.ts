// Translates a kernel of `tile.*` into the ops of `cuda_tile`.
import { at, getOrCreate } from '../../../base/collections';
import {
  allOperands,
  opsIn,
  type Op,
  type Region,
  type TileFunction,
  type TileValue,
} from '../../model/program';
import { bufferAlign, tileType, tokenType, type Type } from '../../model/types';
import { controlTranslators } from './control';
import { memoryTranslators } from './memory';
import { tileTranslators } from './tiles';
import { translatedType, Translation, withoutIndex, type Translators } from './translation';

const translators: Translators = { ...tileTranslators, ...memoryTranslators, ...controlTranslators };

const alignment = { predicate: 'div_by', arguments: [String(bufferAlign)] };

function parameterType(parameter: TileValue): Type {
  const { type } = parameter;
  return type.kind === 'buffer'
    ? { ...tileType([], 'ptr'), pointee: withoutIndex(type.element) }
    : translatedType(parameter);
}

/** Without the ops that nothing uses, and with the author's names. */
function tidied(body: Region, { b, names }: Translation): Region {
  const [used, kept] = [new Set<TileValue>(), new Set<Op>()];
  for (const op of opsIn(body).reverse()) {
    if (b.removable.has(op) && !op.results.some((result) => used.has(result))) continue;
    kept.add(op);
    for (const value of allOperands(op)) used.add(value);
  }
  const renamed = new Map<TileValue, TileValue>();
  const named = (values: readonly TileValue[]): TileValue[] =>
    values.map((value) =>
      getOrCreate(renamed, value, () => ({ ...value, name: names.get(value) ?? value.name })),
    );
  const rebuilt = ({ parameters, ops }: Region): Region => ({
    parameters: named(parameters),
    ops: ops
      .filter((op) => kept.has(op))
      .map((op) => ({
        ...op,
        operands: new Map([...op.operands].map(([role, values]) => [role, named(values)])),
        results: named(op.results),
        regions: op.regions.map(rebuilt),
      })),
  });
  return rebuilt(body);
}

export function translate(fn: TileFunction): Region {
  const t = new Translation(fn, translators);
  const { b } = t;
  const { parameters, ops } = fn.body;
  for (const { type, span } of [...parameters, ...opsIn(fn.body).flatMap(({ results }) => results)]) {
    b.span = span;
    if ('element' in type && type.element === 'i4')
      b.refuse('CUDA Tile IR cannot hold i4 in memory or compute with it');
  }
  const own = parameters.map((parameter) => b.value(parameterType(parameter), parameter.name));
  const body = b.region(own, () => {
    parameters.forEach((parameter, index) => {
      const source = at(own, index);
      t.set(
        parameter,
        parameter.type.kind === 'buffer' ? b.pure('assume', { source }, source.type, alignment) : source,
      );
    });
    const start = b.pure('make_token', {}, tokenType);
    t.values.set('written', start).set('accessed', start);
    t.translate(ops);
  });
  return tidied(body, t);
}
