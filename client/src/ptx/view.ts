import { CancellationTokenSource, Uri } from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { Requests, type PtxParams, type PtxResult, type SassResult } from '../../../server/src/lsp/protocol';
import { fileNameOf, findOpenDocument } from '../editors';
import { messageOf } from '../notifications';
import type { ViewAddress } from './address';

const debounceMilliseconds = 120;
/** Dimming at once would flicker with every key. */
const dimMilliseconds = 400;
const mostReasons = 20;

type Content = Pick<PtxResult, 'sourceLines'> & { readonly text: string };

function explanation(lines: readonly string[]): Content {
  const comments = lines.flatMap((line) => line.split(/[\r\n]+/)).map((line) => `// ${line}\n`);
  return { text: comments.join(''), sourceLines: [] };
}

/** The PTX or SASS of one kernel, or the reason why there is none, kept up with its source. */
export class PtxView {
  text = '// Compiling…\n';
  /** Whether the text has lagged behind the source for long enough to say so. */
  lagging = false;
  readonly source: Uri;
  private readonly product: string;
  private sourceLines: PtxResult['sourceLines'] = [];
  private request: CancellationTokenSource | undefined;
  private debounce: NodeJS.Timeout | undefined;
  private dimming: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly address: ViewAddress,
    private readonly onChange: () => void,
  ) {
    this.source = Uri.parse(address.source);
    this.product = address.isSass ? 'SASS' : 'PTX';
  }

  /** The lines of the text that came from the source's lines `first` to `last`. */
  linesFrom(first: number, last: number): number[] {
    return this.sourceLines.flatMap((line, index) =>
      line !== null && first <= line && line <= last ? [index] : [],
    );
  }

  /** The lines of the source that the text's lines `first` to `last` came from. */
  originsOf(first: number, last: number): number[] {
    return [...new Set(this.sourceLines.slice(first, last + 1))].filter((line) => line !== null);
  }

  refreshSoon(): void {
    this.cancel();
    this.sourceLines = [];
    this.debounce = setTimeout(() => void this.refresh(), debounceMilliseconds);
    this.dimming ??= setTimeout(() => {
      this.lagging = true;
      this.onChange();
    }, dimMilliseconds);
  }

  async refresh(): Promise<void> {
    this.cancel();
    const request = (this.request = new CancellationTokenSource());
    const content = await this.compile(request).catch((error: unknown) =>
      explanation([`No ${this.product}: ${messageOf(error)}`]),
    );
    if (request.token.isCancellationRequested) return;
    clearTimeout(this.dimming);
    this.dimming = this.request = undefined;
    this.lagging = false;
    this.text = content.text;
    this.sourceLines = content.sourceLines;
    this.onChange();
  }

  dispose(): void {
    this.cancel();
    clearTimeout(this.dimming);
  }

  private cancel(): void {
    clearTimeout(this.debounce);
    this.request?.cancel();
  }

  private async compile({ token }: CancellationTokenSource): Promise<Content> {
    const name = fileNameOf(this.source);
    if (!findOpenDocument(this.source))
      return explanation([`No ${this.product}: ${name} is closed. Open it to go on.`]);
    const { source, isSass, ...choices } = this.address;
    const params: PtxParams = { textDocument: { uri: source }, ...choices };
    const result = await this.client.sendRequest<PtxResult | SassResult>(
      isSass ? Requests.Sass : Requests.Ptx,
      params,
      token,
    );
    const { arch, sourceLines, diagnostics } = result;
    const text = 'sass' in result ? result.sass : result.ptx;
    if (text !== null) return { text, sourceLines };
    const reasons = diagnostics.map(({ range, message }) => `  line ${range.start.line + 1}: ${message}`);
    const more = reasons.length > mostReasons ? [`  and ${reasons.length - mostReasons} more`] : [];
    return explanation([
      `No ${this.product}: ${name} cannot be compiled for ${arch}.`,
      ...reasons.slice(0, mostReasons),
      ...more,
    ]);
  }
}
