// The C++ that all three libraries share: parameters, arithmetic and control flow.
import { at } from '../../../base/collections';
import { bitsOf, isInteger, storedBitsOf } from '../../model/elements';
import { sizeAlong, strideAlong } from '../../model/mesh';
import type { TileValue } from '../../model/program';
import { countOf } from '../../model/types';
import { hostOperations } from '../arithmetic';
import type { MeshPlan } from '../plan';
import {
  allSteps,
  elementOf,
  isName,
  type LaunchStep,
  type Operand,
  type Step,
  type WorkStep,
} from '../steps';

export const indented = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);
export const identifier = (name: string): string => name.replace(/\W/g, '_');

/** Octal escapes, since a hexadecimal one would run on into the next character. */
export function stringLiteral(text: string): string {
  const bytes = [...new TextEncoder().encode(text)].map((byte) =>
    /[\w$.]/.test(String.fromCharCode(byte))
      ? String.fromCharCode(byte)
      : `\\${byte.toString(8).padStart(3, '0')}`,
  );
  return `"${bytes.join('')}"`;
}

export function codeOf(operand: Operand): string {
  if (isName(operand)) return `v_${operand.slice(1)}`;
  return typeof operand === 'number' ? String(operand) : `int64_t(${BigInt.asUintN(64, BigInt(operand))}u)`;
}

/** Floats that C++ lacks are passed as their bits. */
export function typeOf(value: TileValue): string {
  const element = elementOf(value);
  if (value.type.kind === 'buffer') return 'void*';
  if (element === 'f32' || element === 'tf32' || element === 'f64')
    return element === 'f64' ? 'double' : 'float';
  return element === 'i1'
    ? 'bool'
    : `${isInteger(element) ? '' : 'u'}int${Math.max(8, storedBitsOf(element))}_t`;
}

export const parameterList = ({ fn, parameters }: MeshPlan): string[] =>
  fn.body.parameters.map((value, index) => `${typeOf(value)} ${codeOf(at(parameters, index))}`);

/** Declares `a0`, `a1`… with the types that the kernel takes. */
export const argumentLines = ({ piece, arguments: given }: LaunchStep): string[] =>
  piece.body.parameters.map((value, index) => `${typeOf(value)} a${index} = ${codeOf(at(given, index))};`);

export const meshLines = ({ mesh }: MeshPlan): string[] => [
  `constexpr int ranks = ${countOf(mesh.sizes)};`,
  `constexpr int dims[] = {${mesh.sizes.join(', ') || 1}};`,
  '',
  'inline int64_t wrapped(uint64_t value, int bits) { return int64_t(value << (64 - bits)) >> (64 - bits); }',
  'inline uint64_t unsigned_of(int64_t value, int bits) { return uint64_t(value) << (64 - bits) >> (64 - bits); }',
];

export const coordinateCode = ({ mesh }: MeshPlan, axis: string, rank: string): string =>
  `${rank} / ${strideAlong(mesh, axis)} % ${sizeAlong(mesh, axis)}`;

export const workOf = ({ steps }: MeshPlan): WorkStep[] =>
  allSteps(steps).filter((step) => step.step === 'launch' || step.step === 'call');

/** The body of a function that does the steps. `workLines` gives a launch or a call. */
export function stepLines(plan: MeshPlan, workLines: (step: WorkStep) => string[]): string[] {
  const isFlag = (operand: Operand): boolean => {
    const parameter = plan.fn.body.parameters[plan.parameters.indexOf(String(operand))];
    return parameter !== undefined && bitsOf(elementOf(parameter)) === 1;
  };
  const read = (operand: Operand, isUnsigned: boolean, bits: number): string =>
    isUnsigned
      ? `unsigned_of(${codeOf(operand)}, ${bits})`
      : `${isFlag(operand) ? '-' : ''}int64_t(${codeOf(operand)})`;
  const block = (steps: readonly Step[]): string[] => indented(steps.flatMap(linesOf));
  function linesOf(step: Step): string[] {
    switch (step.step) {
      case 'let': {
        const { code, isUnsigned } = hostOperations[step.op];
        const value = code.replace(/\$([abc])/g, (_, letter: string) =>
          read(at(step.operands, 'abc'.indexOf(letter)), isUnsigned, step.operandBits),
        );
        return [`${codeOf(step.name)} = wrapped(${value}, ${step.bits});`];
      }
      case 'if': {
        const otherwise = step.else.length > 0 ? ['} else {', ...block(step.else)] : [];
        return [`if (${codeOf(step.condition)}) {`, ...block(step.then), ...otherwise, '}'];
      }
      case 'for': {
        const [from, to, by] = [step.from, step.to, step.by].map((bound) =>
          read(bound, step.unsigned, step.bits),
        );
        const trip = `at_${codeOf(step.counter)}`;
        return [
          `for (auto ${trip} = ${from}; ${trip} < ${to}; ${trip} += ${by}) {`,
          `  ${codeOf(step.counter)} = wrapped(${trip}, ${step.bits});`,
          ...block(step.body),
          '}',
        ];
      }
      default:
        return ['{', ...indented(workLines(step)), '}'];
    }
  }
  const variables = allSteps(plan.steps).flatMap((step) =>
    step.step === 'let' ? step.name : step.step === 'for' ? step.counter : [],
  );
  const declare = (name: string, value: string): string =>
    `[[maybe_unused]] int64_t ${codeOf(name)} = ${value};`;
  return [
    ...plan.mesh.axes.map((axis, index) =>
      declare(at(plan.coordinates, index), coordinateCode(plan, axis, 'context.rank')),
    ),
    ...[...new Set(variables)].map((name) => declare(name, '0')),
    ...plan.steps.flatMap(linesOf),
  ];
}
