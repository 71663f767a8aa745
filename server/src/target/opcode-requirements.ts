import type { Requirement } from './gpus';
import {
  blackwell,
  hopperAndBlackwell,
  hopperOnly,
  sm100Only,
  sm120Chips,
  sm120Only,
  stochasticRounding,
  tensorMemory,
  tensorMemoryChips,
} from './requirements';

/** What PTX instructions in inline asm need at least. The first row that matches holds. */
const requirements: readonly (readonly [RegExp, Requirement])[] = [
  [/^wgmma\./, hopperOnly],
  [/^tcgen05\.mma\..*\bkind::i8\b/, { only: ['sm_100a', 'sm_110a'] }],
  [/^tcgen05\.(shift\.|mma\.sp\..*\bkind::mxf4)/, tensorMemoryChips],
  [/^tcgen05\./, tensorMemory],
  [/^cp\..*(\.cta_group::|::w::128|::scatter4)/, tensorMemory],
  [/^cp\..*(shared::cluster|prefetch).*(im2col::w|::gather4)/, tensorMemory],
  [/^tensormap\.replace\..*swizzle_atomicity|^clusterlaunchcontrol\..*multicast/, blackwell],
  [/^(setmaxnreg|tensormap\.replace)\./, hopperAndBlackwell],
  [/^mma\.sp.*\.kind::mxf4/, sm120Chips],
  [/^mma\..*\.(block_scale|e2m1|e2m3|e3m2)\b|^mma\.sp.*\.f16\.e\dm\d/, sm120Only],
  [/^mma\..*\.kind::|^(ld|st)matrix\..*\.b8/, blackwell],
  [/^cvt\.(.*\.)?rs\./, stochasticRounding],
  [/^cvt\..*\.(e2m1|e2m3|e3m2|ue8m0)x2\b/, blackwell],
  [/^redux\..*\.f32\b/, sm100Only],
  [/^clusterlaunchcontrol\.|^st\.bulk\b|^(add|sub|mul|fma)\b.*\.f32x2\b/, { sm: 100 }],
  [/^cp\..*(im2col::w|::gather4|\.cp_mask)|^cvt\.r[nz]\..*satfinite.*\.tf32\b/, { sm: 100 }],
  [/^(elect|stmatrix|mapa|getctarank|griddepcontrol|tensormap|multimem)\.|^(st|red)\.async\./, { sm: 90 }],
  [/^cp\.(reduce\.)?async\.bulk\.|^fence\.proxy\.(async|tensormap)|[.:]cluster\b/, { sm: 90 }],
  [/^mbarrier\..*(try_wait|expect_tx|complete_tx|\.relaxed)|^prefetch\b.*\.tensormap/, { sm: 90 }],
  [/^(atom|red)\b.*\.(bf16|bf16x2|b128|v[248])\b/, { sm: 90 }],
  [/^(add|sub|mul|setp|set|tanh|ex2)\b.*\.bf16|^cvt\.r[nz]\b.*\.tf32\b/, { sm: 90 }],
  [/^mma\..*\.m16n8k(4|8|16)\b.*\.f64\b/, { sm: 90 }],
  [/^(mma|cvt)\..*\.(e4m3|e5m2)/, { sm: 89 }],
  [/^(min|max)\b.*\.xorsign\b/, { sm: 86 }],
  [/^(cp\.async|mbarrier|redux|createpolicy|applypriority|discard)\.|^prefetch\..*::evict/, { sm: 80 }],
  [/^w?mma\b.*\.(m16n8k(16|32|64|128|256)|m16n16k8|bf16|tf32|f64|and)\b/, { sm: 80 }],
  [/^(cvt|fma|min|max|abs|neg)\b.*\.(bf16|bf16x2|tf32|relu)\b|^(min|max)\b.*\.(f16|f16x2|NaN)\b/, { sm: 80 }],
  [/^cvt\b.*\.f16x2\.f32\b|\.L2::(256B|cache_hint)\b/, { sm: 80 }],
  [/^ld\..*\.L2::(64|128)B\b/, { sm: 75 }],
  [/^(ldmatrix|movmatrix|tanh)\.|^w?mma\..*\.(m16n8k8|m8n8k(16|32|128))\b|^ex2\..*\.f16/, { sm: 75 }],
  [/^wmma\..*\.(s8|u8|s32)\b/, { sm: 72 }],
  [/^(w?mma|match|nanosleep|fence|bmsk|szext)\.|^cvt\..*\.satfinite\b/, { sm: 70 }],
  [/^(ld|st|atom|red)\b.*\.(relaxed|acquire|release|acq_rel)\b|^(atom|red)\b.*\.[fb]16\b/, { sm: 70 }],
  [/^(ld|st)\b.*\.L1::/, { sm: 70 }],
  [/^dp[24]a\./, { sm: 61 }],
  [/^(atom|red)\b.*\.(f16x2|cta|gpu|sys)\b|^(atom|red)\b.*\.add\.f64\b/, { sm: 60 }],
  [/^(add|sub|mul|fma|abs|neg|setp|set)\b.*\.f16/, { sm: 53 }],
  [/^(shfl|vote)\.(?!.*\bsync\b)/, { removedIn: 70 }],
];

export function requirementOfOpcode(opcode: string): Requirement | undefined {
  return requirements.find(([pattern]) => pattern.test(opcode))?.[1];
}
