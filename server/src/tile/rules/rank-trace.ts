// The collectives that one rank calls, with the conditions and loops around them that constants do not decide.
import { at, getOrCreate } from '../../base/collections';
import { collectiveOps } from '../model/operations';
import {
  allOperands,
  operand,
  operandsOf,
  opsIn,
  textAttribute,
  type Op,
  type Region,
  type TileValue,
} from '../model/program';
import { evaluate, tripsOf } from './scalars';

/** A value that is not known. Two with one `id` are equal on any two ranks, unless they depend on data. */
export interface Unknown {
  readonly id: number;
  /** Whether it depends on `block_id` or on memory, and not only on parameters. */
  readonly isData: boolean;
}

type Scalar = bigint | Unknown;

export type Step =
  | { readonly kind: 'call'; readonly op: Op }
  | { readonly kind: 'choice'; readonly on: Unknown; readonly ways: readonly (readonly Step[])[] }
  | { readonly kind: 'repeat'; readonly on: Scalar; readonly ways: readonly (readonly Step[])[] };

const mostUnrolledTrips = 64n;
const mostSteps = 300_000;
const dataSources = ['tile.block_id', 'tile.load', 'tile.atomic', 'tile.mma'];

export class TooLong extends Error {}

const keyOf = (value: Scalar): string => (typeof value === 'bigint' ? String(value) : `#${value.id}`);

/** Traces the ranks of one function, one after another. */
export class RankTracer {
  private readonly ids = new Map<string, number>();
  private readonly values = new Map<TileValue, Scalar>();
  private readonly calling = new Map<Op, boolean>();
  private coordinates: ReadonlyMap<string, number> = new Map();
  private steps = 0;

  private readonly known = (value: TileValue): bigint | undefined => {
    const found = this.values.get(value);
    return typeof found === 'bigint' ? found : undefined;
  };

  private readonly valueOf = (value: TileValue): Scalar =>
    this.values.get(value) ?? this.unknown(value.name, []);

  trace(body: Region, coordinates: ReadonlyMap<string, number>): Step[] {
    this.coordinates = coordinates;
    const steps: Step[] = [];
    this.region(body, steps);
    return steps;
  }

  private unknown(source: string, inputs: readonly Scalar[], isData = false): Unknown {
    const id = getOrCreate(this.ids, `${source}(${inputs.map(keyOf).join()})`, () => this.ids.size);
    return { id, isData: isData || inputs.some((input) => typeof input !== 'bigint' && input.isData) };
  }

  private region({ ops }: Region, steps: Step[]): Scalar[] {
    for (const op of ops) {
      if (++this.steps > mostSteps) throw new TooLong();
      if (collectiveOps.has(op.name)) steps.push({ kind: 'call', op });
      const results =
        op.name === 'for'
          ? this.loop(op, steps)
          : op.name === 'if'
            ? this.branch(op, steps)
            : [this.compute(op)];
      op.results.forEach((result, index) => this.values.set(result, results[index] ?? 0n));
    }
    return ops.length > 0 ? operandsOf(at(ops, -1), 'operands').map(this.valueOf) : [];
  }

  private compute(op: Op): Scalar {
    if (op.name === 'tile.rank')
      return BigInt(this.coordinates.get(textAttribute(op, 'mesh_axis') ?? '') ?? 0);
    const source = `${op.name} ${[...op.attributes.values()].join()}`;
    return (
      evaluate(op, this.known) ??
      this.unknown(source, allOperands(op).map(this.valueOf), dataSources.includes(op.name))
    );
  }

  private branch(op: Op, steps: Step[]): Scalar[] {
    const on = this.valueOf(operand(op, 'condition'));
    const take = (index: number, into: Step[]): Scalar[] =>
      op.regions[index] ? this.region(op.regions[index], into) : [];
    if (typeof on === 'bigint') return take(on ? 0 : 1, steps);
    const ways: Step[][] = [[], []];
    const [first = [], second = []] = ways.map((way, index) => take(index, way));
    steps.push({ kind: 'choice', on, ways });
    return first.map((value, index) => {
      const other = second[index] ?? value;
      return keyOf(value) === keyOf(other) ? value : this.unknown('select', [on, value, other]);
    });
  }

  private loop(op: Op, steps: Step[]): Scalar[] {
    const body = at(op.regions, 0);
    const run = (given: readonly Scalar[], into: Step[]): Scalar[] => {
      body.parameters.forEach((parameter, index) => this.values.set(parameter, given[index] ?? 0n));
      return this.region(body, into);
    };
    const { count, counterAt } = tripsOf(op, this.known);
    let carried = operandsOf(op, 'initValues').map(this.valueOf);
    const calls = getOrCreate(this.calling, op, () =>
      opsIn(body).some(({ name }) => collectiveOps.has(name)),
    );
    if (count !== undefined && count <= (calls ? mostUnrolledTrips : 1n)) {
      for (let trip = 0n; trip < count; trip++) carried = run([counterAt(trip) ?? 0n, ...carried], steps);
      return carried;
    }
    const bounds = ['lowerBound', 'upperBound', 'step'].map((role) => this.valueOf(operand(op, role)));
    const way: Step[] = [];
    const inside = [
      this.unknown('counter', bounds),
      ...carried.map((value) => this.unknown('carried', [value, ...bounds])),
    ];
    const handed = run(inside, way);
    steps.push({ kind: 'repeat', on: count ?? this.unknown('trips', bounds), ways: [way] });
    return handed.map((value) => this.unknown('last', [value, ...bounds]));
  }
}
