import type { Matched, Pattern } from './pattern';

// prettier-ignore
const integerOpposites: Readonly<Record<string, string>> = { eq: 'ne', ne: 'eq', lt: 'ge', ge: 'lt', gt: 'le', le: 'gt' };

/** Among floats, the opposite of an ordered test is an unordered one. */
function oppositeTest({ words: { test = '', type = '' } }: Matched): false | { opposite: string } {
  if (test === 'num' || test === 'nan') return { opposite: test === 'num' ? 'nan' : 'num' };
  const opposite = integerOpposites[test.slice(0, 2)];
  const turnsUnordered = type.includes('f') && test.length === 2;
  return opposite !== undefined && { opposite: turnsUnordered ? `${opposite}u` : opposite };
}

function extremeFor(ifLess: string, ifGreater: string): Pattern['where'] {
  return ({ words: { test = '' } }) =>
    /^[lg][te]$/.test(test) && { extreme: test.startsWith('l') ? ifLess : ifGreater };
}

export const choicePatterns: readonly Pattern[] = [
  {
    from: 'selp.b<n>(a, b, setp.<test>.<sign><n>(a, b))',
    to: '<extreme>.<sign><n>(a, b)',
    where: extremeFor('min', 'max'),
  },
  {
    from: 'selp.b<n>(b, a, setp.<test>.<sign><n>(a, b))',
    to: '<extreme>.<sign><n>(a, b)',
    where: extremeFor('max', 'min'),
  },
  { from: 'selp.b<n>(neg.s<n>(a), a, setp.lt.s<n>(a, 0))', to: 'abs.s<n>(a)' },
  { from: 'selp.b<n>(a, neg.s<n>(a), setp.gt.s<n>(a, 0))', to: 'abs.s<n>(a)' },
  { from: 'selp.<type>(a, b, not.pred(p))', to: 'selp.<type>(b, a, p)' },
  { from: 'not.pred(not.pred(p))', to: 'p' },
  { from: 'not.pred(setp.<test>.<type>(a, b))', to: 'setp.<opposite>.<type>(a, b)', where: oppositeTest },
  { from: 'setp.ne.b<n>(selp.b<n>(#k, 0, p), 0)', to: 'p', where: ({ constants: { k } }) => k !== 0n },
  {
    from: 'setp.eq.b<n>(selp.b<n>(#k, 0, p), 0)',
    to: 'not.pred(p)',
    where: ({ constants: { k } }) => k !== 0n,
  },
  { from: '<logic>.pred(setp.<test>.<type>(a, b), p)', to: 'setp.<test>.<logic>.<type>(a, b, p)' },
];
