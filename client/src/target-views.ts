import { window, type CancellationToken } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import {
  Requests,
  type EmitChoicesParams,
  type EmitChoicesResult,
  type EmitParams,
  type EmitResult,
} from '../../server/src/lsp/protocol';
import type { KernelChoice } from './kernel-choice';
import { LiveViews, reasonsIn, type ViewQuery } from './live-views';

type Query = Pick<EmitParams, 'target' | 'arch'>;

/** What a tile kernel becomes on the target that the user picks. */
export class TargetViews extends LiveViews<Query> {
  constructor(private readonly client: LanguageClient) {
    super('warplens-target');
  }

  async show(choice: KernelChoice): Promise<void> {
    const params: EmitChoicesParams = {
      textDocument: { uri: choice.source.uri.toString() },
      kernel: choice.kernel,
    };
    const choices = await this.client.sendRequest<EmitChoicesResult>(Requests.EmitChoices, params);
    const picked = await window.showQuickPick(
      choices.map((each) => ({ ...each, label: each.title, description: each.arch })),
      { placeHolder: 'Inspect the IR of which target?', matchOnDescription: true },
    );
    if (picked)
      await this.open(choice, `${picked.arch}.${picked.ending}`, {
        target: picked.target,
        arch: picked.arch,
      });
  }

  protected async render(
    { source, ...rest }: ViewQuery & Query,
    token: CancellationToken,
  ): Promise<string | string[]> {
    const params: EmitParams = { textDocument: { uri: source }, ...rest };
    const result = await this.client.sendRequest<EmitResult>(Requests.Emit, params, token);
    return result.text ?? [`This cannot be lowered for ${result.arch}.`, ...reasonsIn(result)];
  }
}
