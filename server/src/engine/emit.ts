// What a file of Tile IR becomes on each target.
import { errorAt, toDiagnostics, type Diagnostic } from '../base/diagnostic';
import { UsageError } from '../base/errors';
import type { LaunchPlan } from '../tile/lower';
import type { PtxOptions } from './answers';
import { chipToEmitFor, type EmitTarget } from './emit-targets';
import type { SourceDocument } from './source-document';
import { kernelsToCompile } from './tile-compile';
import { TileDocument } from './tile-document';

export interface EmitOptions extends PtxOptions {
  readonly target: EmitTarget;
  /** For `cuda-tile`: the form that `tileiras` reads, in place of text. */
  readonly bytecode?: boolean;
}

export interface EmitAnswer {
  /** Bytes only with `bytecode`. Absent if the code cannot be lowered; `diagnostics` then says why. */
  readonly output: string | Uint8Array | undefined;
  readonly arch: string;
  /** By kernel. CUDA Tile IR has none, as its own compiler chooses the threads. */
  readonly launches: ReadonlyMap<string, LaunchPlan>;
  /** Only what stopped the lowering. */
  readonly diagnostics: readonly Diagnostic[];
}

export function emit(document: SourceDocument, options: EmitOptions): EmitAnswer {
  const { target, kernel, bytecode } = options;
  if (!(document instanceof TileDocument))
    throw new UsageError('only Tile IR can be lowered for several targets; LLVM IR compiles to PTX alone');
  if (bytecode && target !== 'cuda-tile') throw new UsageError('only the target cuda-tile has a bytecode');
  const snapshot = document.snapshot();
  const arch = chipToEmitFor(target, snapshot, kernelsToCompile(snapshot, kernel), options).name;
  if (target !== 'ptx') {
    const gap = errorAt(snapshot.top, 'backend-gap', `there is no lowering for ${target}`);
    return { output: undefined, arch, launches: new Map(), diagnostics: toDiagnostics([gap]) };
  }
  const { ptx, diagnostics } = document.ptx({ ...options, arch });
  return { output: ptx, arch, launches: document.translatable({ ...options, arch }).launches, diagnostics };
}
