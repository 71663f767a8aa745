import { MarkupKind, type Hover } from 'vscode-languageserver';
import { SourceDocument } from '../engine';
import { hoverInPtx } from './ptx-hover';
import { PtxText } from './ptx-text';
import { resourceHover } from './resource-hovers';
import type { Services } from './services';

export function provideHover(services: Services): void {
  const { connection, documents } = services;
  connection.onHover(async ({ textDocument, position }): Promise<Hover | null> => {
    const document = documents.find(textDocument.uri);
    const content = document?.content;
    if (content instanceof PtxText) return hoverInPtx(content.line(position.line), position);
    const options = document && services.settings.known(document);
    const answer = content instanceof SourceDocument ? content.hover(position, options) : undefined;
    if (!document || !answer) return null;
    const more = answer.subject && (await resourceHover(services, document, answer.subject));
    const value = more ? `${answer.markdown}\n\n${more}` : answer.markdown;
    return { range: answer.range, contents: { kind: MarkupKind.Markdown, value } };
  });
}
