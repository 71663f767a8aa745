import type { Gpu } from '../../target/gpus';

const [oldestLlvm, newestLlvm] = [7, 22];

/** As `--consumer` spells them. */
export const consumerNames: readonly string[] = [
  'libnvvm',
  ...Array.from({ length: newestLlvm - oldestLlvm + 1 }, (_, index) => `llvm-${oldestLlvm + index}`),
];

/** Why `name` is no consumer, or undefined if it is one. */
export function consumerProblem(name: unknown): string | undefined {
  if (typeof name === 'string' && consumerNames.includes(name)) return undefined;
  return `${JSON.stringify(name)} is not a known consumer; the choices are libnvvm, and llvm-${oldestLlvm} to llvm-${newestLlvm}`;
}

/** The program that is to read the IR. */
export interface Consumer {
  /** For messages. */
  readonly title: string;
  /** The LLVM whose text it reads. */
  readonly release: number;
  /** libNVVM holds two compilers, and picks one by the GPU. */
  readonly libnvvm?: 'older' | 'newer';
}

export function consumerFor(name: string, gpu: Gpu): Consumer {
  if (name !== 'libnvvm') {
    const release = Number(name.slice('llvm-'.length));
    return { title: `LLVM ${release}`, release };
  }
  return gpu.sm < 100
    ? { title: 'libNVVM before sm_100', release: 7, libnvvm: 'older' }
    : { title: 'libNVVM', release: 21, libnvvm: 'newer' };
}
