import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../base/errors';
import type { StalenessTest } from '../base/source-lines';
import { inputLimits, openDocument, type CheckOptions, type SourceDocument } from '../engine';
import type { Runnable } from '../engine/run';
import type { Input } from '../text/input';
import { endingOf, hasIrEnding, isPtx, languageOfIr } from '../toolchain/languages';
import { projectSettings } from '../toolchain/project-settings';
import { stalenessTest } from '../toolchain/source-files';
import { readTextFile, readTextStream, reasonOf } from '../toolchain/text-files';

const standardInput = '-';

/** Leaves room for UTF-16 and UTF-8; the engine holds the exact limit, in characters. */
const mostBytes = 3 * inputLimits.characters;

const otherLanguages: Readonly<Record<string, string>> = {
  '.ptx': 'this command reads LLVM IR (.ll and .llir) and Tile IR (.tile and .mlir), not PTX',
  '.cu': 'Warplens reads LLVM IR, not CUDA source; get it with clang -S -emit-llvm --cuda-device-only',
};

/** Reads a text file of any kind, or standard input for `-`. */
export async function readInput(file: string): Promise<Input> {
  if (file !== standardInput) return { name: file, text: await readTextFile(file, mostBytes) };
  return { name: '<stdin>', text: await readTextStream(process.stdin, 'standard input', mostBytes) };
}

/** Like `readInput`, but refuses a file whose name says that it is in another language. */
export async function readIr(file: string): Promise<Input> {
  const refusal = otherLanguages[endingOf(file)];
  if (refusal) throw new UsageError(`${file}: ${refusal}`);
  return readInput(file);
}

export const openInput = ({ name, text }: Input): Promise<SourceDocument> =>
  openDocument(text, languageOfIr(name, text));

/** For the commands that take PTX as well as IR. */
export async function readProgram(file: string): Promise<[Input, Runnable]> {
  const input = await (endingOf(file) === '.ptx' ? readInput(file) : readIr(file));
  return [input, isPtx(file, input.text) ? input.text : await openInput(input)];
}

export const stalenessFor = (file: string): StalenessTest =>
  stalenessTest(file === standardInput ? undefined : file, ['.']);

/** The user's pick of a GPU, with the settings of the nearest `warplens.json`. */
export async function optionsFor(file: string, arch: string | undefined): Promise<CheckOptions> {
  const {
    arch: defaultArch,
    rules,
    consumer,
  } = await projectSettings(file === standardInput ? '.' : path.dirname(file));
  return {
    arch,
    defaultArch,
    rules,
    consumer,
    libdevice: process.env.WARPLENS_LIBDEVICE,
    isStale: stalenessFor(file),
  };
}

/** A folder stands for the IR files in it and below it, in order of their names. Hidden folders and links to folders are passed over. */
export async function expandFolder(name: string): Promise<string[]> {
  if (name === standardInput || !(await stat(name).catch(() => undefined))?.isDirectory()) return [name];
  const files = await irFilesIn(name);
  if (files.length === 0)
    throw new UsageError(`${name}: this folder holds no .ll, .llir, .tile or .mlir file`);
  return files;
}

async function irFilesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new UsageError(`${folder}: ${reasonOf(error)}`);
  });
  const found: string[][] = [];
  for (const entry of entries.sort((left, right) => (left.name < right.name ? -1 : 1))) {
    const name = path.join(folder, entry.name);
    if (!entry.isDirectory()) found.push(hasIrEnding(entry.name) ? [name] : []);
    else if (!entry.name.startsWith('.') && entry.name !== 'node_modules') found.push(await irFilesIn(name));
  }
  return found.flat();
}
