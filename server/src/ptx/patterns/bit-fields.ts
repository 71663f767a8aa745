import type { Immediate } from '../machine';
import { word } from '../select/bits';
import type { Pattern } from './pattern';

/** How many low bits a mask keeps, if it keeps no others. */
function lengthOfMask(mask: bigint): bigint | undefined {
  return mask > 0n && (mask & (mask + 1n)) === 0n ? BigInt(mask.toString(2).length) : undefined;
}

/** For each byte of a result, the byte of the source that it holds, or `undefined` for zero. */
type Bytes = readonly (number | undefined)[];
const places = [0, 1, 2, 3];

function shifted(bits: bigint, direction: 1 | -1): Bytes | undefined {
  if (bits % 8n !== 0n) return undefined;
  return places.map((place) => places[place + (direction * Number(bits)) / 8]);
}

function masked(mask: bigint): Bytes | undefined {
  const bytes = places.map((place) => Number((mask >> BigInt(8 * place)) & 255n));
  if (bytes.some((byte) => byte !== 0 && byte !== 255)) return undefined;
  return places.map((place) => (bytes[place] ? place : undefined));
}

/** The selector of `prmt`, if each byte comes from just one side. */
function permutation(first: Bytes | undefined, second: Bytes | undefined): false | { selector: Immediate } {
  if (!first || !second) return false;
  if (places.some((place) => (first[place] === undefined) === (second[place] === undefined))) return false;
  const digits = places.map((place) => first[place] ?? 4 + (second[place] ?? 0));
  return { selector: word(parseInt(digits.reverse().join(''), 16)) };
}

export const bitFieldPatterns: readonly Pattern[] = [
  {
    from: 'and.b32(shr.<sign>32(a, #start), #mask)',
    to: 'bfe.u32(a, #start, #length)',
    where({ constants: { start = 0n, mask = 0n } }) {
      const length = lengthOfMask(mask);
      return length !== undefined && start + length <= 32n && { length: word(length) };
    },
  },
  {
    from: 'shr.u32(and.b32(a, #mask), #start)',
    to: 'bfe.u32(a, #start, #length)',
    where({ constants: { start = 0n, mask = 0n } }) {
      const length = lengthOfMask(mask >> start);
      return length !== undefined && { length: word(length) };
    },
  },
  {
    from: 'shr.<sign>32(shl.b32(a, #up), #down)',
    to: 'bfe.<sign>32(a, #start, #length)',
    where: ({ constants: { up = 0n, down = 0n } }) =>
      up <= down && down < 32n && { start: word(down - up), length: word(32n - down) },
  },
  {
    from: 'or.b32(shl.b32(high, #up), shr.u32(low, #down))',
    to: 'shf.l.wrap.b32(low, high, #up)',
    where: ({ constants: { up = 0n, down = 0n } }) => up + down === 32n && up > 0n && down > 0n,
  },
  {
    from: 'or.b32(and.b32(a, #mask), shl.b32(b, #up))',
    to: 'prmt.b32(a, b, #selector)',
    where: ({ constants: { mask = 0n, up = 0n } }) => permutation(masked(mask), shifted(up, -1)),
  },
  {
    from: 'or.b32(and.b32(a, #mask), shr.u32(b, #down))',
    to: 'prmt.b32(a, b, #selector)',
    where: ({ constants: { mask = 0n, down = 0n } }) => permutation(masked(mask), shifted(down, 1)),
  },
  {
    from: 'or.b32(and.b32(a, #first), and.b32(b, #second))',
    to: 'prmt.b32(a, b, #selector)',
    where: ({ constants: { first = 0n, second = 0n } }) => permutation(masked(first), masked(second)),
  },
];
