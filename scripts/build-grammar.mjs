// Rebuilds the wasm of each grammar; with --check, only fails if a committed file differs.
// Needs `tree-sitter` and `clang-22` (with lld) on PATH. TREE_SITTER and CLANG name other copies.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const grammars = fileURLToPath(new URL('../grammars', import.meta.url));

/** On a main lexer of thousands of states, clang takes tens of gigabytes and never ends. */
const mostLexerStates = 400;

function run(program, args, cwd) {
  execFileSync(program, args, { cwd, stdio: 'inherit', timeout: 60_000, killSignal: 'SIGKILL' });
}

function refuseLargeLexer(parserSource) {
  const lexer = /^static bool ts_lex\([^]*?^}/m.exec(parserSource)[0];
  const states = lexer.match(/^ {4}case \d+:/gm).length;
  if (states > mostLexerStates) {
    throw new Error(`the main lexer has ${states} states; spell keywords as strings that \`word\` matches`);
  }
}

function build(name, folder) {
  fs.cpSync(path.join(grammars, name), folder, { recursive: true });
  run(process.env.TREE_SITTER ?? 'tree-sitter', ['generate'], folder);
  refuseLargeLexer(fs.readFileSync(path.join(folder, 'src/parser.c'), 'utf8'));
  // The parser includes this header but needs no C library.
  fs.writeFileSync(path.join(folder, 'src/stdlib.h'), '#include <stddef.h>\n');
  const flags = `--target=wasm32-unknown-unknown -ffreestanding -nostdlib -Os -fPIC -fvisibility=hidden -Isrc
    -shared -Wl,--no-entry -Wl,--allow-undefined -Wl,--experimental-pic -Wl,--strip-all --no-wasm-opt
    -Wl,--export=tree_sitter_${name} src/parser.c -o built.wasm`;
  run(process.env.CLANG ?? 'clang-22', flags.split(/\s+/), folder);
  return fs.readFileSync(path.join(folder, 'built.wasm'));
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'warplens-grammar-'));
try {
  for (const name of fs.readdirSync(grammars)) {
    const wasm = build(name, path.join(folder, name));
    const committed = path.join(grammars, name, `${name}.wasm`);
    if (!process.argv.includes('--check')) fs.writeFileSync(committed, wasm);
    else if (!wasm.equals(fs.readFileSync(committed))) {
      throw new Error(`grammars/${name}/${name}.wasm is stale; run \`npm run grammar\``);
    }
  }
} catch (error) {
  console.error(`build-grammar: ${error.message}`);
  process.exitCode = 1;
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
