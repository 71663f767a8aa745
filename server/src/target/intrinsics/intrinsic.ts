import type { Requirement } from '../gpus';

/** How a result can differ between the threads of a block. */
export type ResultVariance =
  | 'operands' // as much as its operands do
  | 'block' // the same in the whole block
  | 'warp' // the same in a warp
  | 'masked-warp' // the same in a warp if the member mask is full (vote, redux)
  | 'source-lane' // shfl.idx: the same in a warp if the mask is full and the lane, operand 2, is
  | 'thread'
  | 'unknown';

/** A barrier for the threads of a block. */
interface BarrierFacts {
  /** All threads that take part must reach the same instruction. */
  readonly aligned: boolean;
  /** It has a thread count, so it need not be for the whole block. */
  readonly counted: boolean;
  /** The operand that holds the barrier's number; without one, the number is 0. */
  readonly idOperand?: number;
}

/** A WMMA load or store. Its pointer is operand 0. */
export interface MatrixAccessFacts {
  readonly role: 'a' | 'b' | 'c' | 'd';
  readonly rows: number;
  readonly columns: number;
  readonly elementBits: number;
  /** A fixed layout, or the operand that selects it (0 is row-major, 1 column-major). */
  readonly layout: 'row' | 'col' | { readonly operand: number };
  /** Absent where the stride is implied. */
  readonly strideOperand?: number;
}

export interface Intrinsic {
  /** Without the suffixes of overloaded types. */
  readonly name: string;
  /** One sentence for users. */
  readonly summary: string;
  /** `marker` calls emit no code; `trap` ends the launch and `exit` the thread. */
  readonly effects: 'none' | 'marker' | 'read' | 'write' | 'trap' | 'exit';
  readonly convergent: boolean;
  readonly variance: ResultVariance;
  /** Pointer operands that it writes through. */
  readonly writesOperands?: readonly number[];
  /** The PTX special register that it reads, such as `tid.x`. */
  readonly specialRegister?: string;
  /** The operand that holds the member mask, where that is not operand 0 (`redux`). */
  readonly maskOperand?: number;
  readonly barrier?: BarrierFacts;
  readonly matrixAccess?: MatrixAccessFacts;
  /** Calls add the names of types to `name`. */
  readonly overloaded?: boolean;
  /** Absent where the types are not known for certain. */
  readonly signature?: Signature;
  /** Those that earlier compilers had under this name. */
  readonly olderSignatures?: readonly Signature[];
  readonly requires?: Requirement;
  /** What it needs besides, if its last operand has a range and is at least `from`. */
  readonly option?: { readonly from: number; readonly requires: Requirement };
  /**
   * Its PTX, where that is a fixed list of instructions, separated by `;`. Otherwise the back end
   * lowers it with code, or refuses it. An opcode alone takes the result, then every operand.
   *
   * - `$2` is operand 2, and `$2..5` the operands 2 to 5.
   * - `$d` is the whole result, and `$d1` its member 1.
   * - `$p`, `$b`, `$h`, `$r`, `$w` and `$q` are temporaries of 1, 8, 16, 32, 64 and 128 bits; `$r2` is another.
   * - `<space:0>` is the state space of pointer 0 with its dot, and `<bits:0>` is its width.
   * - `<type:1:i32=a/i64=b>` is `a` or `b` by the type of operand 1, or with `d` of the result. Other types are refused.
   * - `<3:a/b>` is `a` if the constant operand 3 is 0, and `b` if it is 1. `!` is no choice.
   */
  readonly ptx?: string;
}

/** The values that an operand may have, if it is a constant. */
export interface ConstantRange {
  readonly least: number;
  readonly most: number;
  readonly step: number;
}

/**
 * Types are named as in overload suffixes: `i32`, `v2f16`, `p3`.
 *
 * - `p0|p3` is either, and `b32` is an `i32` that PTX wants in a register.
 * - `p` is any pointer and `any` any value. `int`, `float` and `address` may be vectors; `ints`, `floats`
 *   and `vector` must be. `evenBytes` is an `int` of an even number of bytes.
 * - `=0` is the type of operand 0 and `[0]` its element. `i1^0` is an `i1` for each element of operand 0.
 * - `!` marks a constant. A last parameter with `?` is missing in older IR, and then is 0.
 */
export interface Signature {
  readonly parameters: readonly string[];
  /** By parameter. */
  readonly ranges: readonly (ConstantRange | undefined)[];
  /** Several results are the members of a struct. */
  readonly results: readonly string[];
}
