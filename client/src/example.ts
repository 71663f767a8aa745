import { Uri, window, workspace, type ExtensionContext } from 'vscode';

/** As an untitled copy, so that it can be edited freely. */
export async function openExample({ extensionUri }: ExtensionContext): Promise<void> {
  const bytes = await workspace.fs.readFile(Uri.joinPath(extensionUri, 'examples', 'divergent-barrier.ll'));
  const content = new TextDecoder().decode(bytes);
  await window.showTextDocument(await workspace.openTextDocument({ language: 'llvm', content }));
}
