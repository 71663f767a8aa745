import { collective } from './collectives';
import { guarded, ifElse, jumpAway, multiway } from './branches';
import { expression } from './expressions';
import { loop } from './loops';
import {
  copyRange,
  escapingPointer,
  generic,
  moveNeighbours,
  moveRecord,
  pun,
  store,
  updateOwn,
  updateTotal,
} from './memory';
import type { Callee, Scope } from './scope';
import { storeVector } from './vectors';
import { typed, type Value } from './writer';

export const mostTrips = 48;
const deepest = 3;

/** Mixes a value into a variable, so that it reaches the results. */
export function keep(scope: Scope, value: Value): void {
  const { random, out } = scope;
  const variable = random.pick(scope.variables);
  out.assign(
    variable,
    out.binary(random.oneOf('add xor sub'), out.read(variable), out.resize(value, variable.type)),
  );
}

function assign(scope: Scope): void {
  const { random, out } = scope;
  const variable = random.pick(scope.variables);
  const value = expression(scope, variable.type, random.between(1, 3));
  if (random.chance(0.7)) keep(scope, value);
  else out.assign(variable, value);
}

/** One area for each root, so that no two overlap. */
function separatePointers(scope: Scope): Value[] {
  const areas = scope.areas.filter(({ isWritable, isPlain, root }) => isWritable && !isPlain && root);
  return [...new Map(areas.map(({ root, pointer }) => [root, pointer])).values()];
}

export function canCall(scope: Scope, { isConvergent, trips, pointers }: Callee): boolean {
  const hasPointers = !pointers.includes('noalias') || separatePointers(scope).length >= pointers.length;
  return hasPointers && (scope.isConverged || !isConvergent) && scope.trips * trips <= mostTrips;
}

export function call(scope: Scope, callee: Callee): void {
  const { random, out, budget } = scope;
  const separate = callee.pointers.includes('noalias') ? random.shuffled(separatePointers(scope)) : [];
  const pointers = callee.pointers.map((attributes, index) => {
    const pointer = generic(scope, separate[index] ?? escapingPointer(scope));
    return `ptr ${attributes.startsWith('byval') ? `${attributes} ` : ''}${pointer.text}`;
  });
  const scalars = callee.scalars.map((type) =>
    random.chance(0.25) ? `${type} ${random.below(5)}` : typed(expression(scope, type, 1)),
  );
  const uniform = callee.isConvergent ? [typed(random.pick(scope.uniforms))] : [];
  budget.trips = Math.max(budget.trips, scope.trips * callee.trips);
  keep(
    scope,
    out.compute(
      callee.result,
      `call ${callee.result} @${callee.name}(${[...pointers, ...scalars, ...uniform].join(', ')})`,
    ),
  );
}

function statement(scope: Scope): void {
  const { random, out, totals, pointerVariables } = scope;
  const nests = scope.depth < deepest && out.length < scope.budget.lines;
  const callees = scope.callees.filter((callee) => canCall(scope, callee));
  random.weighted<unknown>([
    [10, () => assign(scope)],
    [7, () => store(scope)],
    [2, () => moveNeighbours(scope)],
    [2, () => copyRange(scope)],
    [1, () => storeVector(scope)],
    [1, () => (random.chance(0.3) ? moveRecord(scope) : keep(scope, pun(scope)))],
    [
      pointerVariables.length > 0 && 3,
      () => out.assign(random.pick(pointerVariables), escapingPointer(scope)),
    ],
    [scope.areas.some(({ takesAtomics }) => takesAtomics) && 1, () => keep(scope, updateOwn(scope))],
    [totals !== undefined && 1, () => totals && updateTotal(scope, totals)],
    [scope.isConverged && 4, () => keep(scope, collective(scope))],
    [callees.length > 0 && 3, () => call(scope, random.pick(callees))],
    [nests && 7, () => ifElse(scope)],
    [nests && 2, () => multiway(scope)],
    [nests && 1, () => guarded(scope)],
    [nests && 2 * scope.trips <= mostTrips && 9, () => loop(scope)],
    [scope.loop ? 5 : 1, () => jumpAway(scope)],
  ]);
}

export function statements(scope: Scope, most: number): void {
  const isSpent = scope.out.length >= scope.budget.lines;
  for (let left = isSpent ? 1 : scope.random.between(1, most); left > 0; left--) statement(scope);
}
