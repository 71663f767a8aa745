const types = 'pred [bsu](8|16|32|64) f16 f16x2 f32 f64';
const roundings = 'r[nzmp]i? approx full ftz sat';
const comparisons = '(eq|ne|lt|le|gt|ge)u? lo ls hi hs num nan and or xor';
const spaces = 'global shared local const';
const orderings = 'weak volatile relaxed acquire release acq_rel cta gpu sys';
const accesses = `${types} ${spaces} ${orderings} v[24] nc ca cg cs lu cv wb wt`;
const cacheHints = 'L1::(evict_(normal|unchanged|first|last)|no_allocate) L2::(64B|128B|256B|cache_hint)';
const matrices = `${types} sync aligned row col m\\d+n\\d+k\\d+ bf16 tf32 [su]4 satfinite`;
const copies = `async ca cg ${spaces} commit_group wait_group wait_all`;
const blockAndCluster = 'cta cluster shared shared::(cta|cluster)';

/**
 * A PTX version, times ten, that has these instructions with any of these modifiers, on a GPU before sm_100
 * that has them at all. The first row that fits holds. A row may ask for more than one of its forms needs.
 */
// prettier-ignore
const rows: readonly (readonly [version: number, instructions: string, modifiers: string])[] = [
  [70, 'add addc sub subc mul mad madc mul24 mad24 sad div rem abs neg min max fma', `${types} ${roundings} lo hi wide cc NaN`],
  [70, 'rcp sqrt rsqrt sin cos lg2 ex2 tanh copysign cvt', `${types} ${roundings} relu`],
  [70, 'and or xor not cnot shl shr popc clz brev bfe bfi bfind lop3 fns dp4a dp2a', `${types} shiftamt lo hi`],
  [70, 'mov selp slct set setp prmt shf', `${types} ${comparisons} ftz l r clamp wrap f4e b4e rc8 ecl ecr rc16`],
  [70, 'bra ret exit trap brkpt nanosleep activemask', `${types} uni`],
  [70, 'ld ldu st', accesses],
  [70, 'cvta isspacep', `${types} ${spaces} to`],
  [70, 'atom red', `${types} ${spaces} ${orderings} noftz add inc dec min max and or xor exch cas`],
  [70, 'bar barrier', `${types} sync arrive red warp aligned popc and or`],
  [70, 'membar fence', 'cta gl gpu sys sc acq_rel'],
  [70, 'shfl vote match redux', `${types} sync up down bfly idx all any uni ballot add min max and or xor`],
  [70, 'mma wmma', `${matrices} load store mma [abcd] global shared`],
  [70, 'ldmatrix', 'sync aligned m8n8 x[124] trans shared b16'],
  [71, 'tex suld sust', `${types} a?[12]d 3d v[24] b level grad trap clamp zero`],
  [74, 'ld st', `${accesses} ${cacheHints}`],
  [75, 'cp', `${copies} ${cacheHints}`],
  [78, 'add sub mul fma abs neg min max ex2 tanh cvt', `${types} ${roundings} bf16 bf16x2 tf32 rna relu NaN`],
  [78, 'ldmatrix stmatrix movmatrix', 'sync aligned m8n8 x[124] trans shared shared::cta b16'],
  [78, 'ld st cvta mapa', `${accesses} ${blockAndCluster} to`],
  [80, 'mbarrier', `${blockAndCluster} b64 init inval arrive arrive_drop noComplete expect_tx (test|try)_wait parity acquire release`],
  [80, 'barrier', 'cluster arrive wait aligned relaxed acquire release'],
  [80, 'fence', 'proxy async global shared::(cta|cluster)'],
  [80, 'elect setmaxnreg griddepcontrol', 'sync aligned inc dec u32 wait launch_dependents'],
  [80, 'wgmma', 'mma_async fence commit_group wait_group sync aligned m64n\\d+k\\d+ f16 bf16 tf32 f32 e4m3 e5m2'],
  [80, 'cp', `${copies} bulk tensor [1-5]d tile read shared::cluster mbarrier::complete_tx::bytes multicast::cluster L2::cache_hint`],
  [86, 'cp', `${copies} bulk tensor [1-5]d tile shared::(cta|cluster) bulk_group mbarrier::complete_tx::bytes L2::cache_hint`],
];

const anyOf = (words: string): string => `(${words.replaceAll(' ', '|')})`;
let patterns: readonly (readonly [number, RegExp])[] | undefined;

/** A version that is sure to have the instruction, if it is a common one. */
export function versionOfOpcode(opcode: string): number | undefined {
  patterns ??= rows.map(([version, instructions, modifiers]) => [
    version,
    new RegExp(`^${anyOf(instructions)}(\\.${anyOf(modifiers)})*$`),
  ]);
  return patterns.find(([, pattern]) => pattern.test(opcode))?.[0];
}
