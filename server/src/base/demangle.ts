// Reads the names that C++ and Rust compilers give to symbols, with the Firefox Profiler's demangler.
import * as bindings from 'gecko-profiler-demangle/index_bg.js';

/** Its time and stack grow with the name, and no real one is longer. */
const longestName = 4096;

let readCode: (() => Uint8Array) | undefined;
let isStarted = false;

/** The code is read and compiled when the first mangled name is met. */
export function provideDemangler(read: () => Uint8Array): void {
  readCode = read;
}

function start(code: Uint8Array): void {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), { './index_bg.js': bindings });
  bindings.__wbg_set_wasm(exports);
  exports.__wbindgen_start?.();
  isStarted = true;
}

/** Absent if the name is not mangled. */
export function demangle(name: string): string | undefined {
  if (!readCode || !/^_[ZR]/.test(name) || name.length > longestName) return undefined;
  if (!isStarted) start(readCode());
  const readable = bindings.demangle_any(name);
  // What it cannot read comes back without its first underscore.
  return readable === name || readable === name.slice(1) ? undefined : readable;
}
