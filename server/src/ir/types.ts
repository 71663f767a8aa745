import { getOrCreate } from '../base/collections';
import { quoteName } from './names';

/** Types are interned: two are the same type exactly when they are the same object. */
export type Type =
  | SimpleType
  | IntegerType
  | FloatType
  | PointerType
  | VectorType
  | ArrayType
  | StructType
  | FunctionType
  | TargetType;

interface TypeIdentity {
  readonly id: number;
  /** As LLVM 22 writes it. */
  readonly text: string;
  /** How many types nest inside it. */
  readonly depth: number;
}

export type SimpleKind = 'void' | 'label' | 'metadata' | 'token' | 'x86_amx';

export interface SimpleType extends TypeIdentity {
  readonly kind: SimpleKind;
}

export interface IntegerType extends TypeIdentity {
  readonly kind: 'integer';
  readonly bits: number;
}

export const floatWidths = {
  half: 16,
  bfloat: 16,
  float: 32,
  double: 64,
  x86_fp80: 80,
  fp128: 128,
  ppc_fp128: 128,
} as const;
export type FloatFormat = keyof typeof floatWidths;

export interface FloatType extends TypeIdentity {
  readonly kind: 'float';
  readonly format: FloatFormat;
  readonly bits: number;
}

/** Always opaque: the reader upgrades typed pointers. */
export interface PointerType extends TypeIdentity {
  readonly kind: 'pointer';
  readonly space: number;
}

export interface VectorType extends TypeIdentity {
  readonly kind: 'vector';
  readonly length: number;
  readonly element: Type;
  readonly scalable: boolean;
}

export interface ArrayType extends TypeIdentity {
  readonly kind: 'array';
  readonly length: number;
  readonly element: Type;
}

export interface StructType extends TypeIdentity {
  readonly kind: 'struct';
  readonly name: string | undefined;
  readonly fields: readonly Type[];
  readonly packed: boolean;
  /** Declared without a body, so it has no size. */
  readonly opaque: boolean;
}

export interface FunctionType extends TypeIdentity {
  readonly kind: 'function';
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
}

/** `target("name", …)`, which only another back end understands. */
export interface TargetType extends TypeIdentity {
  readonly kind: 'target';
}

const interned = new Map<string, Type>();

function intern<T extends Type>(
  key: string,
  parts: readonly Type[],
  describe: () => Omit<T, 'id' | 'depth'>,
): T {
  return getOrCreate(interned, key, () => {
    const depth = parts.reduce((deepest, part) => Math.max(deepest, part.depth + 1), 0);
    return { ...describe(), id: interned.size, depth } as T;
  }) as T;
}

const idsOf = (types: readonly Type[]): string => types.map((type) => type.id).join();

export function simpleType(kind: SimpleKind): SimpleType {
  return intern<SimpleType>(kind, [], () => ({ kind, text: kind }));
}

// These two are asked for so often that building their keys would show.
const integerTypes = new Map<number, IntegerType>();
const pointerTypes = new Map<number, PointerType>();

export function integerType(bits: number): IntegerType {
  return getOrCreate(integerTypes, bits, createIntegerType);
}

function createIntegerType(bits: number): IntegerType {
  return intern<IntegerType>(`i${bits}`, [], () => ({ kind: 'integer', bits, text: `i${bits}` }));
}

export function floatType(format: FloatFormat): FloatType {
  const bits = floatWidths[format];
  return intern<FloatType>(format, [], () => ({ kind: 'float', format, bits, text: format }));
}

export function pointerType(space = 0): PointerType {
  return getOrCreate(pointerTypes, space, createPointerType);
}

function createPointerType(space: number): PointerType {
  const text = space === 0 ? 'ptr' : `ptr addrspace(${space})`;
  return intern<PointerType>(text, [], () => ({ kind: 'pointer', space, text }));
}

export function vectorType(length: number, element: Type, scalable = false): VectorType {
  const prefix = `<${scalable ? 'vscale x ' : ''}${length} x `;
  return intern<VectorType>(prefix + element.id, [element], () => ({
    kind: 'vector',
    length,
    element,
    scalable,
    text: `${prefix}${element.text}>`,
  }));
}

export function arrayType(length: number, element: Type): ArrayType {
  return intern<ArrayType>(`[${length} x ${element.id}`, [element], () => ({
    kind: 'array',
    length,
    element,
    text: `[${BigInt(length)} x ${element.text}]`,
  }));
}

export function structBodyText(fields: readonly Type[], packed: boolean): string {
  const body = fields.length ? `{ ${fields.map((field) => field.text).join(', ')} }` : '{}';
  return packed ? `<${body}>` : body;
}

export function structType(fields: readonly Type[], packed = false, name?: string): StructType {
  const key = `{${packed} ${idsOf(fields)}${name === undefined ? '' : `%${name}`}`;
  return intern<StructType>(key, fields, () => ({
    kind: 'struct',
    name,
    fields,
    packed,
    opaque: false,
    text: name === undefined ? structBodyText(fields, packed) : `%${quoteName(name)}`,
  }));
}

export function opaqueStructType(name: string): StructType {
  return intern<StructType>(`%${name}`, [], () => ({
    kind: 'struct',
    name,
    fields: [],
    packed: false,
    opaque: true,
    text: `%${quoteName(name)}`,
  }));
}

export function functionType(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
  const parts = [result, ...parameters];
  return intern<FunctionType>(`(${variadic} ${idsOf(parts)}`, parts, () => {
    const list = [...parameters.map((parameter) => parameter.text), ...(variadic ? ['...'] : [])];
    return { kind: 'function', result, parameters, variadic, text: `${result.text} (${list.join(', ')})` };
  });
}

export function targetType(text: string): TargetType {
  return intern<TargetType>(text, [], () => ({ kind: 'target', text }));
}

export const voidType = simpleType('void');
export const i1 = integerType(1);
export const i8 = integerType(8);
export const i32 = integerType(32);
export const i64 = integerType(64);

/** The element of a vector, or the type itself. */
export function scalarOf(type: Type): Type {
  return type.kind === 'vector' ? type.element : type;
}

/** `scalar`, as a vector if `shape` is one. */
export function shapedLike(shape: Type, scalar: Type): Type {
  return shape.kind === 'vector' ? vectorType(shape.length, scalar, shape.scalable) : scalar;
}

/** The address space of a pointer or a vector of pointers. */
export function spaceOf(type: Type): number | undefined {
  const scalar = scalarOf(type);
  return scalar.kind === 'pointer' ? scalar.space : undefined;
}

export function memberCount(type: Type): number {
  if (type.kind === 'struct') return type.fields.length;
  return type.kind === 'array' || type.kind === 'vector' ? type.length : 0;
}

/** The type at an index of a struct, array or vector, if it has one there. */
export function memberType(type: Type, index: number): Type | undefined {
  if (type.kind === 'struct') return type.fields[index];
  if (type.kind !== 'array' && type.kind !== 'vector') return undefined;
  return index >= 0 && index < type.length ? type.element : undefined;
}
