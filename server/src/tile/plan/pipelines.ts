// Finds the loads of a loop that can go straight to shared memory, some trips ahead of their multiply.
import { at } from '../../base/collections';
import type { Arrangement } from '../layout/shared';
import { storedBitsOf } from '../model/elements';
import { elementwiseOps, multiplyOps, terminatorOps, writingOps } from '../model/operations';
import {
  allOperands,
  bitsAttribute,
  opsIn,
  optionalOperand,
  resultOf,
  tileTypeOf,
  type Op,
  type TileValue,
} from '../model/program';
import type { Schedule } from '../model/schedule';
import type { Target } from '../targets/target';
import { accessPattern, isWeak } from './accesses';
import { permutationMap } from './layouts';
import { arrangeOperand, roleOf, type MultiplyPlan } from './multiplies';

export interface Pipeline {
  readonly stages: number;
  readonly loads: ReadonlyMap<Op, Arrangement>;
  /** The statements of the body that work out where the loads read, in order. */
  readonly addressing: readonly Op[];
}

export interface PipelineInputs {
  readonly schedule: Schedule;
  readonly multiplies: ReadonlyMap<Op, MultiplyPlan>;
  readonly target: Target;
  /** How many bytes of shared memory the stages may take. */
  readonly room: number;
}

const usualStages = 3;
const longestPath = 8;
const passThrough = ['permute', 'tile.cast', 'ftof'];
const isAddressing = ({ name, results }: Op): boolean =>
  (elementwiseOps.has(name) ||
    /^(constant|reshape|assume|make_|get_|tile\.(block_id|grid_dim))/.test(name)) &&
  results.every(({ type }) => type.kind !== 'tile' || type.shape.length === 0);

/** The value and what is made of it, up to the one that only multiplies use. Undefined if anything else does. */
function pathToMultiplies(value: TileValue, body: readonly Op[]): TileValue[] | undefined {
  for (const path = [value]; path.length < longestPath;) {
    const current = at(path, -1);
    const { users } = current;
    if (users.length === 0 || !users.every((user) => body.includes(user))) return undefined;
    if (users.every((user) => multiplyOps.has(user.name) && ['lhs', 'rhs'].includes(roleOf(current, user))))
      return path;
    if (users.length > 1 || !passThrough.includes(at(users, 0).name)) return undefined;
    path.push(resultOf(at(users, 0)));
  }
  return undefined;
}

function arrangementFor(
  path: readonly TileValue[],
  axis: number,
  { multiplies, target }: PipelineInputs,
): Arrangement | undefined {
  const [loaded, last] = [at(path, 0), at(path, -1)];
  const user = at(last.users, 0);
  const permutes = path.flatMap(({ definition }) => (definition?.name === 'permute' ? definition : []));
  const toLoaded = (index: number): number =>
    permutes.reduceRight((moved, op) => permutationMap(op)(moved), index);
  const plan = multiplies.get(user);
  return plan && arrangeOperand(plan, roleOf(last, user), tileTypeOf(loaded), axis, target, toLoaded);
}

function readsZerosOutside(load: Op): boolean {
  const { type } = optionalOperand(load, 'buffer') ?? optionalOperand(load, 'view') ?? {};
  if (type?.kind === 'view')
    return isWeak(load) && type.sparseDimension === undefined && (type.padding ?? 'zero') === 'zero';
  return type?.kind === 'buffer' && !type.isShared && !bitsAttribute(load, 'pad')?.[0];
}

/** The body's statements that a load's place depends on. Undefined if it depends on more than the counter. */
function addressingOf(load: Op, body: readonly Op[], carried: readonly TileValue[]): Set<Op> | undefined {
  const needed = new Set([load]);
  for (const op of needed) {
    for (const value of allOperands(op).filter(({ type }) => type.kind !== 'token')) {
      const { definition } = value;
      if (carried.includes(value)) return undefined;
      if (!definition || !body.includes(definition)) continue;
      if (!isAddressing(definition)) return undefined;
      needed.add(definition);
    }
  }
  needed.delete(load);
  return needed;
}

export function planPipeline(loop: Op, inputs: PipelineInputs): Pipeline | undefined {
  const {
    schedule: { stages: asked, vector },
    room,
  } = inputs;
  const region = at(loop.regions, 0);
  const { ops: body, parameters } = region;
  const leavesEarly = (op: Op): boolean =>
    terminatorOps.has(op.name) && op.name !== 'yield' && op !== body.at(-1);
  if (
    opsIn(region).some((op) => writingOps.has(op.name) || leavesEarly(op) || op.name === 'for' || !isWeak(op))
  )
    return undefined;
  const [loads, addressing] = [new Map<Op, Arrangement>(), new Set<Op>()];
  for (const load of body.filter(({ name }) => name === 'tile.load' || name === 'load_view_tko')) {
    const { shape, element } = tileTypeOf(resultOf(load));
    const { axis, run } = accessPattern(load, vector);
    const bits = storedBitsOf(element);
    if (axis === undefined || Math.min(run, at(shape, axis)) * bits < 32 || !readsZerosOutside(load))
      continue;
    const path = pathToMultiplies(resultOf(load), body);
    const arrangement = path && arrangementFor(path, axis, inputs);
    const needed = addressingOf(load, body, parameters.slice(1));
    if (!arrangement || !needed) continue;
    loads.set(load, arrangement);
    for (const op of needed) addressing.add(op);
  }
  const bytes = [...loads.values()].reduce((sum, arrangement) => sum + arrangement.bytes, 0);
  const stages = Math.min(asked ?? usualStages, Math.floor(room / bytes));
  return loads.size > 0 && stages > 1
    ? { stages, loads, addressing: body.filter((op) => addressing.has(op)) }
    : undefined;
}
