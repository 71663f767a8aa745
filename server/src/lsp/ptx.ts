import type { CancellationToken } from 'vscode-languageserver';
import { Cancelled } from '../base/errors';
import { untilCancelled } from './cancellation';
import { toLspDiagnostic } from './diagnostics';
import { asResponseError } from './failures';
import { Requests, type PtxParams, type PtxResult } from './protocol';
import { compileWithOther, provideCompilers } from './ptx-compilers';
import { providePtxExplanations } from './ptx-hover';
import { checkedLevel, provideTarget } from './ptx-target';
import type { Services } from './services';

async function compile(services: Services, params: PtxParams, token: CancellationToken): Promise<PtxResult> {
  const { documents, settings, compiler } = services;
  const document = documents.require(params.textDocument.uri);
  const level = checkedLevel(params.level);
  const other = params.compiler === 'warplens' ? undefined : params.compiler;

  // An edit cancels the work and starts it again, so the answer is for the text as last edited.
  while (!token.isCancellationRequested && documents.isOpen(document)) {
    const chosen = await settings.latest(document);
    // Some clients send null for what they leave out.
    const input = { ...chosen, kernel: params.kernel ?? undefined, arch: params.arch ?? chosen.arch, level: level ?? chosen.level };
    const result = await untilCancelled({ documents, document, token }, ['change', 'close'], (signal) =>
      (other ? compileWithOther(services, other, document, input, signal) : compiler.perform({ document, name: 'ptx', input, signal })).then(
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
  for (const provide of [provideCompilers, provideTarget, providePtxExplanations]) provide(services);
  services.connection.onRequest(Requests.Ptx, (params: PtxParams, token: CancellationToken) =>
    compile(services, params, token).catch(asResponseError),
  );
}
