import { immediate, type Width } from '../machine';
import type { Pattern } from './pattern';

const widthIn = (words: Readonly<Record<string, string>>): Width => Number(words.n) as Width;

function fitsInWord(value: bigint, sign: string | undefined): boolean {
  return sign === 's' ? BigInt.asIntN(64, value) === BigInt.asIntN(32, value) : value < 2n ** 32n;
}

const integers: readonly Pattern[] = [
  { from: 'add.s<n>(mul.lo.s<n>(a, b), c)', to: 'mad.lo.s<n>(a, b, c)' },
  {
    from: 'add.s<n>(shl.b<n>(a, #k), c)',
    to: 'mad.lo.s<n>(a, #scale, c)',
    where: ({ constants: { k = 0n }, words }) => k < 31n && { scale: immediate(widthIn(words), 1n << k) },
  },
  {
    from: 'sub.s<n>(c, mul.lo.s<n>(a, #k))',
    to: 'mad.lo.s<n>(a, #negated, c)',
    where: ({ constants: { k = 0n }, words }) => ({ negated: immediate(widthIn(words), -k) }),
  },
  { from: 'add.s<n>(a, neg.s<n>(b))', to: 'sub.s<n>(a, b)' },
  {
    from: 'add.s<n>(add.s<n>(a, #j), #k)',
    to: 'add.s<n>(a, #sum)',
    where: ({ constants: { j = 0n, k = 0n }, words }) => ({ sum: immediate(widthIn(words), j + k) }),
  },
  { from: 'add.s64(mul.wide.<sign>32(a, b), c)', to: 'mad.wide.<sign>32(a, b, c)' },
  {
    from: 'mul.lo.s64(cvt.<sign>64.<sign>32(a), cvt.<sign>64.<sign>32(b))',
    to: 'mul.wide.<sign>32(a, b)',
  },
  {
    from: 'mul.lo.s32(cvt.<sign>32.<sign>16(a), cvt.<sign>32.<sign>16(b))',
    to: 'mul.wide.<sign>16(a, b)',
  },
  {
    from: 'mul.lo.s64(cvt.<sign>64.<sign>32(a), #k)',
    to: 'mul.wide.<sign>32(a, #factor)',
    where: ({ constants: { k = 0n }, words }) => fitsInWord(k, words.sign) && { factor: immediate(32, k) },
  },
  {
    from: 'shl.b64(cvt.<sign>64.<sign>32(a), #k)',
    to: 'mul.wide.<sign>32(a, #factor)',
    where: ({ constants: { k = 0n } }) => k < 31n && { factor: immediate(32, 1n << k) },
  },
  { from: 'cvt.u32.u64(shr.<other>64(mul.wide.<sign>32(a, b), 32))', to: 'mul.hi.<sign>32(a, b)' },
  { from: 'cvt.u32.u64(mul.wide.<sign>32(a, b))', to: 'mul.lo.s32(a, b)' },
  { from: 'cvt.u32.u64(cvt.<sign>64.<sign>32(a))', to: 'a' },
  { from: 'cvt.<sign>64.<sign>32(cvt.<sign>32.<sign>16(a))', to: 'cvt.<sign>64.<sign>16(a)' },
  { from: 'max.s32(min.s32(a, b), 0)', to: 'min.relu.s32(a, b)', requires: { sm: 90, ptx: 80 } },
];

/** Selection leaves out the rounding modifier only where the IR says `contract`. */
const floats: readonly Pattern[] = [
  { from: 'add.<anyFloat>(mul.<anyFloat>(a, b), c)', to: 'fma.rn.<anyFloat>(a, b, c)' },
  { from: 'sub.<float>(mul.<float>(a, b), c)', to: 'fma.rn.<float>(a, b, neg.<float>(c))' },
  { from: 'sub.<float>(c, mul.<float>(a, b))', to: 'fma.rn.<float>(neg.<float>(a), b, c)' },
  { from: 'div.rn.f32(0x3f800000, a)', to: 'rcp.rn.f32(a)' },
  { from: 'div.rn.ftz.f32(0x3f800000, a)', to: 'rcp.rn.ftz.f32(a)' },
  { from: 'div.rn.f64(0x3ff0000000000000, a)', to: 'rcp.rn.f64(a)' },
  { from: 'div.approx.<float>(0x3f800000, sqrt.approx.<float>(a))', to: 'rsqrt.approx.<float>(a)' },
  {
    from: 'pack.b32(cvt.rn.<half>.f32(low), cvt.rn.<half>.f32(high))',
    to: 'cvt.rn.<half>x2.f32(high, low)',
    requires: { sm: 80 },
  },
  {
    from: '<extreme>.f32(<extreme>.f32(a, b), c)',
    to: '<extreme>.f32(a, b, c)',
    requires: { sm: 100, ptx: 88 },
  },
];

export const arithmeticPatterns: readonly Pattern[] = [...integers, ...floats];
