// Repeats the findings of open IR in the workspace's source files that it was compiled from.
import { unwatchFile, watchFile } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DiagnosticSeverity, Range, type Diagnostic as LspDiagnostic } from 'vscode-languageserver';
import { getOrCreate } from '../base/collections';
import type { Diagnostic } from '../base/diagnostic';
import { staleRemark } from '../base/source-lines';
import { readSourceFile } from '../toolchain/source-files';
import { toLspDiagnostic } from './diagnostics';
import type { OpenDocument } from './documents';
import type { Services } from './services';
import { fileOf, noteAt, noteOfFrame, type SourceLink, type SourceLinks } from './source-links';

const pollMilliseconds = 500;

/** These files have diagnostics of their own, which must not be replaced. */
const ownEndings = /\.(ll|llir|tile|mlir|ptx)$/i;

interface Shown {
  readonly byUri: ReadonlyMap<string, readonly LspDiagnostic[]>;
  stopWatching(): void;
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

export function provideSourceDiagnostics({ connection, client, documents, diagnostics }: Services): void {
  const shown = new Map<OpenDocument, Shown>();
  const published = new Map<string, readonly LspDiagnostic[]>();

  const isMarkable = ({ file, uri }: SourceLink): boolean =>
    client.folders.some((folder) => isInside(folder, file)) && !ownEndings.test(file) && !documents.find(uri);

  /** The whole line: a compiler's column counts bytes, and says nothing of where the expression ends. */
  const rangeOfLine = (lines: readonly string[], wanted: number): Range => {
    const line = Math.min(wanted, lines.length - 1);
    const text = (lines[line] ?? '').trimEnd();
    return Range.create(
      line,
      text.length - text.trimStart().length,
      line,
      client.unitsIn?.(text) ?? text.length,
    );
  };

  /** Each finding goes to its innermost frame in the workspace, and so to the user's call of a library. */
  const marksOf = (irUri: string, found: readonly Diagnostic[], links: SourceLinks): Shown['byUri'] => {
    const byUri = new Map<string, LspDiagnostic[]>();
    const texts = new Map<string, string[]>();
    for (const diagnostic of found) {
      const frames = links.of(diagnostic.source);
      const home = frames.find(isMarkable);
      if (!home) continue;
      const lines = getOrCreate(texts, home.file, () =>
        (readSourceFile(home.file)?.toString() ?? '').replace(/^\ufeff/, '').split(/\r\n?|\n/),
      );
      const notes = diagnostic.related.map(({ range, message, source }) => {
        const link = links.of(source).find(isMarkable);
        return link ? noteAt(link, message) : { location: { uri: irUri, range }, message };
      });
      getOrCreate(byUri, home.uri, () => []).push({
        ...toLspDiagnostic(irUri, diagnostic),
        ...(home.isStale && {
          message: `(${staleRemark}) ${diagnostic.message}`,
          severity: diagnostic.severity === 'hint' ? DiagnosticSeverity.Hint : DiagnosticSeverity.Information,
        }),
        range: rangeOfLine(lines, home.line),
        relatedInformation: [
          ...notes,
          ...frames.filter((frame) => frame !== home).map(noteOfFrame),
          { location: { uri: irUri, range: diagnostic.range }, message: 'found here, in the compiled code' },
        ],
      });
    }
    return byUri;
  };

  /** Unrolling and inlining repeat one line's finding many times. */
  const publish = (uri: string): void => {
    const distinct = new Map<string, LspDiagnostic>();
    for (const mark of [...shown.values()].flatMap(({ byUri }) => byUri.get(uri) ?? []))
      getOrCreate(distinct, `${mark.range.start.line} ${mark.code} ${mark.message}`, () => mark);
    const marks = [...distinct.values()];
    if (isDeepStrictEqual(marks, published.get(uri) ?? [])) return;
    if (marks.length > 0) published.set(uri, marks);
    else published.delete(uri);
    void connection.sendDiagnostics({ uri, diagnostics: marks });
  };

  const replace = (document: OpenDocument, next: Shown | undefined): void => {
    const last = shown.get(document);
    last?.stopWatching();
    if (next) shown.set(document, next);
    else shown.delete(document);
    for (const uri of new Set([...(last?.byUri.keys() ?? []), ...(next?.byUri.keys() ?? [])])) publish(uri);
  };

  diagnostics.on('publish', (document, found, links) => {
    const byUri = marksOf(document.uri, found, links);
    if (byUri.size === 0) return replace(document, undefined);
    // Writing either the source or the IR can change what is stale.
    const files = [document.uri, ...byUri.keys()].flatMap((uri) => fileOf(uri) ?? []);
    const refresh = (): void => diagnostics.schedule(document);
    for (const file of files) watchFile(file, { persistent: false, interval: pollMilliseconds }, refresh);
    replace(document, { byUri, stopWatching: () => files.forEach((file) => unwatchFile(file, refresh)) });
  });
  documents.on('close', (document) => replace(document, undefined));
}
