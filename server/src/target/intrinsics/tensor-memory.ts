import { tensorMemory, tensorMemoryChips } from '../requirements';
import { synchronizing, type Group, type Row } from './table';

const group = '{cg1=cta_group::1,cg2=cta_group::2}';
const shared = '{==p0,.shared=.shared::cta=p3}';
const copyShapes =
  '{128x256b,4x256b,128x128b,32x128b_warpx4=32x128b.warpx4,' +
  '64x128b_warpx2_01_23=64x128b.warpx2::01_23,64x128b_warpx2_02_13=64x128b.warpx2::02_13}';
const packedFormats = '{,.b4x16_p64=.b8x16.b4x16_p64,.b6x16_p32=.b8x16.b6x16_p32}';
const registersOfShape = { '16x64b': 1, '16x128b': 2, '16x256b': 4, '32x32b': 1, '16x32bx2': 1 };

function transfers(shape: string, repeats: number, registers: number): Row[] {
  const values = registers === 1 ? 'i32' : `v${registers}i32`;
  const name = `${shape}.x${repeats}`;
  // Only this shape has an operand for the offset of its second half.
  const [offset, offsetOperand, next] = shape === '16x32bx2' ? ['i64!', ', $1', 2] : ['', '', 1];
  return [
    [
      `tcgen05.ld.${name}`,
      `p6 ${offset} i1! -> ${values}`,
      `tcgen05.ld.sync.aligned.${name}<${next}:/.pack::16b>.b32 {$d}, [$0]${offsetOperand}`,
    ],
    [
      `tcgen05.st.${name}`,
      `p6 ${offset} ${values} i1! ->`,
      `tcgen05.st.sync.aligned.${name}<${next + 1}:/.unpack::16b>.b32 [$0]${offsetOperand}, {$${next}}`,
    ],
  ];
}

export function tensorMemoryIntrinsics(): Group[] {
  const commit = 'tcgen05.commit.@2.mbarrier::arrive::one.shared::cluster';
  return [
    {
      ...synchronizing,
      requires: tensorMemory,
      summary: 'Allocates, frees or waits for tensor memory.',
      rows: [
        [`tcgen05.alloc${shared}.${group}`, '#1 i32 ->', 'tcgen05.alloc.@2.sync.aligned@1.b32 [$0], $1'],
        [`tcgen05.dealloc.${group}`, 'p6 i32 ->', 'tcgen05.dealloc.@1.sync.aligned.b32'],
        [`tcgen05.relinq.alloc.permit.${group}`, '->', 'tcgen05.relinquish_alloc_permit.@1.sync.aligned'],
        [`tcgen05.commit${shared}.${group}`, '#1 ->', `${commit}.b64 [$0]`],
        [`tcgen05.commit.mc${shared}.${group}`, '#1 i16 ->', `${commit}.multicast::cluster.b64 [$0], $1`],
        ['tcgen05.wait.{ld,st}', '->', 'tcgen05.wait::@1.sync.aligned'],
        ['tcgen05.fence.{before,after}.thread.sync', '->', 'tcgen05.fence::@1_thread_sync'],
      ],
    },
    {
      ...synchronizing,
      variance: 'thread',
      requires: tensorMemory,
      summary: 'The warp moves registers from or to tensor memory.',
      rows: Object.entries(registersOfShape).flatMap(([shape, registers]) =>
        [1, 2, 4, 8, 16, 32, 64, 128]
          .filter((repeats) => repeats * registers <= 128)
          .flatMap((repeats) => transfers(shape, repeats, repeats * registers)),
      ),
    },
    {
      ...synchronizing,
      requires: tensorMemory,
      summary: 'Starts to copy a matrix into tensor memory, or to shift its rows there.',
      rows: [
        [`tcgen05.cp.${copyShapes}${packedFormats}.${group}`, 'p6 i64 ->', 'tcgen05.cp.@3.@1@2 [$0], $1'],
        [`tcgen05.shift.down.${group}`, 'p6 ->', 'tcgen05.shift.@1.down [$0]', tensorMemoryChips],
      ],
    },
  ];
}
