import { posix } from 'node:path';
import { Uri, workspace, WorkspaceEdit, type TextDocument } from 'vscode';
import { kernelOfLaunch, launchFileName } from '../../../server/src/toolchain/launch-names';
import { fileNameOf } from '../editors';

export function launchUriFor(source: Uri, kernel: string): Uri {
  return Uri.joinPath(source, '..', launchFileName(posix.parse(source.path).name, kernel));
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
  return kernelOfLaunch(launch.getText());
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
