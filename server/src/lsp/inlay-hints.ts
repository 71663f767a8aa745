import type { InlayHint } from 'vscode-languageserver';
import { pressureHints } from './pressure-hints';
import type { Services } from './services';

export function provideInlayHints(services: Services): void {
  services.connection.languages.inlayHint.on(async ({ textDocument, range }): Promise<InlayHint[]> => {
    const document = services.documents.find(textDocument.uri);
    return document ? pressureHints(services, document, range) : [];
  });
}
