// The integers that the host must work out, and their names in a plan.
import { at, getOrCreate, reachableFrom } from '../../base/collections';
import { bitsOf } from '../model/elements';
import type { Mesh } from '../model/mesh';
import { terminatorOps } from '../model/operations';
import {
  allOperands,
  bitsAttribute,
  isIntegerScalar,
  operand,
  operandsOf,
  textAttribute,
  type Op,
  type Region,
  type TileValue,
} from '../model/program';
import { hostOperationOf } from './arithmetic';
import type { Outline } from './outline';
import { elementOf, type Operand } from './steps';

export const widthOf = (value: TileValue): number => bitsOf(elementOf(value));

export const yieldedBy = ({ ops }: Region): readonly TileValue[] =>
  terminatorOps.has(ops.at(-1)?.name ?? '') ? operandsOf(at(ops, -1), 'operands') : [];

export const controlsOf = (op: Op): TileValue[] =>
  (op.name === 'if' ? ['condition'] : ['lowerBound', 'upperBound', 'step']).map((role) => operand(op, role));

function inputsTo(value: TileValue, source: Op): TileValue[] | undefined {
  if (source.name === 'constant' || source.name === 'tile.rank') return [];
  if (source.regions.length === 0) return hostOperationOf(source) && allOperands(source);
  const carried = source.name === 'for' ? at(source.regions, 0).parameters.slice(1) : [];
  const index = Math.max(source.results.indexOf(value), carried.indexOf(value));
  const lists = [source.results, carried, operandsOf(source, 'initValues'), ...source.regions.map(yieldedBy)];
  return [...controlsOf(source), ...lists.flatMap((values) => values[index] ?? [])];
}

export class HostValues {
  readonly parameters: readonly string[];
  readonly coordinates: readonly string[];
  private readonly needed = new Set<TileValue>();
  private readonly names = new Map<TileValue, string>();
  private readonly taken = new Set<string>();

  constructor(
    private readonly outline: Outline,
    private readonly mesh: Mesh,
  ) {
    this.parameters = outline.fn.body.parameters.map((value) => this.nameOf(value));
    this.coordinates = mesh.axes.map((axis) => this.freshName(`rank_${axis}`));
  }

  /** Apart from its `%`, it is fit for C++. */
  freshName(wanted: string): string {
    const stem = `%${wanted.replace(/^%/, '').replace(/[^a-z\d]+/gi, '_')}`;
    let name = stem;
    for (let suffix = this.taken.size; this.taken.has(name); suffix++) name = `${stem}_${suffix}`;
    this.taken.add(name);
    return name;
  }

  nameOf(value: TileValue): string {
    return getOrCreate(this.names, value, () => this.freshName(value.name));
  }

  coordinateAlong(axis: string): string {
    return at(this.coordinates, this.mesh.axes.indexOf(axis));
  }

  operandOf(value: TileValue): Operand {
    const { definition: op } = value;
    if (op?.name === 'tile.rank') return this.coordinateAlong(textAttribute(op, 'mesh_axis') ?? '');
    if (op?.name !== 'constant') return this.nameOf(value);
    const integer = BigInt.asIntN(widthOf(value), bitsAttribute(op, 'value')?.[0] ?? 0n);
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
  }

  isNeeded(value: TileValue): boolean {
    return this.needed.has(value);
  }

  /** Refuses what does not follow from parameters, constants and the rank by integer arithmetic. */
  require(values: readonly TileValue[], user: Op): void {
    reachableFrom(values, (value) => {
      if (this.needed.has(value)) return [];
      this.needed.add(value);
      const source = this.outline.sourceOf(value);
      const inputs = isIntegerScalar(value) && (source ? inputsTo(value, source) : []);
      if (inputs) return inputs;
      const message = `the host makes this call, and cannot work out ${value.name}${source ? ` (${source.written})` : ''}; it does only integer arithmetic on parameters, constants and the rank`;
      return this.outline.refuse(user, value, message);
    });
  }
}
