// Finds NVIDIA's math library in a CUDA install. Its licence does not let Warplens ship it.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { getOrCreate } from '../base/collections';
import { UsageError } from '../base/errors';
import { inputLimits } from '../base/limits';
import { readLibrary, type Library } from '../ir/bitcode';
import { reasonOf } from './text-files';

const fileName = 'libdevice.10.bc';
const isWindows = process.platform === 'win32';

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

const inInstall = (root: string): string => path.join(root, 'nvvm', 'libdevice', fileName);

/** A relative folder would lie in the workspace, which may not be trusted. */
const absolute = (folders: readonly (string | undefined)[]): string[] =>
  folders.filter((folder): folder is string => folder !== undefined && path.isAbsolute(folder));

function installOfPtxas(): string | undefined {
  const ptxas = absolute((process.env.PATH ?? '').split(path.delimiter))
    .map((folder) => path.join(folder, isWindows ? 'ptxas.exe' : 'ptxas'))
    .find(isFile);
  return ptxas && path.resolve(realpathSync(ptxas), '..', '..');
}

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
  if (!isWindows)
    return ['/usr/local/cuda', ...newestFirst('/usr/local', /^cuda-\d/), '/opt/cuda', '/usr/lib/cuda'];
  const programs = process.env.ProgramFiles ?? 'C:\\Program Files';
  return newestFirst(path.join(programs, 'NVIDIA GPU Computing Toolkit', 'CUDA'), /^v\d/);
}

/** The setting names the file, its folder, or a CUDA install. One that leads to no file is a `UsageError`. */
export function libdevicePath(setting?: string): string | undefined {
  if (setting === 'none') return undefined;
  if (setting) {
    const file = [setting, path.join(setting, fileName), inInstall(setting)].find(isFile);
    if (file) return path.resolve(file);
    throw new UsageError(`there is no libdevice at ${setting}; name ${fileName}, a CUDA folder, or \`none\``);
  }
  const { CUDA_HOME, CUDA_PATH } = process.env;
  return absolute([CUDA_HOME, CUDA_PATH, installOfPtxas(), ...usualInstalls()])
    .map(inInstall)
    .find(isFile);
}

function load(file: string): Library {
  try {
    if (statSync(file).size > inputLimits.characters) throw new UsageError('it is too large to be libdevice');
    return readLibrary(readFileSync(file));
  } catch (error) {
    throw new UsageError(`${file}: ${reasonOf(error)}`);
  }
}

const libraries = new Map<string, Library>();

/** Throws a `UsageError` for a setting that leads nowhere, and for a file that cannot be read. */
export function findLibdevice(setting?: string): Library | undefined {
  const file = libdevicePath(setting);
  return file === undefined ? undefined : getOrCreate(libraries, file, load);
}
