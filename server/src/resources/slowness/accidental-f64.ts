import { reachableFrom } from '../../base/collections';
import type { Finding } from '../../base/diagnostic';
import { argumentsOf, calleeName, floatOpcodes, isCall, type Instruction } from '../../ir/instructions';
import { definedBy, firstOf } from '../../ir/matching';
import { floatType, scalarOf } from '../../ir/types';
import type { Value } from '../../ir/values';

const [float, double] = [floatType('float'), floatType('double')];
const arithmetic: ReadonlySet<string> = new Set([...floatOpcodes, 'fneg']);
const mathFunction = /^(llvm\.(fma|fmuladd|sqrt|fabs|minnum|maxnum|nvvm\.(sqrt|fma))\.|__nv_)/;

/** The doubles that a step of arithmetic reads; none for anything else. */
function inputsOf(value: Value): Value[] {
  if (value.kind !== 'instruction' || scalarOf(value.type) !== double) return [];
  if (arithmetic.has(value.opcode)) return value.operands;
  return isCall(value) && mathFunction.test(calleeName(value) ?? '')
    ? argumentsOf(value).filter(({ type }) => scalarOf(type) === double)
    : [];
}

const isWidened = (value: Value): boolean => {
  const widening = definedBy(value, 'fpext');
  return widening !== undefined && scalarOf(firstOf(widening).type) === float;
};

/** A double that is loaded, carried round a loop or used elsewhere may be meant. */
function findingAt(narrowing: Instruction, seen: Set<Value>): Finding | undefined {
  if (narrowing.opcode !== 'fptrunc' || scalarOf(narrowing.type) !== float) return undefined;
  const tree = reachableFrom([firstOf(narrowing)], (value) => (seen.has(value) ? [] : inputsOf(value)));
  const [steps, widenings]: [Instruction[], Instruction[]] = [[], []];
  let [hasLiteral, isMeant] = [false, false];
  for (const value of tree) {
    if (value.kind === 'float') hasLiteral = true;
    else if (value.kind !== 'instruction' || seen.has(value)) isMeant = true;
    else if (isWidened(value)) widenings.push(value);
    else if (inputsOf(value).length > 0) steps.push(value);
    else isMeant ||= value.opcode !== 'sitofp' && value.opcode !== 'uitofp';
  }
  for (const step of steps) seen.add(step);
  const [widening, last] = [widenings[0], steps[0]];
  const staysInside = ({ users }: Instruction): boolean =>
    users.every((user) => user === narrowing || tree.has(user));
  if (isMeant || !widening || !last || !steps.every(staysInside)) return undefined;
  const advice = hasLiteral
    ? 'a literal such as `0.1` is a double, so write `0.1f`'
    : 'use the float form of each operation';
  return {
    code: 'accidental-f64',
    severity: 'information',
    span: last.span,
    message: `this computes on floats in double precision, which most GPUs do up to 64 times as slowly; ${advice}`,
    related: [
      { span: widening.span, message: 'a float is widened here' },
      { span: narrowing.span, message: 'the result is narrowed again here' },
    ],
  };
}

export function accidentalDoubles(instructions: readonly Instruction[]): Finding[] {
  const seen = new Set<Value>();
  return instructions.flatMap((instruction) => findingAt(instruction, seen) ?? []);
}
