// What kernels and the functions that they call have in common, and those functions.
import { constant, expression } from './expressions';
import { copyBytes, escapingPointer } from './memory';
import type { Random } from './random';
import { areaBytes, integerTypes, recordType, type Area, type Callee, type Scope } from './scope';
import { statements } from './statements';
import { literal, typed, Writer, type ModuleParts, type Value } from './writer';

export interface Setting {
  readonly random: Random;
  readonly module: ModuleParts;
  readonly threads: number;
  readonly inMemory: number;
  readonly callees: readonly Callee[];
}

const table: Area = {
  pointer: { type: 'ptr addrspace(4)', text: '@table' },
  isWritable: false,
  root: 'table',
};
const genericTable: Area = {
  ...table,
  pointer: { type: 'ptr', text: 'addrspacecast (ptr addrspace(4) @table to ptr)' },
};

/** Gives an area its first values. */
export function fill(scope: Scope, pointer: Value): void {
  const { random, out } = scope;
  const whole = literal('i64', areaBytes);
  const byWords = (): void => {
    for (let index = 0; index < areaBytes / 8; index++) {
      const address = out.compute(
        pointer.type,
        `getelementptr inbounds i64, ${typed(pointer)}, i64 ${index}`,
      );
      out.do(
        `store ${typed(index % 2 ? constant(scope, 'i64') : expression(scope, 'i64', 0))}, ${typed(address)}, align 8`,
      );
    }
  };
  random.weighted([
    [3, () => copyBytes(scope, 'memcpy', pointer, random.pick(scope.areas).pointer, whole, 16)],
    [1, () => copyBytes(scope, 'memset', pointer, literal('i8', random.pick([0, 1, -1])), whole, 16)],
    [1, byWords],
  ]);
}

export function withLocalArea(scope: Scope, isPlain: boolean): Scope {
  const type = scope.random.pick([recordType, '[8 x i32]', '[4 x i64]', '[32 x i8]', '[2 x <4 x i32>]']);
  const pointer = { type: 'ptr', text: scope.out.allocate(type, 16) };
  fill(scope, pointer);
  return { ...scope, areas: [...scope.areas, { pointer, isWritable: true, isPlain, root: pointer.text }] };
}

type Start = Pick<Scope, 'out' | 'values' | 'uniforms' | 'areas' | 'isConverged' | 'leave' | 'totals'>;

export function openScope(setting: Setting, start: Start, lines: number): Scope {
  const areas = [...start.areas, setting.random.pick([table, genericTable])];
  const empty = { variables: [], pointerVariables: [], counters: [], repeatable: [], loop: undefined };
  const budget = { lines, trips: 1 };
  return {
    ...setting,
    ...start,
    ...empty,
    areas,
    returnsTogether: start.isConverged,
    depth: 0,
    trips: 1,
    budget,
  };
}

export function withVariables(scope: Scope, count: number): Scope {
  const { random, out, inMemory } = scope;
  const variables = Array.from({ length: count }, (_, index) => {
    const type = index === 0 ? 'i32' : random.pick(integerTypes);
    return out.declare(
      random.chance(0.3) ? constant(scope, type) : expression(scope, type, 1),
      random.chance(inMemory),
    );
  });
  const pointerVariables = random.chance(0.4)
    ? [out.declare(escapingPointer(scope), random.chance(inMemory))]
    : [];
  return { ...scope, variables, pointerVariables };
}

function sumOfVariables({ out, variables }: Scope, type: string): Value {
  return variables
    .map((variable) => out.resize(out.read(variable), type))
    .reduce((sum, value) => out.binary('add', sum, value));
}

const byValue = `byval(${recordType}) align 16`;

/** A function that reaches memory only through its pointers, its own allocas and the constant table. */
export function writeCallee(setting: Setting): { callee: Callee; text: string } {
  const { random } = setting;
  const out = new Writer(setting.module);
  const name = `callee${setting.callees.length}`;
  const [result, isConvergent] = [random.pick(integerTypes), random.chance(0.25)];
  const pointers = random.pick([
    [],
    [''],
    ['', ''],
    ['', ''],
    ['noalias', 'noalias'],
    [byValue],
    [byValue, ''],
  ]);
  const scalars = Array.from({ length: random.between(1, 2) }, () => random.pick(integerTypes));
  const values = scalars.map((type, index) => ({ type, text: `%a${index}` }));
  const areas = pointers.map((attributes, index) => ({
    pointer: { type: 'ptr', text: `%p${index}` },
    isWritable: true,
    root: attributes ? `%p${index}` : 'arguments',
  }));
  const uniform = isConvergent
    ? { type: 'i32', text: '%uniform' }
    : out.intrinsic('i32', 'nvvm.read.ptx.sreg.ctaid.x');
  const leave = (inner: Scope): void => out.do(`ret ${typed(sumOfVariables(inner, result))}`);
  const start = {
    out,
    values: [...values],
    uniforms: [uniform],
    areas,
    isConverged: isConvergent,
    leave,
    totals: undefined,
  };
  let scope = openScope(setting, start, 25);
  if (pointers.length === 0 || random.chance(0.2)) scope = withLocalArea(scope, false);
  scope = { ...withVariables(scope, 2), depth: 1 };
  statements(scope, 3);
  leave(scope);

  const parameters = [
    ...pointers.map((attributes, index) => ['ptr', attributes, `%p${index}`].filter(Boolean).join(' ')),
    ...[...values, ...(isConvergent ? [uniform] : [])].map(typed),
  ];
  const attributes = [
    random.pick(['', '', 'noinline', 'alwaysinline']),
    isConvergent && 'convergent',
    'nounwind',
  ];
  const header = `define ${random.pick(['internal ', 'internal ', ''])}${result} @${name}(${parameters.join(', ')})`;
  return {
    callee: { name, result, scalars, pointers, isConvergent, trips: scope.budget.trips },
    text: `${header} ${attributes.filter(Boolean).join(' ')} ${out.body()}`,
  };
}
