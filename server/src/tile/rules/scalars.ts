// Works out integer scalars, for the rules that follow a function's paths.
import { bitsOf } from '../model/elements';
import {
  allOperands,
  bitsAttribute,
  hasFlag,
  isIntegerScalar,
  operand,
  textAttribute,
  tileTypeOf,
  type Op,
  type TileValue,
} from '../model/program';

type Rule = (left: bigint, right: bigint, op: Op) => bigint | boolean | undefined;

const shift = (amount: bigint): bigint => (amount >= 0n && amount < 64n ? amount : 64n);

function divide(left: bigint, right: bigint, op: Op): bigint | undefined {
  if (right === 0n) return undefined;
  const roundsUp =
    textAttribute(op, 'rounding_mode') === 'positive_inf' && left % right !== 0n && left < 0n === right < 0n;
  return left / right + BigInt(roundsUp);
}

function compare(left: bigint, right: bigint, op: Op): boolean {
  const predicate = textAttribute(op, 'comparison_predicate') ?? '';
  if (predicate === 'not_equal') return left !== right;
  return predicate.includes(left === right ? 'equal' : left < right ? 'less' : 'greater');
}

const rules: Readonly<Record<string, Rule>> = {
  addi: (left, right) => left + right,
  subi: (left, right) => left - right,
  muli: (left, right) => left * right,
  divi: divide,
  remi: (left, right) => (right === 0n ? undefined : left % right),
  mini: (left, right) => (left < right ? left : right),
  maxi: (left, right) => (left > right ? left : right),
  andi: (left, right) => left & right,
  ori: (left, right) => left | right,
  xori: (left, right) => left ^ right,
  shli: (left, right) => left << shift(right),
  shri: (left, right) => left >> shift(right),
  absi: (value) => (value < 0n ? -value : value),
  cmpi: compare,
  exti: (value) => value,
  trunci: (value) => value,
  index_cast: (value) => value,
};

const widthOf = (value: TileValue): number | undefined =>
  isIntegerScalar(value) ? bitsOf(tileTypeOf(value).element) : undefined;

export type Known = (value: TileValue) => bigint | undefined;

/** The signed value of an op's result, if it is an integer scalar that follows from what is known. */
export function evaluate(op: Op, known: Known): bigint | undefined {
  const bits = op.results[0] && widthOf(op.results[0]);
  if (!bits) return undefined;
  if (op.name === 'constant') return BigInt.asIntN(bits, bitsAttribute(op, 'value')?.[0] ?? 0n);
  if (op.name === 'select') {
    const condition = known(operand(op, 'cond'));
    return condition === undefined
      ? undefined
      : known(operand(op, condition ? 'val_if_true' : 'val_if_false'));
  }
  const isUnsigned = textAttribute(op, 'signedness') === 'unsigned';
  const values = allOperands(op).map((value) => {
    const number = known(value);
    return number !== undefined && isUnsigned ? BigInt.asUintN(widthOf(value) ?? 64, number) : number;
  });
  // One side of `and` or `or` may decide alone.
  if ((op.name === 'andi' || op.name === 'muli') && values.includes(0n)) return 0n;
  if (op.name === 'ori' && values.includes(-1n)) return -1n;
  const [left = 0n, right = 0n] = values;
  const result = values.includes(undefined) ? undefined : rules[op.name]?.(left, right, op);
  return result === undefined ? undefined : BigInt.asIntN(bits, BigInt(result));
}

/** What is known of a `for`: its counter at a trip, and the number of trips. */
export function tripsOf(
  loop: Op,
  known: Known,
): { count: bigint | undefined; counterAt(trip: bigint): bigint | undefined } {
  const [first, end, step] = ['lowerBound', 'upperBound', 'step'].map((role) => known(operand(loop, role)));
  const counterAt = (trip: bigint): bigint | undefined =>
    first === undefined || (step === undefined && trip > 0n) ? undefined : first + trip * (step ?? 0n);
  if (first === undefined || end === undefined || step === undefined || step <= 0n)
    return { count: undefined, counterAt };
  if (hasFlag(loop, 'unsignedCmp') && (first < 0n || end < 0n)) return { count: undefined, counterAt };
  return { count: end > first ? (end - first + step - 1n) / step : 0n, counterAt };
}
