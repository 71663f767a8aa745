import type { ControlFlow } from '../analysis/control-flow';
import type { SimpleLoop } from '../analysis/loop-nests';
import type { IrFunction } from '../ir/module';
import type { Workspace } from './workspace';

export interface FunctionContext {
  readonly fn: IrFunction;
  readonly module: Workspace;
  /** Dominators and loops, kept until a pass that does not preserve them changes the function. */
  flow(): ControlFlow;
  /** For a pass that changes edges and then asks again. */
  invalidate(): void;
}

interface Described {
  /** As `--passes` takes it. */
  readonly name: string;
  readonly summary: string;
}

/** Each `run` tells whether it changed anything. */
export interface FunctionPass extends Described {
  readonly kind: 'function';
  readonly preserves: 'control-flow' | 'nothing';
  run(context: FunctionContext): boolean;
}

/** It gets inner loops first. It may change its loop and the edges into and out of it, but no other loop. */
export interface LoopPass extends Described {
  readonly kind: 'loop';
  readonly preserves: 'control-flow' | 'nothing';
  /** What it gives is run on each loop of one round. */
  start(context: FunctionContext): (loop: SimpleLoop) => boolean;
}

export interface ModulePass extends Described {
  readonly kind: 'module';
  run(module: Workspace): boolean;
}

export type Pass = FunctionPass | LoopPass | ModulePass;

/** Runs `then` only where `pass` changed the function, and both again while that goes on. */
export interface Followed {
  readonly kind: 'followed';
  readonly pass: FunctionPass | LoopPass;
  readonly then: readonly FunctionStep[];
  readonly rounds: number;
}

export type FunctionStep = FunctionPass | LoopPass | Followed;

/** A list of function steps takes each function through all of them, callees before their callers. */
export type Pipeline = readonly (ModulePass | readonly FunctionStep[])[];
