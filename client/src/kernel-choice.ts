import { Uri, window, workspace, type TextDocument } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type KernelsParams, type KernelsResult } from '../../server/src/lsp/protocol';

export interface KernelChoice {
  readonly source: TextDocument;
  /** Absent if the file has no kernel. */
  readonly kernel?: string;
}

/** The kernel that a lens names; else the one at the cursor, the only one, or the one that the user picks. */
export async function chooseKernel(
  client: LanguageClient,
  uri: unknown,
  kernel: unknown,
): Promise<KernelChoice | undefined> {
  if (typeof uri === 'string' && typeof kernel === 'string') {
    return { source: await workspace.openTextDocument(Uri.parse(uri)), kernel };
  }
  const editor = window.activeTextEditor;
  if (!editor) throw new Error('open a file of LLVM IR first');
  const source = editor.document;
  const params: KernelsParams = { textDocument: { uri: source.uri.toString() } };
  const kernels = await client.sendRequest<KernelsResult>(Requests.Kernels, params);
  if (kernels.length <= 1) return { source, kernel: kernels[0]?.name };

  const { line } = editor.selection.active;
  const names = kernels.map(({ name }) => name);
  const chosen =
    kernels.find(({ range }) => range.start.line <= line && line <= range.end.line)?.name ??
    (await window.showQuickPick(names, { placeHolder: 'The cursor is in no kernel. Which one?' }));
  return chosen === undefined ? undefined : { source, kernel: chosen };
}
