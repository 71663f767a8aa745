import { from } from '../requirements';
import { pure, writing, type Group } from './table';

const rounding = '{rn,rz,rm,rp}';
const flush = '{,.ftz}';
const integers = '{s=s16=i16,us=u16=i16,i=s32=i32,ui=u32=i32,ll=s64=i64,ull=u64=i64}';
const halves = '{f16,f16x2=f16x2=v2f16}';
const bfloats = '{bf16,bf16x2=bf16x2=v2bf16}';
const singleOrHalves = '{f=f32,f16,f16x2=f16x2=v2f16}';
const toIntegral = '{floor=rmi,ceil=rpi,trunc=rzi,round=rni}';
const nan = '{,.nan=.NaN}';

export const arithmetic: readonly Group[] = [
  {
    ...pure,
    summary: 'Floating-point arithmetic with a stated rounding; `ftz` flushes subnormal numbers to zero.',
    rows: [
      [`add.${rounding}${flush}{,.sat}.f`, 'f32 f32 -> f32', 'add.@1@2@3.f32'],
      [`{mul,div}.${rounding}${flush}.f`, 'f32 f32 -> f32', '@1.@2@3.f32'],
      [`{add,mul,div}.${rounding}.d`, 'f64 f64 -> f64', '@1.@2.f64'],
      [`fma.${rounding}${flush}{,.sat}.f`, 'f32*3 -> f32', 'fma.@1@2@3.f32'],
      [`fma.${rounding}.d`, 'f64*3 -> f64', 'fma.@1.f64'],
      [`fma.rn${flush}{,.sat}.${halves}`, '#3*3 -> #3', 'fma.rn@1@2.@3', from(53)],
      [`fma.rn${flush}.relu.${halves}`, '#2*3 -> #2', 'fma.rn@1.relu.@2', from(80)],
      [`fma.rn{,.relu}.${bfloats}`, '#2*3 -> #2', 'fma.rn@1.@2', from(80)],
      // LLVM has these names, but PTX has no such instructions.
      [`fma.rn.{ftz,ftz.relu,ftz.sat,sat}.${bfloats}`, '#2*3 -> #2'],
      [`{rcp,sqrt}.${rounding}${flush}.f`, 'f32 -> f32', '@1.@2@3.f32'],
      [`{rcp,sqrt}.${rounding}.d`, 'f64 -> f64', '@1.@2.f64'],
      ['sqrt.f', 'f32 -> f32', 'sqrt.rn.f32'],
    ],
  },
  {
    ...pure,
    summary: 'A fast approximation.',
    rows: [
      [`{sqrt,rsqrt,sin,cos,ex2,lg2}.approx${flush}.f`, 'f32 -> f32', '@1.approx@2.f32'],
      ['rcp.approx.ftz.{f=f32,d=f64}', '#1 -> #1', 'rcp.approx.ftz.@1'],
      [`rsqrt.approx${flush}.d`, 'f64 -> f64', 'rsqrt.approx@1.f64'],
      [`ex2.approx${flush}.f32`, 'f32 -> f32', 'ex2.approx@1.f32'],
      ['ex2.approx.{f16,f16x2=f16x2=v2f16,v2f16=f16x2=v2f16}', '#1 -> #1', 'ex2.approx.@1', from(75)],
      ['ex2.approx.ftz.{bf16,v2bf16=bf16x2=v2bf16}', '#1 -> #1', 'ex2.approx.ftz.@1', from(90)],
      [`ex2.approx${flush}*`, 'float -> =0'],
      ['{ex2,lg2}.approx.d', 'f64 -> f64'],
      [`div.approx${flush}.f`, 'f32 f32 -> f32', 'div.approx@1.f32'],
      [`div.full${flush}`, 'f32 f32 -> f32', 'div.full@1.f32'],
    ],
  },
  {
    ...pure,
    summary: 'The lesser or greater of two floats.',
    rows: [
      [`f{min,max}${flush}.f`, 'f32 f32 -> f32', '@1@2.f32'],
      ['f{min,max}.d', 'f64 f64 -> f64', '@1.f64'],
      [`f{min,max}${flush}.nan.f`, 'f32 f32 -> f32', '@1@2.NaN.f32', from(80)],
      [`f{min,max}${flush}${nan}.${halves}`, '#4 #4 -> #4', '@1@2@3.@4', from(80)],
      [`f{min,max}${nan}.${bfloats}`, '#3 #3 -> #3', '@1@2.@3', from(80)],
      [
        `f{min,max}${flush}${nan}.xorsign.abs.${singleOrHalves}`,
        '#4 #4 -> #4',
        '@1@2@3.xorsign.abs.@4',
        from(86, 72),
      ],
      [`f{min,max}${nan}.xorsign.abs.${bfloats}`, '#3 #3 -> #3', '@1@2.xorsign.abs.@3', from(86, 72)],
      [`f{min,max}.ftz${nan}{,.xorsign.abs}.${bfloats}`, '#4 #4 -> #4'],
    ],
  },
  {
    ...pure,
    summary: 'Changes the sign of a float.',
    rows: [
      [`fabs${flush}.{f=f32,f32}`, 'f32 -> f32', 'abs@1.f32'],
      [`fabs${flush}*`, 'float -> =0'],
      ['fabs.{d,f64}', 'f64 -> f64', 'abs.f64'],
      [`fabs${flush}.{f16,v2f16=f16x2=v2f16}`, '#2 -> #2', 'abs@1.@2', from(53)],
      ['fabs.{bf16,v2bf16=bf16x2=v2bf16}', '#1 -> #1', 'abs.@1', from(80)],
      [`{abs,neg}.${bfloats}`, '#2 -> #2', '@1.@2', from(80)],
    ],
  },
  {
    ...pure,
    summary: 'Rounds a float to a whole number, or clamps it to the range from 0 to 1.',
    rows: [
      [`${toIntegral}${flush}.f`, 'f32 -> f32', 'cvt.@1@2.f32.f32'],
      [`${toIntegral}.d`, 'f64 -> f64', 'cvt.@1.f64.f64'],
      [`saturate${flush}.f`, 'f32 -> f32', 'cvt@1.sat.f32.f32'],
      ['saturate.d', 'f64 -> f64', 'cvt.sat.f64.f64'],
    ],
  },
  {
    ...pure,
    summary: 'Integer arithmetic.',
    rows: [
      [`mulhi.${integers}`, '#1 #1 -> #1', 'mul.hi.@1'],
      ['mul24.{i=s32,ui=u32}', 'i32 i32 -> i32', 'mul24.lo.@1'],
      [`sad.${integers}`, '#1*3 -> #1', 'sad.@1'],
      [`{min,max}.${integers}`, '#2 #2 -> #2', '@1.@2'],
      ['abs.{i=32,ll=64}', 'i@1 -> i@1', 'abs.s@1'],
      ['idp4a.{s=s32,u=u32}.{s=s32,u=u32}', 'i32*3 -> i32', 'dp4a.@1.@2', from(61)],
      [
        'idp2a.{s=s32,u=u32}.{s=s32,u=u32}',
        'i32 i32 i1! i32 -> i32',
        'dp2a.<2:lo/hi>.@1.@2 $d, $0, $1, $3',
        from(61),
      ],
    ],
  },
  {
    ...pure,
    summary: 'Counts, finds or rearranges bits.',
    rows: [
      ['{popc,clz}.{i=32,ll=64}', 'i@2 -> i32', '@1.b@2'],
      ['brev{32,64}', 'i@1 -> i@1', 'brev.b@1'],
      ['prmt{,.f4e,.b4e}', 'i32*3 -> i32', 'prmt.b32@1'],
      ['prmt.{rc8,ecl,ecr,rc16}', 'i32 i32 -> i32', 'prmt.b32.@1 $d, $0, 0, $1'],
      ['fsh{l,r}.clamp*', 'int =0 =0 -> =0'],
      ['fsh{l,r}.clamp.i32', 'i32*3 -> i32', 'shf.@1.clamp.b32 $d, $1, $0, $2'],
      ['flo.{s,u}*', 'int i1! -> i32'],
      ['flo.{s,u}.i{32,64}', 'i@2 i1! -> i32', 'bfind<1:/.shiftamt>.@1@2 $d, $0'],
      ['fns', 'i32*3 -> i32', 'fns.b32'],
      ['bmsk.{clamp,wrap}', 'i32 i32 -> i32', 'bmsk.@1.b32', from(70, 76)],
      ['{sext=s32,zext=u32}.{clamp,wrap}', 'i32 i32 -> i32', 'szext.@2.@1', from(70, 76)],
      ['rotate.b32', 'i32 i32 -> i32', 'shf.l.wrap.b32 $d, $0, $0, $1'],
      ['swap.lo.hi.b64', 'i64 -> i64', 'mov.b64 {$r, $r2}, $0; mov.b64 $d, {$r2, $r}'],
      ['rotate{,.right}.b64', 'i64 i32 -> i64'],
    ],
  },
  {
    ...pure,
    variance: 'block',
    summary: 'Asks the compiler for a setting, such as `__CUDA_ARCH`.',
    rows: [['reflect*', 'p -> i32']],
  },
  {
    ...writing,
    summary: 'Holds a message for the compiler to report.',
    rows: [['compiler.{error,warn}*', 'p ->']],
  },
];
