export const AddressSpace = {
  Generic: 0,
  Global: 1,
  Shared: 3,
  Constant: 4,
  Local: 5,
  Tensor: 6,
  ClusterShared: 7,
  Parameter: 101,
} as const;

interface AddressSpaceFacts {
  /** Reads well before the word "memory". */
  readonly name: string;
  /** The state space in PTX, without its dot. */
  readonly ptx?: string;
  readonly description: string;
}

export const addressSpaceFacts: ReadonlyMap<number, AddressSpaceFacts> = new Map([
  [
    AddressSpace.Generic,
    {
      name: 'generic',
      description: 'The GPU decides at run time whether it is global, shared, constant or local.',
    },
  ],
  [
    AddressSpace.Global,
    {
      name: 'global',
      ptx: 'global',
      description: 'Device memory that every thread and the host can reach. It outlives the launch.',
    },
  ],
  [
    AddressSpace.Shared,
    {
      name: 'shared',
      ptx: 'shared',
      description: 'On-chip memory of one block. It starts with leftovers and ends with the block.',
    },
  ],
  [
    AddressSpace.Constant,
    {
      name: 'constant',
      ptx: 'const',
      description: 'Kernels can only read it. It is fastest when a whole warp reads one address.',
    },
  ],
  [
    AddressSpace.Local,
    {
      name: 'local',
      ptx: 'local',
      description: 'The stack of one thread. What stays out of registers lives in device memory.',
    },
  ],
  [
    AddressSpace.Tensor,
    { name: 'tensor', description: 'Tensor-core storage that only the tcgen05 intrinsics can access.' },
  ],
  [
    AddressSpace.ClusterShared,
    {
      name: 'cluster shared',
      ptx: 'shared::cluster',
      description: 'The shared memory of any block in the cluster, from sm_90.',
    },
  ],
  [
    AddressSpace.Parameter,
    {
      name: 'parameter',
      ptx: 'param',
      description: 'The arguments of the kernel, the same in every thread.',
    },
  ],
]);

/** For messages: "shared memory", or "address space 9". */
export function describeSpace(space: number): string {
  const facts = addressSpaceFacts.get(space);
  return facts ? `${facts.name} memory` : `address space ${space}`;
}
