// Finds and runs the optional programs of other makers.
import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Cancelled, UsageError } from '../base/errors';

/** A tool could not be started, failed, or took too long. */
export class ToolError extends Error {
  constructor(
    message: string,
    readonly stderr = '',
  ) {
    super(message);
  }
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * Looks on PATH, and then in CUDA_HOME and CUDA_PATH. Relative folders are passed over, since they would lie in a
 * workspace. `setting` names the program in place of all that, and must come from the user, never from a project's file.
 */
export function findTool(
  name: string,
  setting?: string,
  env: NodeJS.ProcessEnv = process.env,
): string | undefined {
  if (setting) {
    if (path.isAbsolute(setting) && isProgram(setting)) return setting;
    throw new UsageError(`${setting} is not the absolute path of a program`);
  }
  const installs = [env.CUDA_HOME, env.CUDA_PATH].flatMap((root) => (root ? path.join(root, 'bin') : []));
  return [...(env.PATH ?? '').split(path.delimiter), ...installs]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .find(isProgram);
}

export interface ToolOptions {
  readonly cwd?: string;
  readonly timeoutSeconds?: number;
  /** Aborting it ends the program, and `Cancelled` is thrown. */
  readonly signal?: AbortSignal;
}

export interface ToolOutput {
  readonly stdout: string;
  readonly stderr: string;
}

const mostOutputBytes = 2 ** 28;

/** No shell is involved. It throws `ToolError` unless the program exits with 0. */
export function runTool(
  program: string,
  args: readonly string[],
  { cwd, timeoutSeconds = 120, signal }: ToolOptions = {},
): Promise<ToolOutput> {
  const settings = {
    cwd,
    signal,
    timeout: timeoutSeconds * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: mostOutputBytes,
    windowsHide: true,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout, stderr });
      if (signal?.aborted) return reject(new Cancelled());
      const complaint =
        stderr.split(/\r?\n/).find((line) => /error|fatal/i.test(line)) ?? stderr.trim().split(/\r?\n/)[0];
      const reason = error.killed
        ? `did not finish in ${timeoutSeconds} s`
        : `failed: ${complaint || (error.signal ?? error.code)}`;
      reject(new ToolError(`${path.basename(program)} ${reason}`, stderr));
    });
    child.stdin?.end();
  });
}

/** The folder is removed when the work ends. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'warplens-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
