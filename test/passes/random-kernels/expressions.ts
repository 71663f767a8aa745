// Integer expressions that are never poison, whatever their operands hold.
import { floatComparison, throughFloats } from './floats';
import { load } from './memory';
import { integerTypes, type Scope } from './scope';
import { throughVectors } from './vectors';
import { bitsOf, literal, typed, type Value } from './writer';

export const predicates = 'eq ne ult ule ugt uge slt sle sgt sge';

export function constant({ random }: Scope, type: string): Value {
  const bits = bitsOf(type);
  const power = (): bigint => 1n << BigInt(random.below(bits));
  const value = random.weighted([
    [6, () => BigInt(random.between(-2, 9))],
    [2, power],
    [2, () => power() - 1n],
    [1, () => -power()],
    [1, () => (1n << BigInt(bits - 1)) - BigInt(random.below(2))],
    [2, () => (BigInt(random.word()) << 32n) | BigInt(random.word())],
  ]);
  return literal(type, BigInt.asIntN(bits, value));
}

function resized({ random, out }: Scope, value: Value, type: string): Value {
  return out.resize(value, type, random.oneOf('zext sext'));
}

/** Prefers a value that needs no cast. */
function fitting<T extends { type: string }>({ random }: Scope, choices: readonly T[], type: string): T {
  const exact = choices.filter((choice) => choice.type === type);
  return random.pick(exact.length > 0 && random.chance(0.8) ? exact : choices);
}

function leaf(scope: Scope, type: string): Value {
  const { random, out, variables, values, counters, repeatable } = scope;
  const value = random.weighted([
    [variables.length > 0 && 6, () => out.read(fitting(scope, variables, type))],
    [4, () => fitting(scope, values, type)],
    [counters.length > 0 && 2, () => random.pick(counters).value],
    [
      repeatable.length > 0 && 2,
      () => {
        const earlier = fitting(scope, repeatable, type);
        return out.compute(earlier.type, earlier.text);
      },
    ],
  ]);
  return resized(scope, value, type);
}

/** An operand on the right, which is often a constant. */
function operand(scope: Scope, type: string, depth: number): Value {
  return scope.random.chance(0.45) ? constant(scope, type) : expression(scope, type, depth);
}

export function repeatably(scope: Scope, type: string, instruction: string): Value {
  scope.repeatable.push({ type, text: instruction });
  return scope.out.compute(type, instruction);
}

function arithmetic(scope: Scope, type: string, depth: number): Value {
  const { random } = scope;
  const opcode = random.oneOf('add add add sub sub mul mul and or xor xor');
  const first = expression(scope, type, depth);
  const second = random.chance(0.04) ? first : operand(scope, type, depth);
  const [left, right] = random.chance(0.2) ? [second, first] : [first, second];
  return repeatably(scope, type, `${opcode} ${typed(left)}, ${right.text}`);
}

function shift(scope: Scope, type: string, depth: number): Value {
  const { random, out } = scope;
  const bits = bitsOf(type);
  const amount = random.chance(0.7)
    ? literal(type, random.below(bits))
    : out.binary('and', leaf(scope, type), bits - 1);
  return repeatably(
    scope,
    type,
    `${random.oneOf('shl lshr ashr')} ${typed(expression(scope, type, depth))}, ${amount.text}`,
  );
}

function division(scope: Scope, type: string, depth: number): Value {
  const { random, out } = scope;
  const divisor = random.chance(0.7)
    ? literal(type, random.pick([1, 2, 3, 4, 7, 8, 10, 32, 100, -2, -3, -8, -128]))
    : out.binary('add nuw nsw', out.binary('and', leaf(scope, type), 63), 1);
  return repeatably(
    scope,
    type,
    `${random.oneOf('udiv sdiv urem srem')} ${typed(expression(scope, type, depth))}, ${divisor.text}`,
  );
}

/** Operations whose operands are made small enough for their flags to be true. */
function flagged(scope: Scope, type: string, depth: number): Value {
  const { random, out } = scope;
  const half = bitsOf(type) / 2;
  const mask = (1n << BigInt(half - 1)) - 1n;
  const unsigned = (): Value => out.binary('and', expression(scope, type, depth), mask);
  const signed = (): Value => out.binary('ashr', expression(scope, type, depth), half + 1);
  const small = random.between(1, 3);
  return random.weighted([
    [
      3,
      () =>
        out.binary(`${random.oneOf('add sub mul')} nsw`, signed(), random.chance(0.5) ? signed() : -small),
    ],
    [
      3,
      () =>
        out.binary(
          `${random.oneOf('add mul')} ${random.pick(['nuw', 'nuw nsw'])}`,
          unsigned(),
          random.chance(0.5) ? unsigned() : small,
        ),
    ],
    [1, () => out.binary('sub nuw', literal(type, mask), unsigned())],
    [1, () => out.binary('ashr exact', out.binary('shl nsw', signed(), small), random.between(1, small))],
    [1, () => out.binary('lshr exact', out.binary('shl nuw', unsigned(), small), random.between(1, small))],
    [1, () => out.binary('sdiv exact', out.binary('mul nsw', signed(), 6), random.pick([2, 3, -6]))],
    [1, () => out.binary('udiv exact', out.binary('mul nuw', unsigned(), 6), random.pick([2, 3, 6]))],
    [1, () => out.binary('or disjoint', out.binary('shl', leaf(scope, type), half), unsigned())],
    [half > 4 && 1, () => out.cast('zext nneg', out.cast('trunc nuw nsw', unsigned(), `i${half}`), type)],
    [half > 4 && 1, () => out.cast('sext', out.cast('trunc nsw', signed(), `i${half}`), type)],
  ]);
}

function intrinsic(scope: Scope, type: string, depth: number): Value {
  const { random, out } = scope;
  const call = (names: string, ...rest: Value[]): Value =>
    out.intrinsic(type, `${random.oneOf(names)}.${type}`, expression(scope, type, depth), ...rest);
  return random.weighted([
    [4, () => call('smin smax umin umax', operand(scope, type, depth))],
    [1, () => call('uadd.sat usub.sat sadd.sat ssub.sat', operand(scope, type, depth))],
    [2, () => call('abs ctlz cttz', literal('i1', false))],
    [1, () => call(type === 'i8' ? 'ctpop bitreverse' : 'ctpop bitreverse bswap')],
    [1, () => call('fshl fshr', leaf(scope, type), operand(scope, type, 0))],
    [
      1,
      () => {
        const name = `${random.oneOf('uadd sadd usub ssub')}.with.overflow.${type}`;
        const both = out.intrinsic(`{ ${type}, i1 }`, name, leaf(scope, type), operand(scope, type, 0));
        const result = out.compute(type, `extractvalue ${typed(both)}, 0`);
        return out.select(out.compute('i1', `extractvalue ${typed(both)}, 1`), constant(scope, type), result);
      },
    ],
  ]);
}

/** A select between the very values that it compares, as in a minimum or a clamp. */
function comparingSelect(scope: Scope, type: string, depth: number): Value {
  const { random, out } = scope;
  const [left, right] = [expression(scope, type, depth), operand(scope, type, 0)];
  const test = out.compare(random.oneOf(predicates), left, right);
  return random.chance(0.5) ? out.select(test, left, right) : out.select(test, right, left);
}

export function expression(scope: Scope, type: string, depth = 2): Value {
  if (depth <= 0) return leaf(scope, type);
  const { random, out } = scope;
  const below = random.below(depth);
  const value = random.weighted([
    [12, () => arithmetic(scope, type, depth - 1)],
    [3, () => shift(scope, type, depth - 1)],
    [2, () => division(scope, type, below)],
    [3, () => flagged(scope, type, below)],
    [3, () => intrinsic(scope, type, below)],
    [3, () => resized(scope, expression(scope, random.pick(integerTypes), depth - 1), type)],
    [2, () => out.select(condition(scope, below), expression(scope, type, below), operand(scope, type, 0))],
    [1, () => comparingSelect(scope, type, below)],
    [1, () => resized(scope, condition(scope, below), type)],
    [1, () => out.compute(type, `freeze ${typed(expression(scope, type, below))}`)],
    [scope.areas.length > 0 && 6, () => load(scope, type)],
    [1, () => resized(scope, throughFloats(scope), type)],
    [1, () => resized(scope, throughVectors(scope), type)],
  ]);
  scope.values.push(value);
  return value;
}

export function condition(scope: Scope, depth = 1): Value {
  const { random, out } = scope;
  const type = random.pick(integerTypes);
  const lowBits = (): Value => out.binary('and', expression(scope, type, depth), random.pick([1, 2, 3, 7]));
  const both = (): [Value, Value] => [condition(scope, 0), condition(scope, 0)];
  return random.weighted([
    [5, () => out.compare(random.oneOf(predicates), expression(scope, type, depth), operand(scope, type, 0))],
    [4, () => out.compare(random.oneOf(predicates), lowBits(), random.below(3))],
    [1, () => floatComparison(scope)],
    [depth > 0 && 2, () => out.binary(random.oneOf('and or xor'), ...both())],
    [depth > 0 && 1, () => out.select(...both(), literal('i1', false))],
    [depth > 0 && 1, () => out.binary('xor', condition(scope, 0), literal('i1', true))],
  ]);
}

/** An `i32` that all threads of a block share. */
export function uniformValue(scope: Scope): Value {
  const { random, out, uniforms } = scope;
  const first = random.pick(uniforms);
  if (random.chance(0.5)) return first;
  return out.binary(
    random.oneOf('add sub xor mul'),
    first,
    random.chance(0.5) ? random.pick(uniforms) : random.between(1, 9),
  );
}

export function uniformCondition(scope: Scope): Value {
  const { random, out } = scope;
  return out.compare(
    random.oneOf(predicates),
    out.binary('and', uniformValue(scope), 3),
    random.between(1, 2),
  );
}
