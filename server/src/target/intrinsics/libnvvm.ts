import { pure, reading, writing, type Group } from './table';

const unary =
  'sqrt,sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,asinh,acosh,atanh,' +
  'exp,exp2,exp10,expm1,log,log2,log10,log1p,trunc,floor,ceil,round,rint';
const binary = 'add,sub,mul,div,pow,hypot,copysign,fmax,fmin,fdim,fmod,remainder';

/** What NVIDIA's compiler uses in its own libraries. No document describes them, so most have no signature. */
export const libnvvmIntrinsics: readonly Group[] = [
  {
    ...pure,
    summary: 'Arithmetic that only libNVVM knows.',
    rows: [
      [`{${unary},${binary},fma,ldexp,ilogb,isnan,isunordered}.f128`],
      ['{add,mul,fma}{,.ftz}.packed.f32x2'],
      ['{sub,sub.ftz,add.u,sub.u,mul.wide.u,mad.wide.u,rcp.approx.ftz,rsqrt.approx.ftz}*'],
      ['rcp.approx.f', 'f32 -> f32', 'rcp.approx.f32'],
      ['shf.{l,r}.{clamp,wrap}', 'i32*3 -> i32', 'shf.@1.@2.b32'],
    ],
  },
  {
    ...pure,
    requires: { sm: 75 },
    summary: 'Approximates the hyperbolic tangent.',
    rows: [['tanh.approx.f32', 'f32 -> f32', 'tanh.approx.f32']],
  },
  {
    ...writing,
    writesOperands: [1],
    summary: 'Splits a 128-bit float, and stores one of the parts.',
    rows: [['{frexp,modf}.f128']],
  },
  {
    ...writing,
    variance: 'thread',
    writesOperands: [1],
    summary: 'Updates memory atomically as its first operand says, and gives the old value.',
    rows: [['atomic.{rmw,cas}*']],
  },
  {
    ...reading,
    summary: 'Reads from a texture, and tells whether the texels were in memory.',
    rows: [['sparse.tex.{fetch,fetch.grad,gather}*']],
  },
];
