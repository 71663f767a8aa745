import { window } from 'vscode';
import type { LanguageClient, TextEdit } from 'vscode-languageclient/node';
import { Requests } from '../../server/src/lsp/protocol';

export async function renumberValues(client: LanguageClient): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor) throw new Error('open a file of LLVM IR or Tile IR first');
  const { uri, version } = editor.document;
  const edits = await client.sendRequest<TextEdit[] | null>(Requests.Renumber, {
    textDocument: { uri: uri.toString() },
  });
  if (editor.document.version !== version) throw new Error('the text changed meanwhile; renumber it again');
  await editor.edit((builder) => {
    for (const { range, newText } of edits ?? [])
      builder.replace(client.protocol2CodeConverter.asRange(range), newText);
  });
}
