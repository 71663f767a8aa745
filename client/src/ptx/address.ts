import { Uri } from 'vscode';
import type { PtxParams } from '../../../server/src/lsp/protocol';
import { viewTitle } from '../editors';

export const scheme = 'warplens-ptx';

/** How a view differs from the document's own target and level. */
export type Variant = Pick<PtxParams, 'arch' | 'level' | 'compiler'>;

/** What a view's URI holds in its query. */
export interface ViewAddress extends Variant {
  readonly source: string;
  readonly kernel?: string;
  /** It shows the SASS in place of the PTX. */
  readonly isSass?: boolean;
}

export function uriOf({ source, kernel, arch, level, compiler, isSass }: ViewAddress): Uri {
  const title = viewTitle(Uri.parse(source), kernel);
  const query = JSON.stringify({ source, kernel, arch, level, compiler, isSass });
  return Uri.from({ scheme, path: `/${title}.${isSass ? 'sass.txt' : 'ptx'}`, query });
}

/** Absent unless it is a view's. */
export function addressOf(uri: Uri | undefined): ViewAddress | undefined {
  return uri?.scheme === scheme ? (JSON.parse(uri.query) as ViewAddress) : undefined;
}
