import { at } from '../base/collections';
import { argumentsOf, type Call } from '../ir/instructions';
import {
  floatType,
  i32,
  integerType,
  pointerType,
  structType,
  vectorType,
  voidType,
  type FloatFormat,
  type Type,
} from '../ir/types';
import type { Intrinsic, Signature } from '../target/intrinsics/intrinsic';

const floatFormats: Readonly<Record<string, FloatFormat>> = {
  f16: 'half',
  bf16: 'bfloat',
  f32: 'float',
  f64: 'double',
};

function typeNamed(name: string): Type | undefined {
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
    element === floatType('bfloat') ||
    (element === floatType('half') && /\.hmma\.|fp16/.test(intrinsic.name));
  if (!wasInteger) return undefined;
  return type.kind === 'vector' ? i32 : integerType(16);
}

const choicesOf = (written: string): string[] => written.replace(/[!?]/g, '').split('|');

function fits(written: string, type: Type, intrinsic: Intrinsic): boolean {
  return choicesOf(written).some((choice) => {
    if (choice === 'any' || choice === 'p')
      return choice === 'any' ? type !== voidType : type.kind === 'pointer';
    const wanted = typeNamed(choice);
    return wanted !== undefined && (type === wanted || type === oldSpellingOf(wanted, intrinsic));
  });
}

function describe(written: string): string {
  return choicesOf(written)
    .map((choice) =>
      choice === 'p' ? 'a pointer' : choice === 'any' ? 'a value' : `\`${typeNamed(choice)?.text}\``,
    )
    .join(' or ');
}

function describeResult(results: readonly string[]): string {
  const types = results.flatMap((result) => typeNamed(result) ?? []);
  if (results.length === 1) return describe(at(results, 0));
  return `\`${(results.length === 0 ? voidType : structType(types)).text}\``;
}

function resultFits(results: readonly string[], type: Type, intrinsic: Intrinsic): boolean {
  const members = type === voidType ? [] : type.kind === 'struct' ? type.fields : [type];
  return (
    members.length === results.length &&
    members.every((member, index) => fits(at(results, index), member, intrinsic))
  );
}

/** How a call departs from its intrinsic's signature, if it does. */
export function signatureProblem(
  call: Call,
  intrinsic: Intrinsic,
  { parameters, results }: Signature,
): string | undefined {
  const values = argumentsOf(call);
  const required = parameters.filter((parameter) => !parameter.includes('?')).length;
  if (values.length < required || values.length > parameters.length) {
    return `takes ${parameters.length} operand${parameters.length === 1 ? '' : 's'}, not ${values.length}`;
  }
  for (const [index, value] of values.entries()) {
    const parameter = at(parameters, index);
    if (!fits(parameter, value.type, intrinsic))
      return `takes ${describe(parameter)} as operand ${index + 1}, not \`${value.type.text}\``;
    if (parameter.includes('!') && value.kind !== 'integer' && value.kind !== 'float')
      return `takes a constant as operand ${index + 1}`;
  }
  return resultFits(results, call.type, intrinsic)
    ? undefined
    : `gives ${describeResult(results)}, not \`${call.type.text}\``;
}
