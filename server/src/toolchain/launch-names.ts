import { createHash } from 'node:crypto';
import { parse } from 'jsonc-parser';

const longestKernelPart = 80;

/** `STEM.KERNEL.launch.json`. A name unfit for a file is cut, and kept apart by a hash. */
export function launchFileName(stem: string, kernel: string): string {
  const fit = kernel.replace(/[^\w-]/g, '_').slice(0, longestKernelPart);
  const part =
    fit === kernel ? fit : `${fit}-${createHash('sha256').update(kernel).digest('hex').slice(0, 8)}`;
  return `${stem}.${part}.launch.json`;
}

export function kernelOfLaunch(text: string): string | undefined {
  const kernel = (parse(text) as { kernel?: unknown } | null | undefined)?.kernel;
  return typeof kernel === 'string' ? kernel : undefined;
}
