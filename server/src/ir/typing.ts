import { at } from '../base/collections';
import type { CastOpcode, Operation } from './instructions';
import {
  i1,
  i32,
  memberType,
  scalarOf,
  shapedLike,
  spaceOf,
  structType,
  vectorType,
  voidType,
  type Type,
} from './types';
import type { Value } from './values';

/** The operands do not fit the operation. */
export class TypingError extends Error {}

type ScalarKind = 'integer' | 'float' | 'pointer';

const kindNames = { integer: 'an integer', float: 'a floating-point value', pointer: 'a pointer' } as const;

function demand(holds: boolean, message: () => string): asserts holds {
  if (!holds) throw new TypingError(message());
}

function demandScalars(opcode: string, type: Type, kind: ScalarKind): void {
  demand(scalarOf(type).kind === kind, () => `\`${opcode}\` needs ${kindNames[kind]}, not \`${type.text}\``);
}

function demandKind(opcode: string, type: Type, kind: ScalarKind): void {
  demand(type.kind === kind, () => `\`${opcode}\` needs ${kindNames[kind]}, not \`${type.text}\``);
}

function demandSame(what: string, expected: Type, found: Type): void {
  demand(expected === found, () => `${what} must be \`${expected.text}\`, not \`${found.text}\``);
}

function elementOf(opcode: string, type: Type): Type {
  demand(type.kind === 'vector', () => `\`${opcode}\` needs a vector, not \`${type.text}\``);
  return type.element;
}

const sizedTypes = new WeakSet<Type>();

export function isSized(type: Type): boolean {
  switch (type.kind) {
    case 'array':
    case 'vector':
      return isSized(type.element);
    case 'struct':
      if (!sizedTypes.has(type) && !type.opaque && type.fields.every(isSized)) sizedTypes.add(type);
      return sizedTypes.has(type);
    case 'integer':
    case 'float':
    case 'pointer':
    case 'target':
    case 'x86_amx':
      return true;
    default:
      return false;
  }
}

export function demandSized(opcode: string, type: Type): void {
  demand(isSized(type), () => `\`${opcode}\` needs a type with a size, and \`${type.text}\` has none`);
}

/** The kinds that a cast converts between, and the sign of the change in width that it must make. */
const castRules: Record<Exclude<CastOpcode, 'bitcast'>, readonly [ScalarKind, ScalarKind, number?]> = {
  trunc: ['integer', 'integer', -1],
  zext: ['integer', 'integer', 1],
  sext: ['integer', 'integer', 1],
  fptrunc: ['float', 'float', -1],
  fpext: ['float', 'float', 1],
  fptoui: ['float', 'integer'],
  fptosi: ['float', 'integer'],
  uitofp: ['integer', 'float'],
  sitofp: ['integer', 'float'],
  ptrtoint: ['pointer', 'integer'],
  ptrtoaddr: ['pointer', 'integer'],
  inttoptr: ['integer', 'pointer'],
  addrspacecast: ['pointer', 'pointer'],
};

const lengthOf = (type: Type): number => (type.kind === 'vector' ? type.length : 1);

function widthOf(type: Type): number {
  const scalar = scalarOf(type);
  if (scalar.kind === 'x86_amx') return 8192;
  return scalar.kind === 'integer' || scalar.kind === 'float' ? scalar.bits * lengthOf(type) : NaN;
}

/** Which address spaces may be converted is left to the verifier. */
export function checkCast(opcode: CastOpcode, from: Type, to: Type): void {
  const failure = (): string => `\`${opcode}\` cannot convert \`${from.text}\` to \`${to.text}\``;
  if (opcode === 'bitcast') {
    const arePointers = spaceOf(from) !== undefined && spaceOf(to) !== undefined;
    demand(arePointers ? lengthOf(from) === lengthOf(to) : widthOf(from) === widthOf(to), failure);
    return;
  }
  const [source, target, growth] = castRules[opcode];
  demand(scalarOf(from).kind === source && scalarOf(to).kind === target, failure);
  demand(shapedLike(from, i1) === shapedLike(to, i1), failure);
  demand(growth === undefined || Math.sign(widthOf(to) - widthOf(from)) === growth, failure);
}

function memberAt(aggregate: Type, indices: readonly number[]): Type {
  demand(indices.length > 0, () => 'an index must follow the operands');
  return indices.reduce((type, index) => {
    const member = type.kind === 'vector' ? undefined : memberType(type, index);
    demand(member !== undefined, () => `\`${type.text}\` has no member ${index}`);
    return member;
  }, aggregate);
}

/** The field that an index of a struct selects. In a vector of addresses, it is the same in every lane. */
function fieldIndex(index: Value): number | undefined {
  if (scalarOf(index.type) !== i32) return undefined;
  if (index.kind === 'aggregate') return fieldIndex(at(index.elements, 0));
  if (index.kind === 'zero') return 0;
  return index.kind === 'integer' ? Number(index.value) : undefined;
}

function addressType(sourceType: Type, operands: readonly Value[]): Type {
  const base = at(operands, 0).type;
  demandScalars('getelementptr', base, 'pointer');
  if (operands.length > 1) demandSized('getelementptr', sourceType);
  let shape = base;
  let indexed = sourceType;
  for (let position = 1; position < operands.length; position++) {
    const index = at(operands, position);
    demand(scalarOf(index.type).kind === 'integer', () => `an index cannot be \`${index.type.text}\``);
    if (index.type.kind === 'vector') {
      const agrees = shape.kind !== 'vector' || shape.length === index.type.length;
      demand(agrees, () => 'the vectors in a `getelementptr` must be of one length');
      shape = index.type;
    }
    if (position === 1) continue;
    if (indexed.kind === 'array' || indexed.kind === 'vector') indexed = indexed.element;
    else {
      const field = fieldIndex(index);
      demand(indexed.kind === 'struct', () => `\`${indexed.text}\` has no members to index`);
      demand(field !== undefined, () => `an index into \`${indexed.text}\` must be a constant \`i32\``);
      indexed = memberAt(indexed, [field]);
    }
  }
  return shapedLike(shape, scalarOf(base));
}

function shuffleType(first: Type, second: Type, mask: Value): Type {
  const element = elementOf('shufflevector', first);
  demandSame('the second vector', first, second);
  demandSame('each element of the mask', i32, elementOf('shufflevector', mask.type));
  const picksLane = (lane: Value): boolean =>
    lane.kind === 'integer'
      ? lane.value >= 0 && lane.value < 2 * lengthOf(first)
      : ['zero', 'undef', 'poison'].includes(lane.kind);
  const isValid = mask.kind === 'aggregate' ? mask.elements.every(picksLane) : picksLane(mask);
  demand(isValid, () => `the mask must hold constants from 0 to ${2 * lengthOf(first) - 1}`);
  return vectorType(lengthOf(mask.type), element, first.kind === 'vector' && first.scalable);
}

function checkAtomicOperand(operation: string, type: Type): void {
  const opcode = `atomicrmw ${operation}`;
  if (operation.startsWith('f')) demandScalars(opcode, type, 'float');
  else if (operation !== 'xchg' || !['float', 'pointer'].includes(type.kind))
    demandKind(opcode, type, 'integer');
}

/** The type of an operation whose result is not written out, as that of a cast, load, phi or call is. */
export function resultType(operation: Operation, operands: readonly Value[]): Type {
  const { opcode } = operation;
  const first = at(operands, 0).type;
  const typeAt = (index: number): Type => at(operands, index).type;
  switch (operation.opcode) {
    case 'freeze':
      return first;
    case 'icmp':
      if (spaceOf(first) === undefined) demandScalars(opcode, first, 'integer');
      return shapedLike(first, i1);
    case 'fcmp':
      demandScalars(opcode, first, 'float');
      return shapedLike(first, i1);
    case 'select':
      if (first !== i1) demandSame('the condition', shapedLike(typeAt(1), i1), first);
      demandSame('the second choice', typeAt(1), typeAt(2));
      return typeAt(1);
    case 'extractelement':
      demandKind(opcode, typeAt(1), 'integer');
      return elementOf(opcode, first);
    case 'insertelement':
      demandSame('the element', elementOf(opcode, first), typeAt(1));
      demandKind(opcode, typeAt(2), 'integer');
      return first;
    case 'shufflevector':
      return shuffleType(first, typeAt(1), at(operands, 2));
    case 'extractvalue':
      return memberAt(first, operation.indices);
    case 'insertvalue':
      demandSame('the member', memberAt(first, operation.indices), typeAt(1));
      return first;
    case 'getelementptr':
      return addressType(operation.sourceType, operands);
    case 'store':
      demandKind(opcode, typeAt(1), 'pointer');
      demandSized(opcode, first);
      return voidType;
    case 'atomicrmw':
      demandKind(opcode, first, 'pointer');
      checkAtomicOperand(operation.operation, typeAt(1));
      return typeAt(1);
    case 'cmpxchg':
      demandKind(opcode, first, 'pointer');
      if (typeAt(1).kind !== 'pointer') demandKind(opcode, typeAt(1), 'integer');
      demandSame('the new value', typeAt(1), typeAt(2));
      return structType([typeAt(1), i1]);
    default:
      demandScalars(opcode, first, opcode.startsWith('f') ? 'float' : 'integer');
      if (operands.length > 1) demandSame('the second operand', first, typeAt(1));
      return first;
  }
}
