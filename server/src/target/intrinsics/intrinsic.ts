/** How a result can differ between the threads of a block. */
export type ResultVariance =
  | 'operands' // as much as its operands do
  | 'block' // the same in the whole block
  | 'warp' // the same in a warp
  | 'masked-warp' // the same in a warp if the member mask, operand 0, is full (vote, redux)
  | 'source-lane' // shfl.idx: the same in a warp if the mask is full and the lane, operand 2, is
  | 'thread'
  | 'unknown';

/** A barrier for the threads of a block. */
export interface BarrierFacts {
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
  readonly barrier?: BarrierFacts;
  readonly matrixAccess?: MatrixAccessFacts;
}
