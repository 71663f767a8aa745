import type { Diagnostic } from '../base/diagnostic';
import type { Counts } from '../simulator/counts';
import type { OptimizationLevel, PtxAnswer, PtxOptions, TargetOptions } from './answers';

export type { Counts };

/** PTX text, or an open IR document. */
export type Runnable = string | { ptx(options: PtxOptions): PtxAnswer };

export const defaultMaxSteps = 20_000_000;

export interface RunProgress {
  readonly finishedBlocks: number;
  readonly totalBlocks: number;
  /** Warp instructions so far, which is what `maxSteps` limits. */
  readonly steps: number;
}

export interface RunOptions extends TargetOptions {
  readonly level?: OptimizationLevel;
  /** 0, the default, runs threads in order. Any other number picks another order. */
  readonly seed?: number;
  /** The budget of warp instructions. */
  readonly maxSteps?: number;
  /** Polled many times a second; when it gives true, `Cancelled` is thrown. */
  readonly isCancelled?: () => boolean;
  /** Called as often as `isCancelled`, so throttle what it shows. */
  readonly onProgress?: (progress: RunProgress) => void;
}

/** From the `.loc` directives of PTX. The line counts from 1, as it does there. */
export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

export interface RunDiagnostic extends Diagnostic {
  readonly source?: SourceLine;
}

export interface LineCounts extends Counts {
  /** A line of the user's file, from 0. */
  readonly line: number;
  readonly source?: SourceLine;
}

export interface BufferResult {
  /** The argument's place in the launch's `args`. */
  readonly index: number;
  readonly type: string;
  /** As in a launch file: 64-bit integers and non-finite floats are strings. */
  readonly values: readonly (number | string)[];
}

export interface RunAnswer {
  /** Whether every thread ran to its end. After a fault, the rest shows the state at that moment. */
  readonly completed: boolean;
  readonly buffers: readonly BufferResult[];
  readonly stdout: string;
  /** Placed in the user's PTX or IR. */
  readonly diagnostics: readonly RunDiagnostic[];
  /** Placed in the launch file. If there is one, nothing ran. */
  readonly launchDiagnostics: readonly Diagnostic[];
  readonly counts: Counts;
  /** The lines that ran, in order. */
  readonly lines: readonly LineCounts[];
}

/** Simulates the launch. It blocks until the end, so an editor calls it in a worker. */
export declare function runKernel(program: Runnable, launchText: string, options?: RunOptions): RunAnswer;

/** The text of a launch file for the user to edit. Throws `UsageError` if there is no such kernel. */
export declare function launchTemplate(program: Runnable, kernel?: string): string;
