import type { ResultVariance } from './intrinsic';
import { from } from '../requirements';
import { pure, type Group } from './table';

/** The first choice of `names` is the register. */
function registers(variance: ResultVariance, summary: string, names: string, bits = 32): Group {
  const rows = [[`read.ptx.sreg.${names}`, `-> i${bits}`, `mov.u${bits} $d, %@1`] as const];
  return { ...pure, variance, summary, specialRegister: '@1', rows };
}

function axes(...names: string[]): string {
  const choices = names.flatMap((name) =>
    [...'xyzw'].map((axis) => `${name}.${axis}=${name.replace('.', '_')}.${axis}`),
  );
  return `{${choices.join()}}`;
}

const environment = `{${Array.from({ length: 32 }, (_, number) => `envreg${number}`).join()}}`;
const lanemasks = `{${['eq', 'ge', 'gt', 'le', 'lt'].map((test) => `lanemask.${test}=lanemask_${test}`).join()}}`;
const changing = { effects: 'read' } as const;
const clustered = { requires: from(90) };

export const specialRegisters: readonly Group[] = [
  registers('thread', 'The index of the thread in its block: `threadIdx`.', axes('tid')),
  registers('block', 'The size of the block: `blockDim`.', axes('ntid')),
  registers('block', 'The index of the block in the grid: `blockIdx`.', axes('ctaid')),
  registers('block', 'The size of the grid in blocks: `gridDim`.', axes('nctaid')),
  registers('thread', 'The index of the thread in its warp.', '{laneid}'),
  registers('thread', 'A mask of the lanes before, at or after this one.', lanemasks),
  { ...registers('warp', 'The slot of the warp in its SM, which may change.', '{warpid}'), ...changing },
  { ...registers('block', 'The SM that runs the block, which may change.', '{smid}'), ...changing },
  registers('block', 'How many warp slots or SMs there are.', '{nwarpid,nsmid}'),
  registers('block', 'The number of this launch.', '{gridid}'),
  registers('block', 'A value that the driver sets.', environment),
  registers('block', 'The shared memory of the block, in bytes.', '{dynamic_smem_size,total_smem_size}'),
  {
    ...registers('block', 'The shared memory of the block with its reserved part.', '{aggr_smem_size}'),
    requires: from(90, 81),
  },
  {
    ...registers(
      'thread',
      'Reads a clock or counter.',
      '{clock,globaltimer.lo=globaltimer_lo,pm0,pm1,pm2,pm3}',
    ),
    ...changing,
  },
  { ...registers('thread', 'Reads a 64-bit clock.', '{clock64,globaltimer}', 64), ...changing },
  {
    ...registers('block', 'The index or count of clusters in the grid.', axes('clusterid', 'nclusterid')),
    ...clustered,
  },
  {
    ...registers(
      'block',
      'The index or count of blocks in the cluster.',
      axes('cluster.ctaid', 'cluster.nctaid'),
    ),
    ...clustered,
  },
  {
    ...registers(
      'block',
      'The rank or count of blocks in the cluster.',
      '{cluster.ctarank=cluster_ctarank,cluster.nctarank=cluster_nctarank}',
    ),
    ...clustered,
  },
  {
    ...pure,
    variance: 'block',
    specialRegister: 'WARP_SZ',
    summary: 'The number of lanes in a warp, which is 32.',
    rows: [['read.ptx.sreg.warpsize', '-> i32', 'mov.u32 $d, WARP_SZ']],
  },
];
