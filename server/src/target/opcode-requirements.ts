import type { Requirement } from './gpus';

const blackwellDataCenter = ['sm_100a', 'sm_100f', 'sm_103a', 'sm_103f', 'sm_110a', 'sm_110f'];
const blackwellConsumer = ['sm_120a', 'sm_120f', 'sm_121a', 'sm_121f'];
const blackwell = [...blackwellDataCenter, ...blackwellConsumer];

/** What PTX instructions in inline asm need at least. The first row that matches holds. */
const requirements: readonly (readonly [RegExp, Requirement])[] = [
  [/^wgmma\./, { only: ['sm_90a'] }],
  [/^tcgen05\./, { only: blackwellDataCenter }],
  [/^(setmaxnreg|tensormap\.replace)\./, { only: ['sm_90a', ...blackwell] }],
  [/^mma\..*\.kind::/, { only: blackwellConsumer }],
  [/^cvt\..*\.(e2m1|e2m3|e3m2|ue8m0)x2\b/, { only: blackwell }],
  [/^clusterlaunchcontrol\.|^st\.bulk\.|^(add|sub|mul|fma)\..*f32x2\b/, { sm: 100 }],
  [/^(elect|stmatrix|mapa|getctarank|griddepcontrol|tensormap|multimem)\.|^(st|red)\.async\./, { sm: 90 }],
  [/^cp\.(reduce\.)?async\.bulk\.|^fence\.proxy\.(async|tensormap)|[.:]cluster\b/, { sm: 90 }],
  [/^mbarrier\..*(try_wait|expect_tx|complete_tx)/, { sm: 90 }],
  [/^(atom|red)\..*\.(bf16|bf16x2|b128|v[248])\b/, { sm: 90 }],
  [/^(add|sub|mul|setp|set|tanh|ex2)\b.*\.bf16/, { sm: 90 }],
  [/^mma\..*\.m16n8k(4|8|16)\..*\.f64\b/, { sm: 90 }],
  [/^(mma|cvt)\..*\.(e4m3|e5m2)/, { sm: 89 }],
  [/^(cp\.async|mbarrier|redux|createpolicy)\./, { sm: 80 }],
  [/^w?mma\..*\.(m16n8k(16|32|64|128|256)|bf16|tf32|f64)\b/, { sm: 80 }],
  [/^(cvt|fma|min|max|abs|neg)\b.*\.(bf16|bf16x2|tf32)\b|^(min|max)\b.*\.(f16|f16x2|NaN)\b/, { sm: 80 }],
  [/^(ldmatrix|movmatrix|tanh)\.|^mma\..*\.(m16n8k8|m8n8k(16|32|128))\b/, { sm: 75 }],
  [/^(w?mma|match|nanosleep|fence)\./, { sm: 70 }],
  [/^(ld|st|atom|red)\b.*\.(relaxed|acquire|release|acq_rel)\b|^(atom|red)\..*\.[fb]16\b/, { sm: 70 }],
  [/^dp[24]a\./, { sm: 61 }],
  [/^(atom|red)\b.*\.(f16x2|cta|gpu|sys)\b|^(atom|red)\b.*\.add\.f64\b/, { sm: 60 }],
  [/^(shfl|vote)\.(?!.*\bsync\b)/, { removedIn: 70 }],
];

export function requirementOfOpcode(opcode: string): Requirement | undefined {
  return requirements.find(([pattern]) => pattern.test(opcode))?.[1];
}
