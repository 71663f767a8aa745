// Compiles the device code of a CUDA file to IR with line tables, with the user's clang.
import { existsSync } from 'node:fs';
import { UsageError } from '../base/errors';
import { defaultGpu } from '../target/gpus';
import { buildFlagsOf } from './compile-commands';
import { findTool, runTool } from './tools';

/** Debian and Ubuntu install it under its version. */
const clangNames = ['clang++', 'clang', ...Array.from({ length: 16 }, (_, older) => `clang-${30 - older}`)];

export interface ClangOptions {
  /** The trusted folder that holds the file. No `compile_commands.json` above it is read. */
  readonly root: string;
  /** The user's setting for its path. */
  readonly clang?: string;
  /** They follow those of the build, and so win. */
  readonly flags?: readonly string[];
  /** For when no flag names a GPU. */
  readonly defaultArch?: string;
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
}

function findClang(setting: string | undefined): string {
  for (const name of clangNames) {
    const found = findTool(name, setting);
    if (found) return found;
  }
  throw new UsageError(
    'clang is not on PATH; install it, or give its path as `clang` in the setting warplens.tools',
  );
}

/** `file` is absolute. It throws `ToolError` with clang's first complaint. */
export async function compileCuda(file: string, options: ClangOptions): Promise<string> {
  const { root, flags = [], defaultArch, timeoutSeconds = 120, signal } = options;
  const clang = findClang(options.clang);
  const build = await buildFlagsOf(file, root);
  const chosen = [...(build?.flags ?? []), ...flags];
  // With two GPUs clang would write two modules.
  const namesGpu = (flag: string): boolean => /^--(cuda-gpu|offload)-arch=/.test(flag);
  const gpu = chosen.findLast(namesGpu) ?? `--cuda-gpu-arch=${defaultArch || defaultGpu.name}`;
  const args = [
    ...['-x', 'cuda', '-O2', '-gline-tables-only', '-fno-discard-value-names', gpu],
    ...chosen.filter((flag) => !namesGpu(flag)),
    ...['--cuda-device-only', '-S', '-emit-llvm', '-o', '-', file],
  ];
  const cwd = build && existsSync(build.folder) ? build.folder : root;
  return (await runTool(clang, args, { cwd, timeoutSeconds, signal })).stdout;
}
