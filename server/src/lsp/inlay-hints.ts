import type { InlayHint } from 'vscode-languageserver';
import { spaceHints } from './editing/space-hints';
import { pressureHints } from './pressure-hints';
import { remarkHints } from './remarks';
import type { Services } from './services';

export function provideInlayHints(services: Services): void {
  services.connection.languages.inlayHint.on(async ({ textDocument, range }): Promise<InlayHint[]> => {
    const document = services.documents.find(textDocument.uri);
    if (!document) return [];
    return (
      await Promise.all(
        [spaceHints, remarkHints, pressureHints].map((hints) => hints(services, document, range)),
      )
    ).flat();
  });
}
