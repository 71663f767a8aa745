import { getOrCreate, at } from '../base/collections';
import { argumentsOf, type Call } from '../ir/instructions';
import {
  floatType,
  i1,
  i32,
  integerType,
  pointerType,
  scalarOf,
  shapedLike,
  vectorType,
  voidType,
  type FloatFormat,
  type Type,
} from '../ir/types';
import type { Intrinsic, Signature } from '../target/intrinsics/intrinsic';
import { describeRange, isInRange } from '../target/intrinsics/ranges';

const floatFormats: Readonly<Record<string, FloatFormat>> = {
  f16: 'half',
  bf16: 'bfloat',
  f32: 'float',
  f64: 'double',
};

export function typeNamed(name: string): Type | undefined {
  const [, length, letter = '', bits = ''] = /^(?:v(\d+))?([a-z]+)(\d+)$/.exec(name) ?? [];
  if (!letter) return undefined;
  const format = floatFormats[letter + bits];
  const scalar = format
    ? floatType(format)
    : letter === 'p'
      ? pointerType(Number(bits))
      : integerType(Number(bits));
  return length ? vectorType(Number(length), scalar) : scalar;
}

/** Before LLVM had `bfloat`, and in libNVVM's spellings, narrow floats travel as integers. */
function oldSpellingOf(type: Type, intrinsic: Intrinsic): Type | undefined {
  const element = type.kind === 'vector' ? type.element : type;
  const wasInteger =
    element === floatType('bfloat') || (element === floatType('half') && intrinsic.name.includes('.hmma.'));
  if (!wasInteger) return undefined;
  return type.kind === 'vector' ? i32 : integerType(16);
}

interface TypeClass {
  readonly description: string;
  readonly has: (type: Type) => boolean;
}

function scalarsOrVectors(kind: Type['kind'], description: string): TypeClass {
  return { description, has: (type) => scalarOf(type).kind === kind };
}

function vectors(kind: Type['kind'], description: string): TypeClass {
  return { description, has: (type) => type.kind === 'vector' && type.element.kind === kind };
}

const classes: Readonly<Record<string, TypeClass>> = {
  any: { description: 'a value', has: (type) => type !== voidType },
  p: { description: 'a pointer', has: (type) => type.kind === 'pointer' },
  vector: { description: 'a vector', has: (type) => type.kind === 'vector' },
  metadata: { description: 'metadata', has: (type) => type.kind === 'metadata' },
  int: scalarsOrVectors('integer', 'an integer'),
  float: scalarsOrVectors('float', 'a floating-point value'),
  address: scalarsOrVectors('pointer', 'a pointer'),
  evenBytes: {
    description: 'an integer of an even number of bytes',
    has: (type) => {
      const scalar = scalarOf(type);
      return scalar.kind === 'integer' && scalar.bits % 16 === 0;
    },
  },
  ints: vectors('integer', 'a vector of integers'),
  floats: vectors('float', 'a vector of floating-point values'),
};

function exactly(wanted: Type | undefined, older?: Type): TypeClass {
  return { description: `\`${wanted?.text}\``, has: (type) => type === wanted || type === older };
}

/** The types that a word of a signature allows in a call whose operands have these types. */
function classOf(word: string, operands: readonly Type[], intrinsic: Intrinsic): TypeClass {
  const [, name = word, tie, index] = /^(\w*)([=[^])(\d+)/.exec(word) ?? [];
  if (!tie) {
    const wanted = typeNamed(name);
    return classes[name] ?? exactly(wanted, wanted && oldSpellingOf(wanted, intrinsic));
  }
  const other = at(operands, Number(index));
  if (tie !== '^') return exactly(tie === '=' ? other : scalarOf(other));
  if (name === 'i1') return exactly(shapedLike(other, i1));
  const element = classOf(name, operands, intrinsic);
  return {
    description: `${element.description}${other.kind === 'vector' ? ` for each element of \`${other.text}\`` : ''}`,
    has: (type) => element.has(scalarOf(type)) && type === shapedLike(other, scalarOf(type)),
  };
}

function allowedBy(written: string, operands: readonly Type[], intrinsic: Intrinsic): TypeClass {
  const choices = written
    .replace(/[!?]/g, '')
    .split('|')
    .map((word) => classOf(word, operands, intrinsic));
  return {
    description: choices.map(({ description }) => description).join(' or '),
    has: (type) => choices.some(({ has }) => has(type)),
  };
}

function describeResult(members: readonly TypeClass[]): string {
  const descriptions = members.map(({ description }) => description);
  if (members.length <= 1) return descriptions[0] ?? '`void`';
  return descriptions.every((text) => text.startsWith('`'))
    ? `\`{ ${descriptions.join(', ').replaceAll('`', '')} }\``
    : `a struct of ${descriptions.join(' and ')}`;
}

function resultFits(members: readonly TypeClass[], type: Type): boolean {
  if (members.length === 1 && at(members, 0).has(type)) return true;
  const given = type === voidType ? [] : type.kind === 'struct' ? type.fields : [type];
  return given.length === members.length && given.every((member, index) => at(members, index).has(member));
}

function takesCount({ parameters }: Signature, count: number): boolean {
  return count === parameters.length || (count === parameters.length - 1 && at(parameters, -1).includes('?'));
}

const fittingTypes = new WeakMap<Intrinsic, Map<Type, Signature>>();

function typeProblem(call: Call, intrinsic: Intrinsic, signature: Signature): string | undefined {
  const fitting = getOrCreate(fittingTypes, intrinsic, () => new Map<Type, Signature>());
  if (fitting.get(call.functionType) === signature) return undefined;
  const problem = findTypeProblem(call, intrinsic, signature);
  if (!problem && !call.functionType.variadic) fitting.set(call.functionType, signature);
  return problem;
}

function findTypeProblem(
  call: Call,
  intrinsic: Intrinsic,
  { parameters, results }: Signature,
): string | undefined {
  const operands = argumentsOf(call).map(({ type }) => type);
  for (const [index, type] of operands.entries()) {
    const { has, description } = allowedBy(at(parameters, index), operands, intrinsic);
    if (!has(type)) return `takes ${description} as operand ${index + 1}, not \`${type.text}\``;
  }
  const members = results.map((result) => allowedBy(result, operands, intrinsic));
  return resultFits(members, call.type)
    ? undefined
    : `gives ${describeResult(members)}, not \`${call.type.text}\``;
}

function constantProblem(call: Call, { parameters, ranges }: Signature): string | undefined {
  for (const [index, value] of argumentsOf(call).entries()) {
    if (at(parameters, index).includes('!') && value.kind !== 'integer' && value.kind !== 'float')
      return `takes a constant as operand ${index + 1}`;
    const range = ranges[index];
    if (range && value.kind === 'integer' && !isInRange(value.value, range))
      return `needs operand ${index + 1} to be ${describeRange(range)}`;
  }
  return undefined;
}

export interface SignatureProblem {
  /** It reads well after the name of the intrinsic. */
  readonly text: string;
  /** The types are right, but an operand has a wrong value. */
  readonly isOfValue: boolean;
}

/** How a call departs from every signature that its intrinsic has had, if it does. */
export function signatureProblem(call: Call, intrinsic: Intrinsic): SignatureProblem | undefined {
  const { signature, olderSignatures = [] } = intrinsic;
  if (!signature) return undefined;
  const count = argumentsOf(call).length;
  const wanted = signature.parameters.length;
  const problems = [signature, ...olderSignatures]
    .filter((candidate) => takesCount(candidate, count))
    .map((candidate) => {
      const ofType = typeProblem(call, intrinsic, candidate);
      const text = ofType ?? constantProblem(call, candidate);
      return text === undefined ? undefined : { text, isOfValue: !ofType };
    });
  if (problems.includes(undefined)) return undefined;
  return (
    problems[0] ?? {
      text: `takes ${wanted} operand${wanted === 1 ? '' : 's'}, not ${count}`,
      isOfValue: false,
    }
  );
}
