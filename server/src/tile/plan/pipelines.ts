// Finds the loads of a loop that can go straight to shared memory, some trips ahead of their multiply.
import { at } from '../../base/collections';
import { swizzled, type Arrangement } from '../layout/shared';
import { storedBitsOf } from '../model/elements';
import { elementwiseOps, multiplyOps, terminatorOps, writingOps } from '../model/operations';
import {
  allOperands,
  bitsAttribute,
  operandsOf,
  opsIn,
  optionalOperand,
  resultOf,
  tileTypeOf,
  type Op,
  type TileValue,
} from '../model/program';
import type { Schedule } from '../model/schedule';
import { accessPattern, isWeak } from './accesses';

export interface Pipeline {
  readonly stages: number;
  readonly loads: ReadonlyMap<Op, Arrangement>;
  /** The statements of the body that work out where the loads read, in order. */
  readonly addressing: readonly Op[];
}

const usualStages = 3;
const passThrough = ['permute', 'tile.cast', 'ftof'];
const isAddressing = ({ name, results }: Op): boolean =>
  (elementwiseOps.has(name) ||
    /^(constant|reshape|assume|make_|get_|tile\.(block_id|grid_dim))/.test(name)) &&
  results.every(({ type }) => type.kind !== 'tile' || type.shape.length === 0);

function feedsOnlyMultiplies(value: TileValue, body: readonly Op[]): boolean {
  for (let current = value; ;) {
    const { users } = current;
    if (users.length === 0 || !users.every((user) => body.includes(user))) return false;
    const isOperand = (user: Op): boolean =>
      multiplyOps.has(user.name) &&
      [...operandsOf(user, 'lhs'), ...operandsOf(user, 'rhs')].includes(current);
    if (users.every(isOperand)) return true;
    if (users.length > 1 || !passThrough.includes(at(users, 0).name)) return false;
    current = resultOf(at(users, 0));
  }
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

/** `room` is how many bytes of shared memory the stages may take. */
export function planPipeline(
  loop: Op,
  { stages: asked, vector }: Schedule,
  room: number,
): Pipeline | undefined {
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
    const [{ shape, element }, { axis, run }] = [tileTypeOf(resultOf(load)), accessPattern(load, vector)];
    const bits = storedBitsOf(element);
    if (axis === undefined || Math.min(run, at(shape, axis)) * bits < 32 || !readsZerosOutside(load))
      continue;
    const needed = feedsOnlyMultiplies(resultOf(load), body) && addressingOf(load, body, parameters.slice(1));
    if (!needed) continue;
    loads.set(load, swizzled(shape, bits, axis));
    for (const op of needed) addressing.add(op);
  }
  const bytes = [...loads.values()].reduce((sum, arrangement) => sum + arrangement.bytes, 0);
  const stages = Math.min(asked ?? usualStages, Math.floor(room / bytes));
  return loads.size > 0 && stages > 1
    ? { stages, loads, addressing: body.filter((op) => addressing.has(op)) }
    : undefined;
}
