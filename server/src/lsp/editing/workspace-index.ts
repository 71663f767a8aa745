// The functions and variables of files that are not open. It reads their first lines only, and parses nothing.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { Range, type CancellationToken } from 'vscode-languageserver';
import { demangle } from '../../base/demangle';
import { splitLines } from '../../base/span';
import { inputLimits } from '../../engine';
import { unquoteName } from '../../ir/names';
import { namePattern } from '../../syntax/lexical';
import { readTextFile } from '../../toolchain/text-files';

const mostEntries = 50_000;
const mostFiles = 2000;
const definition = new RegExp(
  String.raw`^\s*((?:define|func\.func|(?:cuda_tile\.)?entry)\s[^@]*)?(@${namePattern})\s*[(=]`,
);

interface IndexedFile {
  readonly file: string;
  readonly stamp: string;
  readonly symbols: readonly { readonly name: string; readonly isFunction: boolean; readonly range: Range }[];
}

async function filesUnder(folders: readonly string[]): Promise<string[]> {
  const [pending, files]: [string[], string[]] = [[...folders], []];
  let seen = 0;
  for (const folder of pending) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (++seen > mostEntries || files.length === mostFiles) return files;
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      if (entry.isDirectory()) pending.push(path.join(folder, entry.name));
      else if (entry.isFile() && /\.(ll|llir|tile)$/i.test(entry.name))
        files.push(path.join(folder, entry.name));
    }
  }
  return files;
}

function symbolsIn(text: string): IndexedFile['symbols'] {
  return splitLines(text).flatMap((code, line) => {
    const [whole, header, written] = (code.includes('@') && definition.exec(code)) || [];
    if (!whole || !written || (!header && !whole.endsWith('='))) return [];
    const start = whole.indexOf(written);
    const name = demangle(unquoteName(written.slice(1))) ?? written;
    return {
      name,
      isFunction: header !== undefined,
      range: Range.create(line, start, line, start + written.length),
    };
  });
}

export class WorkspaceIndex {
  private files = new Map<string, IndexedFile>();

  /** A file that cannot be read has none. */
  async symbolsUnder(folders: readonly string[], token: CancellationToken): Promise<IndexedFile[]> {
    const current = new Map<string, IndexedFile>();
    for (const file of await filesUnder(folders)) {
      if (token.isCancellationRequested) return [];
      const stamp = await stat(file).then(
        ({ mtimeMs, size }) => `${mtimeMs} ${size}`,
        () => '',
      );
      let indexed = this.files.get(file);
      if (indexed?.stamp !== stamp)
        indexed = {
          file,
          stamp,
          symbols: await readTextFile(file, inputLimits.characters).then(symbolsIn, () => []),
        };
      this.files.set(file, indexed);
      current.set(file, indexed);
    }
    this.files = current;
    return [...current.values()];
  }
}
