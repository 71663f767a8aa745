import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { Uri, workspace, WorkspaceEdit, type TextDocument } from 'vscode';
import { fileNameOf } from '../editors';

const longestKernelPart = 80;

/** `FILE.KERNEL.launch.json` beside the source. A name unfit for a file is cut, and kept apart by a hash. */
export function launchUriFor(source: Uri, kernel: string): Uri {
  const fit = kernel.replace(/[^\w-]/g, '_').slice(0, longestKernelPart);
  const part =
    fit === kernel ? fit : `${fit}-${createHash('sha256').update(kernel).digest('hex').slice(0, 8)}`;
  return Uri.joinPath(source, '..', `${posix.parse(source.path).name}.${part}.launch.json`);
}

async function openIfPresent(uri: Uri): Promise<TextDocument | undefined> {
  try {
    await workspace.fs.stat(uri);
  } catch {
    return undefined;
  }
  return workspace.openTextDocument(uri);
}

export function kernelOf(launch: TextDocument): string | undefined {
  const kernel = (parse(launch.getText()) as { kernel?: unknown } | null | undefined)?.kernel;
  return typeof kernel === 'string' ? kernel : undefined;
}

/** The kernel's own launch file, or else a `launch.json` beside the source that names the kernel. */
export async function findLaunch(source: Uri, kernel: string): Promise<TextDocument | undefined> {
  const own = await openIfPresent(launchUriFor(source, kernel));
  if (own) return own;
  const plain = await openIfPresent(Uri.joinPath(source, '..', 'launch.json'));
  return plain && kernelOf(plain) === kernel ? plain : undefined;
}

/** Fails rather than overwrite. */
export async function createLaunch(uri: Uri, text: string): Promise<void> {
  const edit = new WorkspaceEdit();
  edit.createFile(uri, { overwrite: false, contents: Buffer.from(text) });
  if (!(await workspace.applyEdit(edit))) throw new Error(`cannot create ${fileNameOf(uri)}`);
}
