import type { FloatPredicate, IntegerPredicate } from './instructions';

type Predicate = IntegerPredicate | FloatPredicate;

function symmetric(pairs: string): ReadonlyMap<string, string> {
  const listed = pairs.split(' ').map((pair) => pair.split('/') as [string, string]);
  return new Map([...listed, ...listed.map(([left, right]) => [right, left] as const)]);
}

const integerInverses = symmetric('eq/ne ugt/ule uge/ult sgt/sle sge/slt');
const floatInverses = symmetric('false/true oeq/une ogt/ule oge/ult olt/uge ole/ugt one/ueq ord/uno');
const mirrors = symmetric('ugt/ult uge/ule sgt/slt sge/sle ogt/olt oge/ole');

export function inverseOf(predicate: IntegerPredicate): IntegerPredicate {
  return integerInverses.get(predicate) as IntegerPredicate;
}

export function floatInverseOf(predicate: FloatPredicate): FloatPredicate {
  return floatInverses.get(predicate) as FloatPredicate;
}

/** The same test with its operands exchanged. */
export function mirrorOf<P extends Predicate>(predicate: P): P {
  return (mirrors.get(predicate) ?? predicate) as P;
}

export const isSigned = (predicate: IntegerPredicate): boolean => predicate.startsWith('s');
export const isUnsigned = (predicate: IntegerPredicate): boolean => predicate.startsWith('u');
export const isEquality = (predicate: IntegerPredicate): boolean => predicate === 'eq' || predicate === 'ne';

/** Of two signed values of this width. */
export function holds(predicate: IntegerPredicate, left: bigint, right: bigint, bits: number): boolean {
  if (isEquality(predicate)) return (left === right) === (predicate === 'eq');
  if (left === right) return predicate.endsWith('e');
  const isLess = isSigned(predicate)
    ? left < right
    : BigInt.asUintN(bits, left) < BigInt.asUintN(bits, right);
  return isLess === (predicate[1] === 'l');
}

/** What one test that is true says of another on the same operands. */
export function implies(known: IntegerPredicate, asked: IntegerPredicate): boolean | undefined {
  const follows = (conclusion: IntegerPredicate): boolean =>
    conclusion === known ||
    (known === 'eq' && !isEquality(conclusion) && conclusion.endsWith('e')) ||
    (known.endsWith('t') && (conclusion === 'ne' || conclusion === `${known.slice(0, 2)}e`));
  return follows(asked) ? true : follows(inverseOf(asked)) ? false : undefined;
}
