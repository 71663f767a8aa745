import { getOrCreate } from '../../base/collections';
import type { Attributes, Region, TileFunction, TileValue } from '../../tile/model/program';
import { sha256 } from '../archive';

/** A hash of a function's meaning, which comments, layout and the file's other functions leave alone. */
export function fingerprintOf({ name, attributes, body, surroundings }: TileFunction): string {
  const numbers = new Map<TileValue, number>();
  const numberOf = (value: TileValue): number => getOrCreate(numbers, value, () => numbers.size);
  const sorted = (entries: Attributes = new Map()): unknown =>
    [...entries].sort(([left], [right]) => (left < right ? -1 : 1));
  // Names are part of it, because they reach the PTX.
  const defined = (value: TileValue): unknown => [
    numberOf(value),
    value.name,
    value.type,
    sorted(value.attributes),
  ];
  const region = ({ parameters, ops }: Region): unknown => [
    parameters.map(defined),
    ops.map((op) => [
      op.name,
      [...op.operands].map(([role, values]) => [role, values.map(numberOf)]),
      sorted(op.attributes),
      op.regions.map(region),
      op.results.map(defined),
    ]),
  ];
  const whole = [name, sorted(attributes), surroundings.mesh, region(body)];
  return sha256(
    JSON.stringify(whole, (_, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value)),
  );
}
