import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Usage } from '../resources/model';
import { inScratchFolder, runTool, type ToolOptions } from './tools';

/** By the kernel's name in the PTX. */
export type Usages = ReadonlyMap<string, Usage>;

/** Reads what `ptxas -v` prints. */
export function readUsages(log: string): Usages {
  const usages = new Map<string, Usage>();
  for (const part of log.split(/Compiling entry function '/).slice(1)) {
    const figure = (pattern: RegExp): number => Number(pattern.exec(part)?.[1] ?? 0);
    if (!/Used \d+ registers/.test(part)) continue;
    usages.set(part.slice(0, part.indexOf("'")), {
      registers: figure(/Used (\d+) registers/),
      spillBytes: figure(/(\d+) bytes spill stores/),
      sharedBytes: figure(/(\d+) bytes smem/),
      localBytes: Math.max(figure(/(\d+) bytes stack frame/), figure(/(\d+) bytes cumulative stack/)),
      barriers: figure(/used (\d+) barriers/),
    });
  }
  return usages;
}

export const cubinName = 'kernel.cubin';

/** Leaves the cubin in the folder, and gives the log. It throws `ToolError` if ptxas refuses the program. */
export async function assembleIn(
  ptxas: string,
  ptx: string,
  flags: readonly string[],
  options: ToolOptions & { readonly cwd: string },
): Promise<string> {
  await writeFile(path.join(options.cwd, 'kernel.ptx'), ptx);
  const { stdout, stderr } = await runTool(ptxas, ['-v', ...flags, 'kernel.ptx', '-o', cubinName], options);
  return stdout + stderr;
}

/** Assembles a whole program, and gives only the log. */
export function assemble(
  ptxas: string,
  ptx: string,
  arch: string,
  options: ToolOptions = {},
): Promise<string> {
  return inScratchFolder((cwd) => assembleIn(ptxas, ptx, ['-arch', arch], { ...options, cwd }));
}
