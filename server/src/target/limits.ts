import type { Gpu } from './gpus';

export const barrierCount = 16;
export const mostRegisters = 255;
export const mostThreadsInZ = 64;
export const constantMemoryBytes = 65_536;

/** The scopes of LLVM's `syncscope` that NVPTX knows, besides the default, which is the whole system. */
export const fenceScopes: readonly string[] = ['block', 'cluster', 'device'];

/** Only an `a` target may have more than 48 KiB without asking for it at the launch. */
export function staticSharedBytes({ sm, variant }: Gpu): number {
  if (variant !== 'a') return 48 * 1024;
  return (sm >= 120 ? 99 : 227) * 1024;
}

export function kernelParameterBytes({ sm }: Gpu): number {
  return sm >= 70 ? 32_764 : 4352;
}

/** From this SM on, lanes are scheduled apart, and a barrier need not be aligned. */
export const independentScheduling = 70;
