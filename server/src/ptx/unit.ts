import type { Span } from '../base/span';
import type { DataLayout } from '../ir/layout';
import type { Global, Module } from '../ir/module';
import type { Names } from './names';
import type { SchedulingOptions } from './scheduling/strategies';
import type { SourceLocations } from './source-locations';
import type { Target } from './target';

/** What all the functions and variables of one compilation share. */
export interface Unit {
  readonly module: Module;
  readonly layout: DataLayout;
  readonly names: Names;
  readonly target: Target;
  readonly locations: SourceLocations;
  readonly scheduling: Required<SchedulingOptions>;
  /** If present, registers are allocated. */
  readonly allocation?: AllocationOptions;
}

export interface AllocationOptions {
  /** It lowers the budget that the GPU and the launch bounds give. */
  readonly maxRegisters?: number;
}

export interface Line {
  readonly text: string;
  readonly origin?: Span;
}

/** The PTX of one global. */
export interface Translation {
  readonly lines: readonly Line[];
  /** The globals that it names. */
  readonly references: ReadonlySet<Global>;
}
