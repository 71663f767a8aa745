import type { Random } from './random';
import type { Label, Value, Variable, Writer } from './writer';

export const integerTypes = ['i32', 'i32', 'i32', 'i64', 'i16', 'i8'];

export const areaBytes = 32;
export const recordType = '%record';
export const recordBody = '{ i32, i16, i8, i8, i64, [4 x i32] }';

/** 32 initialized bytes, aligned to 16, that no other thread writes. If they are writable, none reads them. */
export interface Area {
  readonly pointer: Value;
  readonly isWritable: boolean;
  /** Certainly global or shared memory. */
  readonly takesAtomics?: boolean;
  /** Its offsets stay constant and its address stays here, so that it can be split into registers. */
  readonly isPlain?: boolean;
  /** Areas with different roots never overlap. One with none may overlap any. */
  readonly root?: string;
}

export interface Callee {
  readonly name: string;
  readonly result: string;
  readonly scalars: readonly string[];
  /** The attributes of each of its pointers. */
  readonly pointers: readonly string[];
  readonly isConvergent: boolean;
  /** The most times that one of its statements runs in a call. */
  readonly trips: number;
}

export interface Loop {
  readonly exit: Label;
  readonly latch: Label;
  /** All threads must leave it together. */
  readonly isUniform: boolean;
}

/** What code at one place may use. Every value in it dominates that place. */
export interface Scope {
  readonly random: Random;
  readonly out: Writer;
  readonly threads: number;
  readonly callees: readonly Callee[];
  /** How likely a new variable is to live in an alloca. */
  readonly inMemory: number;
  readonly variables: readonly Variable[];
  /** Each holds a generic pointer to a writable area. */
  readonly pointerVariables: readonly Variable[];
  readonly areas: readonly Area[];
  readonly values: Value[];
  /** Values of type `i32` that all threads of a block share. */
  readonly uniforms: readonly Value[];
  /** Loop counters, which are never negative, and their largest values. */
  readonly counters: readonly { readonly value: Value; readonly most: number }[];
  /** Instructions without effects that may be written again. */
  readonly repeatable: Value[];
  /** The buffer that all threads update with commutative atomics, where it can be reached. */
  readonly totals: Value | undefined;
  /** All threads of the block come here together. */
  readonly isConverged: boolean;
  /** A barrier or shuffle may follow, so a thread must not return alone. */
  readonly returnsTogether: boolean;
  /** Ends the current block by leaving the function. */
  readonly leave: (scope: Scope) => void;
  readonly loop: Loop | undefined;
  readonly depth: number;
  /** The most times that this place runs. */
  readonly trips: number;
  /** The function's length at which statements stop nesting, and the largest `trips` in it so far. */
  readonly budget: { lines: number; trips: number };
}

/** The scope of a block that this one dominates. What is computed there stays there. */
export function nested(scope: Scope, changes: Partial<Scope> = {}): Scope {
  return {
    ...scope,
    values: [...scope.values],
    repeatable: [...scope.repeatable],
    depth: scope.depth + 1,
    ...changes,
  };
}
