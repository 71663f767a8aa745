// Gives each tile its layout. Any choice is right, since the lowering exchanges elements wherever two differ;
// the aim is to need few exchanges. A tile with no layout is computed where it is used, in the one wanted there.
import { at } from '../../base/collections';
import { blocked, broadcastMap, indexMap, mapLayout, withoutCopies, type Layout } from '../layout/layout';
import { elementwiseOps, terminatorOps } from '../model/operations';
import {
  allOperands,
  numberAttribute,
  numbersAttribute,
  operand,
  operandsOf,
  opsIn,
  optionalOperand,
  resultOf,
  tileTypeOf,
  type Op,
  type Region,
  type TileValue,
} from '../model/program';
import { countOf } from '../model/types';
import { accessPattern } from './accesses';
import { operandLayout, roleOf, type MultiplyPlan } from './multiplies';

export interface Placement {
  readonly layout: Layout;
  /** It comes from a matrix instruction, so others should follow it. */
  readonly isFixed: boolean;
}

export interface LayoutInputs {
  readonly threads: number;
  readonly vector: number | undefined;
  readonly multiplies: ReadonlyMap<Op, MultiplyPlan>;
  /** The loads that stay in shared memory. */
  readonly staged: ReadonlySet<Op>;
}

/** Longer chains of tiles without a layout would cost the lowering too much stack. */
const deepestChain = 100;
const loads = ['tile.load', 'load_view_tko', 'load_ptr_tko'];

/** The ops through which a load can be given its user's layout, and how many values that may take. */
const steerable = ['reshape', 'broadcast', 'tile.cast', 'ftof'];
const longestSteering = 8;

const shapeOf = (value: TileValue): readonly number[] => tileTypeOf(value).shape;

/** From an index of a permuted tile to its source's. */
export function permutationMap(op: Op, isForward = false): (index: number) => number {
  const [from, to] = [shapeOf(operand(op, 'source')), shapeOf(resultOf(op))];
  const order = numbersAttribute(op, 'permutation') ?? [];
  return isForward
    ? indexMap(
        from,
        to,
        from.map((_, axis) => order.indexOf(axis)),
      )
    : indexMap(to, from, order);
}

/** From an index of a tile to that of its reduction. */
export const reductionMap = (shape: readonly number[], axis: number): ((index: number) => number) =>
  broadcastMap(shape, shape.with(axis, 1));

const strongest = (found: readonly Placement[]): Placement | undefined =>
  found.find(({ isFixed }) => isFixed) ?? found[0];

/** The layout in which a reduction or scan takes its operands. */
export function combinationLayout(
  operands: readonly TileValue[],
  placements: ReadonlyMap<TileValue, Placement>,
  threads: number,
): Placement {
  const usual = { layout: blocked(shapeOf(at(operands, 0)), threads, 4), isFixed: false };
  return strongest(operands.flatMap((value) => placements.get(value) ?? [])) ?? usual;
}

class LayoutPlanner {
  readonly placements = new Map<TileValue, Placement>();
  private readonly depths = new Map<TileValue, number>();
  private readonly visited = new Set<Op>();

  constructor(private readonly inputs: LayoutInputs) {}

  region({ ops }: Region): void {
    for (const op of ops) {
      if (op.name === 'for' || op.name === 'loop') this.loop(op);
      else for (const inner of op.regions) this.region(inner);
      op.results.forEach((result, index) => {
        if (result.type.kind !== 'tile') return;
        const depth = 1 + Math.max(0, ...allOperands(op).map((value) => this.depths.get(value) ?? 0));
        const isNeeded = depth > deepestChain || countOf(result.type.shape) === 1;
        this.set(result, this.place(op, index) ?? (isNeeded ? this.usual(result) : undefined));
        this.depths.set(result, this.placements.has(result) ? 0 : depth);
      });
    }
  }

  /** A load that has one user can be made in the layout that it wants. */
  steerLoads(ops: readonly Op[]): void {
    for (const load of ops.filter((op) => loads.includes(op.name) && this.placements.has(resultOf(op)))) {
      const chain = [resultOf(load)];
      while (chain.length < longestSteering) {
        const [user, other] = at(chain, -1).users;
        if (!user || other || !steerable.includes(user.name)) break;
        chain.push(resultOf(user));
      }
      let wanted = this.wantedOf(at(chain, -1), optionalOperand(load, 'buffer'));
      for (const value of chain.toReversed()) {
        if (!wanted) break;
        if (this.placements.has(value)) this.set(value, { layout: wanted, isFixed: false });
        const { definition } = value;
        if (definition?.name === 'broadcast')
          wanted = withoutCopies(
            mapLayout(wanted, broadcastMap(shapeOf(value), shapeOf(operand(definition, 'source')))),
          );
      }
    }
  }

  private wantedOf(value: TileValue, buffer: TileValue | undefined): Layout | undefined {
    const [user, other] = value.users;
    if (!user || other) return undefined;
    const multiply = this.inputs.multiplies.get(user);
    if (multiply && operandsOf(user, 'acc').includes(value)) return multiply.layout;
    const isShared = buffer?.type.kind === 'buffer' && buffer.type.isShared;
    if (multiply) return isShared ? operandLayout(multiply, roleOf(value, user)) : undefined;
    if (user.name === 'for')
      return this.placements.get(
        at(user.regions, 0).parameters[operandsOf(user, 'initValues').indexOf(value) + 1] ?? value,
      )?.layout;
    const own = this.placements.get(value);
    const joint = elementwiseOps.has(user.name) ? this.placements.get(resultOf(user)) : undefined;
    // Two loads that run along different axes each stay coalesced, and meet in an exchange.
    const lowest = ({ layout }: Placement): number | undefined =>
      layout.registers.includes(1) || layout.threads[0] === 1 ? 1 : undefined;
    return joint && (!own || joint.isFixed || (lowest(own) && lowest(joint))) ? joint.layout : undefined;
  }

  private set(value: TileValue, placement: Placement | undefined): void {
    if (placement && value.type.kind === 'tile') this.placements.set(value, placement);
    else this.placements.delete(value);
  }

  private usual(value: TileValue, run = 4, axis?: number): Placement | undefined {
    return value.type.kind === 'tile'
      ? { layout: blocked(value.type.shape, this.inputs.threads, run, axis), isFixed: false }
      : undefined;
  }

  private best(values: readonly (TileValue | undefined)[], like?: TileValue): Placement | undefined {
    const fitting = values.filter(
      (value) => value?.type.kind === 'tile' && (!like || countOf(shapeOf(value)) === countOf(shapeOf(like))),
    );
    return strongest(fitting.flatMap((value) => (value && this.placements.get(value)) ?? []));
  }

  private place(op: Op, index: number): Placement | undefined {
    const result = at(op.results, index);
    const multiply = this.inputs.multiplies.get(op);
    if (multiply) return { layout: multiply.layout, isFixed: true };
    if (elementwiseOps.has(op.name) || op.name === 'reshape' || op.name === 'assume')
      return this.best(allOperands(op), result);
    if (op.name === 'permute') {
      const source = this.best(allOperands(op));
      return source && { ...source, layout: mapLayout(source.layout, permutationMap(op, true)) };
    }
    if (op.name === 'reduce' || op.name === 'scan') {
      const first = operand(op, 'operands');
      const source = combinationLayout(operandsOf(op, 'operands'), this.placements, this.inputs.threads);
      if (op.name === 'scan') return source;
      return {
        ...source,
        layout: withoutCopies(
          mapLayout(source.layout, reductionMap(shapeOf(first), numberAttribute(op, 'dim') ?? 0)),
        ),
      };
    }
    if (op.name === 'tile.load' || op.name === 'load_view_tko') {
      const { axis, run } = accessPattern(op, this.inputs.vector);
      return this.inputs.staged.has(op) ? undefined : this.usual(result, run, axis);
    }
    if (op.name === 'for') return this.placements.get(at(at(op.regions, 0).parameters, index + 1));
    if (op.name === 'if' || op.name === 'loop')
      return this.best(handedOn(op, op.name === 'if' ? 'yield' : 'break', index)) ?? this.usual(result);
    const touchesMemory = op.name.endsWith('_tko') || op.name === 'tile.atomic' || op.name === 'extract';
    return touchesMemory
      ? ((op.name === 'extract' ? undefined : this.best(allOperands(op), result)) ?? this.usual(result, 1))
      : undefined;
  }

  /** The body is planned twice: to learn what it hands on, and then with that carried. */
  private loop(op: Op): void {
    const [body, initial] = [at(op.regions, 0), operandsOf(op, 'initValues')];
    const carried = body.parameters.slice(Number(op.name === 'for'));
    if (!this.visited.has(op)) {
      this.visited.add(op);
      carried.forEach((value, index) => this.set(value, this.best([initial[index]])));
      this.region(body);
    }
    carried.forEach((value, index) =>
      this.set(value, this.best([...handedOn(op, 'continue', index), initial[index]]) ?? this.usual(value)),
    );
    this.region(body);
  }
}

/** The values at one position of the terminators that belong to an op. */
function handedOn(owner: Op, terminator: string, index: number): TileValue[] {
  return owner.regions.flatMap(({ ops }) =>
    ops.flatMap((op) => {
      if (terminatorOps.has(op.name))
        return op.name === terminator ? (operandsOf(op, 'operands')[index] ?? []) : [];
      return op.name === 'if' && terminator !== 'yield' ? handedOn(op, terminator, index) : [];
    }),
  );
}

export function planLayouts(body: Region, inputs: LayoutInputs): ReadonlyMap<TileValue, Placement> {
  const planner = new LayoutPlanner(inputs);
  planner.region(body);
  planner.steerLoads(opsIn(body));
  return planner.placements;
}
