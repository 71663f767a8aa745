// Makes a kernel of the statements between two cuts.
import { at, getOrCreate, reachableFrom } from '../../base/collections';
import { multiplyOps, writingOps } from '../model/operations';
import {
  allOperands,
  isIntegerScalar,
  operand,
  opsIn,
  resultOf,
  textAttribute,
  type Op,
  type Region,
  type TileFunction,
  type TileValue,
} from '../model/program';
import { scheduleOf } from '../model/schedule';
import { tileType } from '../model/types';
import { inputsOf, withInner, type Outline } from './outline';
import { elementOf } from './steps';

const isWork = ({ name, results }: Op): boolean =>
  writingOps.has(name) ||
  name === 'tile.cp_async' ||
  (multiplyOps.has(name) && results.every(({ users }) => users.length === 0));

const staysInPlace = (op: Op): boolean =>
  isWork(op) ||
  multiplyOps.has(op.name) ||
  ['tile.load', 'tile.barrier', 'tile.wait_async'].includes(op.name);

/** Whether it gives the same when it is done again after a cut. */
const isRepeatable = (op: Op): boolean => !withInner(op).some(staysInPlace);

export const hasWork = (ops: readonly Op[]): boolean => ops.some((op) => withInner(op).some(isWork));

export interface Contents {
  readonly ops: readonly Op[];
  /** What the host passes besides the function's arguments: its counters and carried integers. */
  readonly passed: readonly TileValue[];
  /** The axes along which it reads its rank, in the mesh's order. */
  readonly axes: readonly string[];
  readonly reads: readonly TileValue[];
  readonly writes: readonly TileValue[];
}

/** The statements of a stretch, with the earlier ones that it must do again. */
export function contentsOf(outline: Outline, stretch: readonly Op[], meshAxes: readonly string[]): Contents {
  const [own, passed] = [new Set(stretch), new Set<TileValue>()];
  const sourcesOf = (value: TileValue): Op[] => {
    const source = outline.sourceOf(value);
    if (!source) return [];
    if (own.has(source) || (!outline.cuts(source) && isRepeatable(source))) return [source];
    if (!outline.cuts(source) || !isIntegerScalar(value)) {
      const message = `${value.name} is live across this collective, which ends the kernel; store it to a global buffer, and load it afterwards`;
      outline.refuse(source, value, message);
    }
    passed.add(value);
    return [];
  };
  const kept = reachableFrom(
    stretch.filter((op) => !isRepeatable(op)),
    (op) => inputsOf(op).flatMap(sourcesOf),
  );
  const ops = [...kept].sort((left, right) => outline.placeOf(left) - outline.placeOf(right));
  const all = ops.flatMap(withInner);
  const axes = all.filter(({ name }) => name === 'tile.rank').map((op) => textAttribute(op, 'mesh_axis'));
  const used = new Set(all.flatMap(allOperands));
  const written = new Set(all.filter(({ name }) => writingOps.has(name)).map((op) => operand(op, 'buffer')));
  const buffers = outline.fn.body.parameters.filter(
    (value) => value.type.kind === 'buffer' && used.has(value),
  );
  return {
    ops,
    passed: [...passed],
    axes: meshAxes.filter((axis) => axes.includes(axis)),
    reads: buffers.filter((buffer) => !written.has(buffer)),
    writes: buffers.filter((buffer) => written.has(buffer)),
  };
}

/** Copies statements with values of their own, since a value knows its users. */
class Copier {
  readonly copies = new Map<TileValue, TileValue>();

  constructor(private readonly ranks: ReadonlyMap<string, TileValue>) {}

  value(value: TileValue, changes: Partial<TileValue> = {}): TileValue {
    return getOrCreate(this.copies, value, () => ({ ...value, users: [], ...changes }));
  }

  region({ parameters, ops }: Region): Region {
    return {
      parameters: parameters.map((value) => this.value(value)),
      ops: ops.flatMap((op) => this.op(op)),
    };
  }

  private op(op: Op): Op[] {
    const rank = op.name === 'tile.rank' && this.ranks.get(textAttribute(op, 'mesh_axis') ?? '');
    if (rank && elementOf(resultOf(op)) === 'index') {
      this.copies.set(resultOf(op), rank);
      return [];
    }
    const results: TileValue[] = [];
    const operands = [...op.operands].map(([role, values]): [string, TileValue[]] => [
      role,
      values.map((value) => this.value(value)),
    ]);
    const copy: Op = {
      ...op,
      ...(rank && { name: 'index_cast', attributes: new Map() }),
      operands: new Map(rank ? [['source', [rank]]] : operands),
      results,
      regions: op.regions.map((region) => this.region(region)),
    };
    results.push(...op.results.map((result) => this.value(result, { definition: copy })));
    for (const value of allOperands(copy)) value.users.push(copy);
    return [copy];
  }
}

/** `extraNames` are for the passed values, and then for the ranks. */
export function pieceOf(
  fn: TileFunction,
  name: string,
  { ops, passed, axes }: Contents,
  extraNames: readonly string[],
): TileFunction {
  const ranks = axes.map((axis, index): [string, TileValue] => [
    axis,
    {
      name: at(extraNames, passed.length + index),
      type: tileType([], 'index'),
      span: fn.nameSpan,
      users: [],
    },
  ]);
  const copier = new Copier(new Map(ranks));
  const extras = passed.map((value, index) =>
    copier.value(value, { name: at(extraNames, index), definition: undefined }),
  );
  const body = copier.region({ parameters: fn.body.parameters, ops });
  // `warp` divides the whole function's block, which this piece's own multiplies may not show.
  const block =
    fn.attributes.has('warp') && opsIn(body).some((op) => multiplyOps.has(op.name)) && scheduleOf(fn).block;
  return {
    ...fn,
    name,
    attributes: block ? new Map([...fn.attributes, ['block', block]]) : fn.attributes,
    body: { parameters: [...body.parameters, ...extras, ...ranks.map(([, value]) => value)], ops: body.ops },
    get mentions() {
      return fn.mentions.flatMap(({ span, value }) => {
        const copy = copier.copies.get(value);
        return copy ? { span, value: copy } : [];
      });
    },
  };
}
