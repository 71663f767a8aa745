import type { Module } from '../ir/module';
import { compileModule } from '../ptx/compile';
import type { Gpu } from '../target/gpus';
import type { PtxOptions } from './answers';

/** Optimizes well-formed IR and translates it. The module is only read. */
export function compileIr(module: Module, gpu: Gpu, options: PtxOptions): ReturnType<typeof compileModule> {
  return compileModule(module, { ...options, gpu });
}
