import { constant, expression, predicates } from './expressions';
import { addressIn, readableArea, writableArea } from './memory';
import type { Scope } from './scope';
import { bitsOf, typed, type Value } from './writer';

interface Shape {
  readonly length: number;
  readonly element: string;
  readonly type: string;
  readonly bytes: number;
}

function anyShape({ random }: Scope): Shape {
  const [length, element] = random.pick([
    [4, 'i32'],
    [2, 'i32'],
    [2, 'i64'],
    [2, 'i16'],
    [4, 'i16'],
    [4, 'i8'],
  ] as const);
  return { length, element, type: `<${length} x ${element}>`, bytes: (length * bitsOf(element)) / 8 };
}

const listOf = (length: number, element: () => string): string =>
  `<${Array.from({ length }, element).join(', ')}>`;

function source(scope: Scope, { length, element, type, bytes }: Shape): Value {
  const { random, out } = scope;
  const constants = (): Value => ({ type, text: listOf(length, () => typed(constant(scope, element))) });
  const inserted = (): Value =>
    out.compute(
      type,
      `insertelement ${typed(constants())}, ${typed(expression(scope, element, 0))}, i32 ${random.below(length)}`,
    );
  const loaded = (): Value =>
    out.compute(type, `load ${type}, ${typed(addressIn(scope, readableArea(scope), bytes))}, align ${bytes}`);
  return random.weighted([
    [1, constants],
    [2, inserted],
    [scope.areas.length > 0 && 3, loaded],
    [bytes <= 8 && 1, () => out.cast('bitcast', expression(scope, `i${8 * bytes}`, 0), type)],
  ]);
}

function vector(scope: Scope, shape: Shape): Value {
  const { random, out } = scope;
  const { length, type } = shape;
  const [left, right] = [source(scope, shape), source(scope, shape)];
  const mask = (): string => `<${length} x i32> ${listOf(length, () => `i32 ${random.below(2 * length)}`)}`;
  const compared = (): Value => ({
    ...out.compare(random.oneOf(predicates), left, right),
    type: `<${length} x i1>`,
  });
  return random.weighted([
    [3, () => out.binary(random.oneOf('add sub mul and or xor'), left, right)],
    [2, () => out.compute(type, `shufflevector ${typed(left)}, ${typed(right)}, ${mask()}`)],
    [1, () => out.select(compared(), right, left)],
    [1, () => out.cast(random.oneOf('sext zext'), compared(), type)],
  ]);
}

/** An integer of some width. */
export function throughVectors(scope: Scope): Value {
  const { random, out } = scope;
  const shape = anyShape(scope);
  const value = vector(scope, shape);
  if (shape.bytes <= 8 && random.chance(0.4)) return out.cast('bitcast', value, `i${8 * shape.bytes}`);
  const index = random.chance(0.8)
    ? random.below(shape.length)
    : out.binary('and', expression(scope, 'i32', 0), shape.length - 1).text;
  return out.compute(shape.element, `extractelement ${typed(value)}, i32 ${index}`);
}

export function storeVector(scope: Scope): void {
  const shape = anyShape(scope);
  const value = vector(scope, shape);
  scope.out.do(
    `store ${typed(value)}, ${typed(addressIn(scope, writableArea(scope), shape.bytes))}, align ${shape.bytes}`,
  );
}
