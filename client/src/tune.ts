import { window, workspace, WorkspaceEdit } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type TuneParams, type TuneResult } from '../../server/src/lsp/protocol';
import type { KernelChoice } from './kernel-choice';
import { withoutLinks } from './notifications';

const [apply, showRanking] = ['Apply', 'Show ranking'];

/** The server shows the progress. */
export async function tuneKernel(client: LanguageClient, { source, kernel }: KernelChoice): Promise<void> {
  if (kernel === undefined) throw new Error('this file has no kernel');
  const params: TuneParams = { textDocument: { uri: source.uri.toString() }, kernel };
  const { version, verdict, ranking, edits } = await client.sendRequest<TuneResult>(Requests.Tune, params);
  const choice = await window.showInformationMessage(
    withoutLinks(verdict),
    ...(edits.length > 0 ? [apply] : []),
    showRanking,
  );
  if (choice === showRanking)
    await window.showTextDocument(await workspace.openTextDocument({ content: ranking }));
  if (choice !== apply) return;
  if (source.version !== version)
    throw new Error("the text has changed; take the quick fix at the kernel's name, or tune it again");
  const edit = new WorkspaceEdit();
  edit.set(source.uri, await client.protocol2CodeConverter.asTextEdits([...edits]));
  await workspace.applyEdit(edit);
}
