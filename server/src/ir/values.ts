import type { Span } from '../base/span';
import type { Attributes } from './attributes';
import type { Instruction, Operation } from './instructions';
import type { Metadata } from './metadata';
import type { ArrayType, FloatType, IntegerType, PointerType, Type } from './types';

export type Value = Local | Constant | InlineAsm | MetadataOperand;

/** A value that belongs to one function, and so has a use list. */
export type Local = Argument | Instruction;

export type Constant =
  | IntegerConstant
  | FloatConstant
  | FillConstant
  | AggregateConstant
  | BytesConstant
  | GlobalAddress
  | ConstantExpression
  | ForeignConstant;

export interface Argument {
  readonly kind: 'argument';
  readonly type: Type;
  name: string;
  readonly index: number;
  attributes: Attributes;
  readonly span: Span;
  /** One entry for each operand that is this value. */
  readonly users: Instruction[];
}

export interface IntegerConstant {
  readonly kind: 'integer';
  readonly type: IntegerType;
  /** Signed, so `i1 true` is -1. */
  readonly value: bigint;
}

export interface FloatConstant {
  readonly kind: 'float';
  readonly type: FloatType;
  /** The encoding in the type's own format. */
  readonly bits: bigint;
}

/** `zero` is `zeroinitializer`, `null` or `none`. A zero integer or float has its own kind instead. */
export interface FillConstant {
  readonly kind: 'zero' | 'undef' | 'poison';
  readonly type: Type;
}

/** A struct, array or vector. The reader expands `splat`. */
export interface AggregateConstant {
  readonly kind: 'aggregate';
  readonly type: Type;
  readonly elements: readonly Constant[];
}

export interface BytesConstant {
  readonly kind: 'bytes';
  readonly type: ArrayType;
  readonly bytes: Uint8Array;
}

/**
 * Names its global instead of pointing at it, so that a function's IR outlives edits to the rest
 * of the module. An intrinsic may be called undeclared, and is then absent from `Module.globals`.
 */
export interface GlobalAddress {
  readonly kind: 'global';
  readonly type: PointerType;
  readonly name: string;
}

export type ConstantExpression = Operation & {
  readonly kind: 'expression';
  readonly type: Type;
  readonly operands: readonly Constant[];
  readonly flags: ReadonlySet<string>;
};

/** `blockaddress`, `no_cfi` and other constants that no GPU code can use; kept as written. */
export interface ForeignConstant {
  readonly kind: 'foreign';
  readonly type: Type;
  readonly text: string;
}

export interface InlineAsm {
  readonly kind: 'asm';
  readonly type: PointerType;
  readonly template: string;
  readonly constraints: string;
  /** `sideeffect` and the like. */
  readonly flags: ReadonlySet<string>;
}

/** An argument of type `metadata`. A value that it wraps is not a use. */
export interface MetadataOperand {
  readonly kind: 'metadata';
  readonly type: Type;
  readonly metadata: Metadata;
}

export function isLocal(value: Value): value is Local {
  return value.kind === 'instruction' || value.kind === 'argument';
}

export function isConstant(value: Value): value is Constant {
  return !isLocal(value) && value.kind !== 'asm' && value.kind !== 'metadata';
}

export function integerConstant(type: IntegerType, value: bigint | number): IntegerConstant {
  return { kind: 'integer', type, value: BigInt.asIntN(type.bits, BigInt(value)) };
}

export function zeroOf(type: Type): Constant {
  if (type.kind === 'integer') return integerConstant(type, 0);
  return type.kind === 'float' ? { kind: 'float', type, bits: 0n } : { kind: 'zero', type };
}

/** The names of the globals whose addresses are in a value, at any depth of a constant. */
export function globalsIn(value: Value, found = new Set<string>()): Set<string> {
  if (value.kind === 'global') found.add(value.name);
  else if (value.kind === 'aggregate') for (const element of value.elements) globalsIn(element, found);
  else if (value.kind === 'expression') for (const operand of value.operands) globalsIn(operand, found);
  return found;
}
