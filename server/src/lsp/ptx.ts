import type { CancellationToken } from 'vscode-languageserver';
import { Cancelled, UsageError } from '../base/errors';
import { untilCancelled } from './cancellation';
import { toLspDiagnostic } from './diagnostics';
import { asResponseError } from './failures';
import { Requests, type PtxParams, type PtxResult } from './protocol';
import type { Services } from './services';

async function compile(services: Services, params: PtxParams, token: CancellationToken): Promise<PtxResult> {
  const { documents, settings, compiler } = services;
  const document = documents.require(params.textDocument.uri);
  // Some clients send null for what they leave out.
  const [kernel, arch, level] = [
    params.kernel ?? undefined,
    params.arch ?? undefined,
    params.level ?? undefined,
  ];
  if (![undefined, 0, 1, 2, 3].includes(level)) throw new UsageError('level must be 0, 1, 2 or 3');

  // An edit cancels the work and starts it again, so the answer is for the text as last edited.
  while (!token.isCancellationRequested && documents.isOpen(document)) {
    const input = { ...(await settings.latest(document)), kernel, arch, level };
    const result = await untilCancelled({ documents, document, token }, ['change', 'close'], (signal) =>
      compiler.perform({ document, name: 'ptx', input, signal }).then(
        (answer) => (signal.aborted ? undefined : answer),
        (error: unknown) => (signal.aborted ? undefined : Promise.reject(error)),
      ),
    );
    if (!result) continue;
    const { ptx = null, arch: chosenArch, sourceLines, diagnostics } = result.output;
    const reasons = diagnostics.map((diagnostic) => toLspDiagnostic(document.uri, diagnostic));
    return { version: result.version, ptx, arch: chosenArch, sourceLines, diagnostics: reasons };
  }
  throw new Cancelled();
}

export function providePtx(services: Services): void {
  services.connection.onRequest(Requests.Ptx, (params: PtxParams, token: CancellationToken) =>
    compile(services, params, token).catch(asResponseError),
  );
}
