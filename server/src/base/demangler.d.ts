// The package's entry needs a bundler that links wasm, so its bindings are used directly. They come without types.
declare module 'gecko-profiler-demangle/index_bg.js' {
  export function __wbg_set_wasm(exports: object): void;
  export function demangle_any(name: string): string;
}

declare namespace WebAssembly {
  const Module: new (code: Uint8Array) => object;
  const Instance: new (module: object, imports: object) => { exports: Record<string, () => void> };
}
