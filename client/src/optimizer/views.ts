import type { CancellationToken } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type OptimizeParams, type OptimizeResult } from '../../../server/src/lsp/protocol';
import type { KernelChoice } from '../kernel-choice';
import { LiveViews, reasonsIn, type ViewQuery } from '../live-views';

interface Query {
  /** 0 for the IR as Tile IR is lowered to it. */
  readonly level?: 0;
}

/** The optimized IR of a kernel. */
export class OptimizedViews extends LiveViews<Query> {
  constructor(private readonly client: LanguageClient) {
    super('warplens-optimized');
  }

  show(choice: KernelChoice, level?: 0): Promise<void> {
    return this.open(choice, level === 0 ? 'nvvm.ll' : 'optimized.ll', { level });
  }

  protected async render(
    { source, kernel, level }: ViewQuery & Query,
    token: CancellationToken,
  ): Promise<string | string[]> {
    const params: OptimizeParams = { textDocument: { uri: source }, kernel, level };
    const result = await this.client.sendRequest<OptimizeResult>(Requests.Optimize, params, token);
    return (
      result.ir ?? [
        `This cannot be ${level === 0 ? 'lowered' : 'optimized'} for ${result.arch}.`,
        ...reasonsIn(result),
      ]
    );
  }
}
