import path from 'node:path';
import { UsageError } from '../base/errors';
import { inputLimits, type TargetOptions } from '../engine';
import { projectSettings } from '../toolchain/project-settings';
import { readTextFile, readTextStream } from '../toolchain/text-files';

export interface Input {
  /** As diagnostics name it. */
  readonly name: string;
  readonly text: string;
}

const standardInput = '-';

/** Leaves room for UTF-16 and UTF-8; the engine holds the exact limit, in characters. */
const mostBytes = 3 * inputLimits.characters;

const tileIr = 'Tile IR (.tile and .mlir) is not supported; Warplens reads LLVM IR (.ll and .llir)';
const otherLanguages: Readonly<Record<string, string>> = {
  '.tile': tileIr,
  '.mlir': tileIr,
  '.ptx': 'this command reads LLVM IR (.ll and .llir), not PTX',
  '.cu': 'Warplens reads LLVM IR, not CUDA source; get it with clang -S -emit-llvm --cuda-device-only',
};

/** Reads a text file of any kind, or standard input for `-`. */
export async function readInput(file: string): Promise<Input> {
  if (file !== standardInput) return { name: file, text: await readTextFile(file, mostBytes) };
  return { name: '<stdin>', text: await readTextStream(process.stdin, 'standard input', mostBytes) };
}

/** Like `readInput`, but refuses a file whose name says that it is in another language. */
export async function readIr(file: string): Promise<Input> {
  const refusal = otherLanguages[path.extname(file).toLowerCase()];
  if (refusal) throw new UsageError(`${file}: ${refusal}`);
  return readInput(file);
}

/** The user's pick if there is one, or else the default of the nearest `warplens.json`. */
export async function targetFor(file: string, arch: string | undefined): Promise<TargetOptions> {
  if (arch !== undefined) return { arch };
  return { defaultArch: (await projectSettings(file === standardInput ? '.' : path.dirname(file))).arch };
}
