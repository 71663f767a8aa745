// One model for both dialects. An op has its `cuda_tile` name and roles wherever that dialect has the op, so
// `arith.divsi` is `divi` with a signedness; the rest keep their `tile.` names.
import { at } from '../../base/collections';
import type { Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { isInteger } from './elements';
import type { Mesh } from './mesh';
import type { Dialect, TileType, Type } from './types';

/** Constants are lists of the elements' bits. */
export type Attribute = string | number | boolean | readonly number[] | readonly string[] | readonly bigint[];
export type Attributes = ReadonlyMap<string, Attribute>;

export interface TileValue {
  /** With its `%`; empty for a result that is not named. */
  readonly name: string;
  readonly type: Type;
  readonly span: Span;
  /** Absent for a parameter of a function or region. */
  readonly definition?: Op;
  /** One entry for each operand that is this value. */
  readonly users: Op[];
  /** A function's parameter may have `tile.shape` and `tile.dims`. */
  readonly attributes?: Attributes;
}

export interface Region {
  readonly parameters: readonly TileValue[];
  /** A last bare `yield`, `continue` or `return` may be missing. */
  readonly ops: readonly Op[];
}

export interface Op {
  readonly name: string;
  /** The name in the text. */
  readonly written: string;
  /** By role, such as `lhs` or `index`. */
  readonly operands: ReadonlyMap<string, readonly TileValue[]>;
  readonly attributes: Attributes;
  readonly results: readonly TileValue[];
  readonly regions: readonly Region[];
  /** The statement, without its regions. */
  readonly span: Span;
  /** For quick fixes: each attribute's value by its name, and each role's stated type as `:role`. */
  readonly places: ReadonlyMap<string, Span>;
}

export interface TileFunction {
  /** Empty for a fragment. */
  readonly name: string;
  readonly dialect: Dialect;
  readonly role: 'kernel' | 'function' | 'fragment' | 'foreign';
  readonly attributes: Attributes;
  readonly places: ReadonlyMap<string, Span>;
  readonly body: Region;
  readonly nameSpan: Span;
  readonly span: Span;
  /** What reading it found. With an error among these it cannot be compiled. */
  readonly findings: readonly Finding[];
  /** False if a statement is missing from `body`, so that no path through it can be trusted. */
  readonly isWhole: boolean;
  /** Each place where a value is named. */
  readonly mentions: readonly { readonly span: Span; readonly value: TileValue }[];
  readonly surroundings: Surroundings;
}

export interface TileGlobal {
  readonly name: string;
  readonly type: Type;
  readonly attributes: Attributes;
  readonly span: Span;
}

/** What a function can name outside itself. */
export interface Surroundings {
  /** `broken` if its declaration has an error. */
  readonly mesh: Mesh | 'broken' | undefined;
  readonly globals: ReadonlyMap<string, TileGlobal>;
}

export interface TileProgram {
  readonly functions: readonly TileFunction[];
  /** About the text outside the functions. */
  readonly findings: readonly Finding[];
}

export const operandsOf = (op: Op, role: string): readonly TileValue[] => op.operands.get(role) ?? [];
export const optionalOperand = (op: Op, role: string): TileValue | undefined => op.operands.get(role)?.[0];
export const operand = (op: Op, role: string): TileValue => at(operandsOf(op, role), 0);
export const allOperands = (op: Op): TileValue[] => [...op.operands.values()].flat();
export const resultOf = (op: Op): TileValue => at(op.results, 0);

export const isIntegerScalar = ({ type }: TileValue): boolean =>
  type.kind === 'tile' && type.shape.length === 0 && isInteger(type.element);

/** For code that runs on checked functions only. */
export function tileTypeOf({ type, name }: TileValue): TileType {
  if (type.kind !== 'tile') throw new TypeError(`${name} is no tile`);
  return type;
}

interface HasAttributes {
  readonly attributes?: Attributes;
}

export function numberAttribute({ attributes }: HasAttributes, name: string): number | undefined {
  const value = attributes?.get(name);
  return typeof value === 'number' ? value : undefined;
}

export function textAttribute({ attributes }: HasAttributes, name: string): string | undefined {
  const value = attributes?.get(name);
  return typeof value === 'string' ? value : undefined;
}

function listAttribute<T>(kind: string): (owner: HasAttributes, name: string) => readonly T[] | undefined {
  return ({ attributes }, name) => {
    const value = attributes?.get(name);
    return Array.isArray(value) && value.every((item) => typeof item === kind) ? (value as T[]) : undefined;
  };
}

export const numbersAttribute = listAttribute<number>('number');
export const textsAttribute = listAttribute<string>('string');
export const bitsAttribute = listAttribute<bigint>('bigint');

export const hasFlag = ({ attributes }: HasAttributes, name: string): boolean =>
  attributes?.get(name) === true;

/** Every op of a region and of those inside it, in the order of the text. */
export function opsIn(region: Region, found: Op[] = []): Op[] {
  for (const op of region.ops) {
    found.push(op);
    for (const inner of op.regions) opsIn(inner, found);
  }
  return found;
}

/** The results of these ops, and the parameters of their regions. */
export const valuesDefinedBy = (ops: readonly Op[]): Set<TileValue> =>
  new Set(
    ops.flatMap(({ results, regions }) => [...results, ...regions.flatMap(({ parameters }) => parameters)]),
  );
