// Accesses that stay inside a thread's own areas.
import { condition, expression, repeatably } from './expressions';
import { areaBytes, integerTypes, recordType, type Area, type Scope } from './scope';
import { bitsOf, literal, typed, type Value } from './writer';

export function generic({ out }: Pick<Scope, 'out'>, pointer: Value): Value {
  return pointer.type === 'ptr' ? pointer : out.cast('addrspacecast', pointer, 'ptr');
}

/** A generic pointer to one of these areas, which may be chosen at run time. */
function eitherOf(scope: Scope, areas: readonly Area[]): Area {
  const { random, out } = scope;
  const [first, second] = [random.pick(areas), random.pick(areas)];
  const test = out.compare('eq', out.binary('and', expression(scope, 'i32', 0), 1), 0);
  return {
    pointer: out.select(test, generic(scope, first.pointer), generic(scope, second.pointer)),
    isWritable: first.isWritable && second.isWritable,
    takesAtomics: first.takesAtomics && second.takesAtomics,
  };
}

function areaAmong(scope: Scope, areas: readonly Area[]): Area {
  const { random, out, pointerVariables } = scope;
  const open = areas.filter(({ isPlain }) => !isPlain);
  return random.weighted<Area>([
    [10, () => random.pick(areas)],
    [open.length > 1 && 1, () => eitherOf(scope, open)],
    [
      pointerVariables.length > 0 && 2,
      () => ({ pointer: out.read(random.pick(pointerVariables)), isWritable: true }),
    ],
  ]);
}

export const readableArea = (scope: Scope): Area => areaAmong(scope, scope.areas);
export const writableArea = (scope: Scope): Area =>
  areaAmong(
    scope,
    scope.areas.filter(({ isWritable }) => isWritable),
  );

/** A generic pointer that may be kept or passed on. */
export function escapingPointer(scope: Scope): Value {
  return generic(
    scope,
    areaAmong(
      scope,
      scope.areas.filter(({ isWritable, isPlain }) => isWritable && !isPlain),
    ).pointer,
  );
}

function offsetBy({ random, out }: Scope, pointer: Value, source: string, ...indices: string[]): Value {
  const flags = random.pick(['inbounds ', 'inbounds ', 'inbounds nuw ', '']);
  return out.compute(
    pointer.type,
    `getelementptr ${flags}${[source, typed(pointer), ...indices].join(', ')}`,
  );
}

function atByte(scope: Scope, pointer: Value, offset: number): Value {
  return offset === 0 ? pointer : offsetBy(scope, pointer, 'i8', `i64 ${offset}`);
}

/** A number below `count`, which is a power of two, as a typed operand. */
function variableIndex(scope: Scope, count: number): string {
  const { random, out } = scope;
  const counters = scope.counters.filter(({ most }) => most < count);
  const fromCounter = (): Value => {
    const { value, most } = random.pick(counters);
    return random.chance(0.5) ? value : out.binary('add nsw', value, random.below(count - most));
  };
  const index = random.weighted([
    [counters.length > 0 && 6, fromCounter],
    [3, () => out.binary('and', expression(scope, 'i32', 0), count - 1)],
    [1, () => out.binary('urem', expression(scope, 'i32', 0), random.between(1, count))],
    [1, () => out.binary('add nsw', out.binary('or', expression(scope, 'i32', 0), -count), count)],
  ]);
  return typed(random.chance(0.7) ? out.resize(index, 'i64', random.oneOf('sext zext')) : index);
}

/** The indices of the record's fields, by their size. */
const fields: Readonly<Record<number, readonly string[]>> = {
  1: ['i32 2', 'i32 3'],
  2: ['i32 1'],
  4: ['i32 0', 'i32 5, i64 0', 'i32 5, i64 3'],
  8: ['i32 4'],
  16: ['i32 5'],
};

/** A place for `bytes` bytes, aligned to as many. */
export function addressIn(scope: Scope, { pointer, isPlain }: Area, bytes: number): Value {
  const { random, out } = scope;
  const count = areaBytes / bytes;
  const element = bytes > 8 ? '<4 x i32>' : `i${8 * bytes}`;
  // Low places are likelier, so that accesses meet.
  const index = Math.min(random.below(count), random.below(count));
  const fromEnd = (): Value =>
    out.compute(
      pointer.type,
      `getelementptr inbounds ${element}, ${typed(atByte(scope, pointer, areaBytes))}, i32 ${index - count}`,
    );
  return random.weighted([
    [4, () => atByte(scope, pointer, index * bytes)],
    [2, () => offsetBy(scope, pointer, `[${count} x ${element}]`, 'i64 0', `i64 ${index}`)],
    [2, () => offsetBy(scope, pointer, recordType, 'i32 0', random.pick(fields[bytes] ?? []))],
    [1, fromEnd],
    [!isPlain && 4, () => offsetBy(scope, pointer, element, variableIndex(scope, count))],
    [
      !isPlain && bytes === 4 && 1,
      () => offsetBy(scope, pointer, recordType, 'i64 0', 'i32 5', variableIndex(scope, 4)),
    ],
  ]);
}

const volatility = ({ random }: Scope, { isWritable, isPlain }: Area): string =>
  isWritable && !isPlain && random.chance(0.06) ? 'volatile ' : '';

export function load(scope: Scope, type: string): Value {
  const [area, bytes] = [readableArea(scope), bitsOf(type) / 8];
  return repeatably(
    scope,
    type,
    `load ${volatility(scope, area)}${type}, ${typed(addressIn(scope, area, bytes))}, align ${bytes}`,
  );
}

/** A store, perhaps of what was there and something more, or to a place that was just written. */
export function store(scope: Scope): void {
  const { random, out } = scope;
  const [type, area] = [random.pick(integerTypes), writableArea(scope)];
  const place = `${typed(addressIn(scope, area, bitsOf(type) / 8))}, align ${bitsOf(type) / 8}`;
  for (let left = random.chance(0.2) ? 2 : 1; left > 0; left--) {
    let value = expression(scope, type);
    if (random.chance(0.5))
      value = out.binary(random.oneOf('add xor sub'), out.compute(type, `load ${type}, ${place}`), value);
    out.do(`store ${volatility(scope, area)}${typed(value)}, ${place}`);
    scope.repeatable.push({ type, text: `load ${type}, ${place}` });
  }
}

/** Copies neighbours one by one, which a vectorizer must not reorder if the areas overlap. */
export function moveNeighbours(scope: Scope): void {
  const { random, out } = scope;
  const [type, length] = [random.pick(integerTypes), random.between(2, 4)];
  const bytes = bitsOf(type) / 8;
  const runIn = ({ pointer }: Area): ((index: number) => string) => {
    const start = random.chance(0.6) ? 0 : random.between(0, areaBytes / bytes - length);
    return (index) => {
      const offset = (start + index) * bytes;
      return `${typed(atByte(scope, pointer, offset))}, align ${(offset | 16) & -(offset | 16)}`;
    };
  };
  const [from, to, change] = [
    runIn(readableArea(scope)),
    runIn(writableArea(scope)),
    expression(scope, type, 0),
  ];
  const inOrder = [...Array(length).keys()];
  const indices = random.chance(0.7) ? inOrder : random.shuffled(inOrder);
  const read = (index: number): Value => out.compute(type, `load ${type}, ${from(index)}`);
  const loaded = random.chance(0.6) ? indices.map(read) : [];
  indices.forEach((index, turn) => {
    out.do(`store ${typed(out.binary('add', loaded[turn] ?? read(index), change))}, ${to(index)}`);
    if (random.chance(0.1)) store(scope);
  });
}

const spaceOf = ({ type }: Value): string => `p${/\d/.exec(type)?.[0] ?? 0}`;

export function copyBytes(
  { out }: Pick<Scope, 'out'>,
  name: string,
  target: Value,
  source: Value,
  length: Value,
  align: number,
): void {
  const isFill = name === 'memset';
  const callee = `@llvm.${name}.${spaceOf(target)}${isFill ? '' : `.${spaceOf(source)}`}.i64`;
  out.module.declarations.add(`declare void ${callee}(${target.type}, ${source.type}, i64, i1)`);
  const aligned = ({ type, text }: Value): string => `${type} align ${align} ${text}`;
  out.do(
    `call void ${callee}(${aligned(target)}, ${isFill ? typed(source) : aligned(source)}, ${typed(length)}, i1 false)`,
  );
}

export function copyRange(scope: Scope): void {
  const { random, out } = scope;
  const align = random.pick([1, 4, 4, 8, 16]);
  const bytes = align * random.between(1, Math.min(4, areaBytes / align));
  const within = ({ pointer }: Area): Value =>
    atByte(scope, pointer, align * random.between(0, (areaBytes - bytes) / align));
  const [target, source] = [writableArea(scope), readableArea(scope)];
  const isSized = target.isPlain || source.isPlain || random.chance(0.85);
  const length = isSized ? literal('i64', bytes) : out.binary('urem', expression(scope, 'i64', 0), bytes + 1);
  if (random.chance(0.35)) {
    const byte = random.chance(0.6) ? literal('i8', random.pick([0, 0, -1, 90])) : expression(scope, 'i8', 0);
    return copyBytes(scope, 'memset', within(target), byte, length, align);
  }
  const areApart = target.root && source.root && target.root !== source.root;
  // llc 22 drops a `memmove` of unknown length between two address spaces, so such a one stays in its area.
  const from = areApart || isSized ? source : target;
  copyBytes(scope, areApart ? 'memcpy' : 'memmove', within(target), within(from), length, align);
}

/** Loads the whole record as one value, changes a field, and stores it. */
export function moveRecord(scope: Scope): void {
  const { out } = scope;
  const whole = out.compute(
    recordType,
    `load ${recordType}, ${typed(readableArea(scope).pointer)}, align 16`,
  );
  const field = out.binary(
    'add',
    out.compute('i32', `extractvalue ${typed(whole)}, 5, 1`),
    expression(scope, 'i32', 0),
  );
  const changed = out.compute(recordType, `insertvalue ${typed(whole)}, ${typed(field)}, 0`);
  out.do(`store ${typed(changed)}, ${typed(writableArea(scope).pointer)}, align 16`);
}

/** Writes a short-lived alloca as one type, and reads it as another. */
export function pun(scope: Scope): Value {
  const { random, out } = scope;
  const slot = {
    type: 'ptr',
    text: out.allocate(random.pick(['i64', 'double', '{ i32, float }', '[4 x i16]']), 8),
  };
  const part = (type: string): string =>
    typed(atByte(scope, slot, (bitsOf(type) / 8) * random.below(64 / bitsOf(type))));
  const [written, read, hasLifetime] = [
    random.pick(integerTypes),
    random.pick(integerTypes),
    random.chance(0.5),
  ];
  if (hasLifetime) out.intrinsic('void', 'lifetime.start.p0', slot);
  out.do(`store ${typed(expression(scope, 'i64', 1))}, ${typed(slot)}`);
  if (random.chance(0.6)) out.do(`store ${typed(expression(scope, written, 0))}, ${part(written)}`);
  const result = random.chance(0.2)
    ? out.cast('bitcast', out.compute('float', `load float, ${part('i32')}`), 'i32')
    : out.compute(read, `load ${read}, ${part(read)}`);
  if (hasLifetime) out.intrinsic('void', 'lifetime.end.p0', slot);
  return result;
}

/** An atomic on the thread's own memory, whose result therefore is certain. */
export function updateOwn(scope: Scope): Value {
  const { random, out } = scope;
  const place = typed(
    addressIn(scope, random.pick(scope.areas.filter(({ takesAtomics }) => takesAtomics)), 4),
  );
  const value = typed(expression(scope, 'i32', 1));
  if (random.chance(0.8))
    return out.compute(
      'i32',
      `atomicrmw ${random.oneOf('add sub xchg and or xor max umin')} ${place}, ${value} monotonic, align 4`,
    );
  const expected = out.select(
    condition(scope, 0),
    out.compute('i32', `load i32, ${place}, align 4`),
    literal('i32', 0),
  );
  const pair = out.compute(
    '{ i32, i1 }',
    `cmpxchg ${place}, ${typed(expected)}, ${value} monotonic monotonic, align 4`,
  );
  return out.compute('i32', `extractvalue ${typed(pair)}, 0`);
}

/** Each word of the totals has one operation, so the order of threads does not matter. */
export const totalOperations = ['add', 'xor', 'or', 'umax', 'min'];

export function updateTotal(scope: Scope, totals: Value): void {
  const index = scope.random.below(totalOperations.length);
  const operands = `${typed(atByte(scope, totals, 4 * index))}, ${typed(expression(scope, 'i32', 1))}`;
  scope.out.compute('i32', `atomicrmw ${totalOperations[index]} ${operands} monotonic, align 4`);
}
