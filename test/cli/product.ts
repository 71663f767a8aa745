// The built product, and the files that the tests give it.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const root = path.join(__dirname, '../..');
export const product = path.join(root, 'dist/cli.js');

export function example(name: string): string {
  return readFileSync(path.join(root, 'examples', name), 'utf8');
}

const scratchRoot = mkdtempSync(path.join(os.tmpdir(), 'warplens-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 }));

/** A new folder that holds these files. */
export function folderWith(files: Readonly<Record<string, string | Buffer>> = {}): string {
  const folder = mkdtempSync(path.join(scratchRoot, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export function warplens(
  args: readonly string[],
  options: { cwd?: string; input?: string | Buffer; env?: NodeJS.ProcessEnv } = {},
): Outcome {
  const settings = {
    cwd: scratchRoot,
    ...options,
    encoding: 'utf8',
    timeout: 25_000,
    maxBuffer: 2 ** 28,
  } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [product, ...args], settings);
  return { status, stdout, stderr };
}

/** The first line that holds `part`, counted from 0. */
export function lineOf(text: string, part: string): number {
  const line = text.split('\n').findIndex((candidate) => candidate.includes(part));
  if (line < 0) throw new Error(`no line holds ${part}`);
  return line;
}

/** A module of kernels that each store a number, and that names no GPU. */
export function storingKernels(...names: readonly string[]): string {
  const kernels = names.map(
    (name) => `define ptx_kernel void @${name}(ptr addrspace(1) %out) {
  store i32 1234, ptr addrspace(1) %out, align 4
  ret void
}
`,
  );
  return `target triple = "nvptx64-nvidia-cuda"\n${kernels.join('')}`;
}
