import { readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { findTool } from './tools';

function newestFirst(parent: string, pattern: RegExp): string[] {
  try {
    return readdirSync(parent)
      .filter((name) => pattern.test(name))
      .sort((left, right) => right.localeCompare(left, 'en', { numeric: true }))
      .map((name) => path.join(parent, name));
  } catch {
    return [];
  }
}

function usualInstalls(): string[] {
  if (process.platform !== 'win32')
    return ['/usr/local/cuda', ...newestFirst('/usr/local', /^cuda-\d/), '/opt/cuda', '/usr/lib/cuda'];
  const programs = process.env.ProgramFiles ?? 'C:\\Program Files';
  return newestFirst(path.join(programs, 'NVIDIA GPU Computing Toolkit', 'CUDA'), /^v\d/);
}

/** The folders where CUDA may be, the likeliest first. A relative one would lie in a workspace, which may not be trusted. */
export function cudaInstalls(): string[] {
  const { CUDA_HOME, CUDA_PATH } = process.env;
  const ptxas = findTool('ptxas');
  return [
    CUDA_HOME,
    CUDA_PATH,
    ptxas && path.resolve(realpathSync(ptxas), '..', '..'),
    ...usualInstalls(),
  ].filter((folder): folder is string => folder !== undefined && path.isAbsolute(folder));
}
