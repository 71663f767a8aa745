import { MarkupKind, type Hover } from 'vscode-languageserver';
import { SourceDocument } from '../engine';
import type { Services } from './services';

export function provideHover({ connection, documents }: Services): void {
  connection.onHover(({ textDocument, position }): Hover | null => {
    const content = documents.find(textDocument.uri)?.content;
    const answer = content instanceof SourceDocument ? content.hover(position) : undefined;
    if (!answer) return null;
    return { range: answer.range, contents: { kind: MarkupKind.Markdown, value: answer.markdown } };
  });
}
