import { blackwell, from, stochasticRounding } from '../requirements';
import { pure, type Group } from './table';

const rounding = '{rn,rz,rm,rp}';
const integers = '{i=s32=i32,ui=u32=i32,ll=s64=i64,ull=u64=i64}';
const relu = '{,.relu}';
const pairs = '{f16x2=f16x2=v2f16,bf16x2=bf16x2=v2bf16}';

/** Gives each member of the result one byte of `$r`. */
const bytesOfWord = 'mov.b32 {$d0, $d2}, $r; shr.u32 $r2, $r, 8; mov.b32 {$d1, $d3}, $r2';

export const conversions: readonly Group[] = [
  {
    ...pure,
    summary: 'Converts between an integer and a float, with a stated rounding.',
    rows: [
      [`f2${integers}.${rounding}{,.ftz}`, 'f32 -> #1', 'cvt.@2i@3.@1.f32'],
      [`d2${integers}.${rounding}`, 'f64 -> #1', 'cvt.@2i.@1.f64'],
      [`${integers}2{f=f32,d=f64}.${rounding}`, '#1 -> #2', 'cvt.@3.@2.@1'],
    ],
  },
  {
    ...pure,
    summary: 'Converts between float formats, with a stated rounding.',
    rows: [
      [`d2f.${rounding}{,.ftz}`, 'f64 -> f32', 'cvt.@1@2.f32.f64'],
      ['f2h.rn{,.ftz}', 'f32 -> i16', 'cvt.rn@1.f16.f32'],
      ['bf2h.rn{,.ftz}', 'bf16 -> i16'],
      ['h2f', 'i16 -> f32', 'cvt.f32.f16'],
      ['f2f16.{rn,rz}', 'f32 -> f16', 'cvt.@1.f16.f32'],
      ['f2f16.{rn,rz}.satfinite', 'f32 -> f16', 'cvt.@1.satfinite.f16.f32', from(70, 81)],
      ['f2f16.{rn,rz}.relu', 'f32 -> f16', 'cvt.@1.relu.f16.f32', from(80)],
      ['f2f16.{rn,rz}.relu.satfinite', 'f32 -> f16', 'cvt.@1.relu.satfinite.f16.f32', from(80, 81)],
      [`f2bf16.{rn,rz}${relu}`, 'f32 -> bf16', 'cvt.@1@2.bf16.f32', from(80)],
      [`f2bf16.{rn,rz}${relu}.satfinite`, 'f32 -> bf16', 'cvt.@1@2.satfinite.bf16.f32', from(80, 81)],
      [`ff2${pairs}.{rn,rz}${relu}`, 'f32 f32 -> #1', 'cvt.@2@3.@1.f32', from(80)],
      [`ff2${pairs}.{rn,rz}${relu}.satfinite`, 'f32 f32 -> #1', 'cvt.@2@3.satfinite.@1.f32', from(80, 81)],
      [`ff2${pairs}.rs${relu}{,.satfinite}`, 'f32 f32 b32 -> #1', 'cvt.rs@2@3.@1.f32', stochasticRounding],
      ['f2tf32.rna', 'f32 -> i32', 'cvt.rna.tf32.f32', from(80)],
      ['f2tf32.rna.satfinite', 'f32 -> i32', 'cvt.rna.satfinite.tf32.f32', from(80, 81)],
      [`f2tf32.{rn,rz}${relu}`, 'f32 -> i32', 'cvt.@1@2.tf32.f32', from(90)],
      [`f2tf32.{rn,rz}${relu}.satfinite`, 'f32 -> i32', 'cvt.@1@2.satfinite.tf32.f32', from(100)],
    ],
  },
  {
    ...pure,
    summary: 'Converts to or from a pair of 8-bit floats.',
    requires: from(89, 81),
    rows: [
      [`ff.to.{e4m3x2,e5m2x2}.rn${relu}`, 'f32 f32 -> i16', 'cvt.rn.satfinite@2.@1.f32'],
      [`f16x2.to.{e4m3x2,e5m2x2}.rn${relu}`, 'v2f16 -> i16', 'cvt.rn.satfinite@2.@1.f16x2'],
      [`{e4m3x2,e5m2x2}.to.f16x2.rn${relu}`, 'i16 -> v2f16', 'cvt.rn@2.f16x2.@1'],
    ],
  },
  {
    ...pure,
    summary: 'Converts to or from a pair of 6-bit floats, 4-bit floats or scale factors.',
    requires: blackwell,
    rows: [
      [`ff.to.{e2m3x2,e3m2x2}.rn${relu}.satfinite`, 'f32 f32 -> i16', 'cvt.rn.satfinite@2.@1.f32'],
      [`{e2m3x2,e3m2x2}.to.f16x2.rn${relu}`, 'i16 -> v2f16', 'cvt.rn@2.f16x2.@1'],
      [
        `ff.to.e2m1x2.rn${relu}.satfinite`,
        'f32 f32 -> i16',
        'cvt.rn.satfinite@1.e2m1x2.f32 $b, $0, $1; cvt.u16.u8 $d, $b',
      ],
      [`e2m1x2.to.f16x2.rn${relu}`, 'i16 -> v2f16', 'cvt.u8.u16 $b, $0; cvt.rn@1.f16x2.e2m1x2 $d, $b'],
      ['ff.to.ue8m0x2.{rz,rp}{,.satfinite}', 'f32 f32 -> i16', 'cvt.@1@2.ue8m0x2.f32'],
      ['bf16x2.to.ue8m0x2.{rz,rp}{,.satfinite}', 'v2bf16 -> i16', 'cvt.@1@2.ue8m0x2.bf16x2'],
      ['ue8m0x2.to.bf16x2', 'i16 -> v2bf16', 'cvt.rn.bf16x2.ue8m0x2'],
    ],
  },
  {
    ...pure,
    summary: 'Converts four floats to a narrow format, and rounds them by the given random bits.',
    requires: stochasticRounding,
    rows: [
      [
        `f32x4.to.{e4m3x4,e5m2x4,e2m3x4,e3m2x4}.rs${relu}.satfinite`,
        'v4f32 b32 -> v4i8',
        `cvt.rs@2.satfinite.@1.f32 $r, {$0}, $1; ${bytesOfWord}`,
      ],
      [
        `f32x4.to.e2m1x4.rs${relu}.satfinite`,
        'v4f32 b32 -> i16',
        'cvt.rs@1.satfinite.e2m1x4.f32 $d, {$0}, $1',
      ],
    ],
  },
  {
    ...pure,
    summary: 'Gives the same bits as another type.',
    rows: [
      ['bitcast.f2i', 'f32 -> i32', 'mov.b32'],
      ['bitcast.i2f', 'i32 -> f32', 'mov.b32'],
      ['bitcast.d2ll', 'f64 -> i64', 'mov.b64'],
      ['bitcast.ll2d', 'i64 -> f64', 'mov.b64'],
      ['d2i.lo', 'f64 -> i32', 'mov.b64 {$d, _}, $0'],
      ['d2i.hi', 'f64 -> i32', 'mov.b64 {_, $d}, $0'],
      ['lohi.i2d', 'i32 i32 -> f64', 'mov.b64 $d, {$0, $1}'],
      ['move.{i16=16=i16,i32=32=i32,i64=64=i64,float=32=f32,double=64=f64}', '#1 -> #1', 'mov.b@1'],
      ['move.ptr*', 'p -> p'],
    ],
  },
];
