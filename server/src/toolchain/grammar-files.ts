import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { GrammarFiles } from '../syntax/parser';

/** The build puts the files beside the bundle. Run from source, they are where the checkout keeps them. */
function readWasm(folderInCheckout: string, name: string): Uint8Array {
  const bundled = path.join(__dirname, name);
  return readFileSync(
    existsSync(bundled) ? bundled : path.join(__dirname, '../../..', folderInCheckout, name),
  );
}

export function readGrammarFiles(): GrammarFiles {
  return {
    runtime: readWasm('node_modules/web-tree-sitter', 'web-tree-sitter.wasm'),
    grammar: readWasm('grammars/llvm', 'llvm.wasm'),
  };
}

export const readTileGrammar = (): Uint8Array => readWasm('grammars/tile', 'tile.wasm');

export const readDemangler = (): Uint8Array =>
  readWasm('node_modules/gecko-profiler-demangle', 'index_bg.wasm');
