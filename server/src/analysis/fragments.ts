import { at } from '../base/collections';
import { argumentsOf, isCall, type Call, type Instruction } from '../ir/instructions';
import { memberCount } from '../ir/types';
import type { Value } from '../ir/values';
import { intrinsicCalledBy } from './calls';

/** What a WMMA fragment is made for. A part is absent where it does not apply, or cannot be told. */
export interface Fragment {
  readonly role: 'A' | 'B' | 'accumulator';
  readonly shape: string;
  readonly layout?: string;
  readonly element?: string;
}

export interface MatrixOperation {
  readonly result: Fragment | undefined;
  readonly inputs: readonly { readonly fragment: Fragment; readonly registers: readonly Value[] }[];
}

const layoutNames = ['row', 'col'];
const elementName = /^(b1|[su][48]|b?f16|t?f32|s32|f64)$/;

function accumulatorOf(input: string | undefined): string {
  return input === 'f64' ? 'f64' : /^[bt]f/.test(input ?? '') ? 'f32' : 's32';
}

function readMultiply(
  call: Call,
  parts: readonly string[],
  shape: string,
  operands: readonly Value[],
): MatrixOperation {
  // libNVVM's spellings take the layouts as an operand, before the saturation flag.
  const selector = parts[0] === 'wmma' ? undefined : operands[0];
  const chosen = selector?.kind === 'integer' ? Number(selector.value) : NaN;
  const layouts = selector
    ? [layoutNames[chosen >> 1], layoutNames[chosen & 1]]
    : parts.filter((part) => layoutNames.includes(part));
  const [first, second] = parts.filter((part) => elementName.test(part));
  const [input, d, c] = second ? ['f16', first, second] : [first, accumulatorOf(first), accumulatorOf(first)];
  const a = {
    role: 'A',
    shape,
    layout: Number.isNaN(chosen) && selector ? undefined : layouts[0],
    element: input,
  } as const;
  const b = { role: 'B', shape, layout: a.layout && layouts[1], element: input } as const;
  const isWhole = parts.includes('sync');
  const fragments: Fragment[] = [a, b, { role: 'accumulator', shape, element: isWhole ? undefined : c }];

  const registers = operands.slice(selector ? 2 : 0);
  const [m = 0, n = 0] = shape.match(/\d+/g)?.map(Number) ?? [];
  const accumulators = isWhole ? 1 : c === d ? Math.max(1, memberCount(call.type)) : c === 'f32' ? 8 : 4;
  const inputs = registers.length - accumulators;
  // A holds M × K elements and B holds K × N, except that halves always take eight registers.
  const ofA = input === 'f16' ? inputs / 2 : (inputs * m) / (m + n);
  const bounds = [0, ofA, inputs, registers.length];
  return {
    result: { role: 'accumulator', shape, element: d },
    inputs: fragments.map((fragment, index) => ({
      fragment,
      registers: registers.slice(bounds[index], bounds[index + 1]),
    })),
  };
}

/** The fragments that a WMMA intrinsic takes and gives, in any of its spellings. */
export function matrixOperationOf(instruction: Instruction): MatrixOperation | undefined {
  const intrinsic = intrinsicCalledBy(instruction);
  if (!intrinsic || !isCall(instruction) || !/^llvm\.nvvm\.[whi]mma\./.test(intrinsic.name)) return undefined;
  const parts = intrinsic.name.split('.').slice(2);
  const shape = parts.find((part) => /^m\d+n\d+k\d+$/.test(part)) ?? '';
  const operands = argumentsOf(instruction);
  const access = intrinsic.matrixAccess;
  if (!access) return readMultiply(instruction, parts, shape, operands);

  const element = parts.findLast((part) => elementName.test(part));
  if (access.role === 'c' || access.role === 'd') {
    const fragment = { role: 'accumulator', shape, element } as const;
    // The pointer, ldm and layout are among the operands, but no fragment leads to them.
    return access.role === 'c'
      ? { result: fragment, inputs: [] }
      : { result: undefined, inputs: [{ fragment, registers: operands.slice(1) }] };
  }
  const selector = typeof access.layout === 'object' ? operands[access.layout.operand] : undefined;
  const layout =
    typeof access.layout === 'string'
      ? access.layout
      : selector?.kind === 'integer'
        ? layoutNames[Number(selector.value)]
        : undefined;
  return {
    result: {
      role: access.role === 'a' ? 'A' : 'B',
      shape,
      layout: parts.includes('sync') ? undefined : layout,
      element,
    },
    inputs: [],
  };
}

const mostSteps = 256;

/** The calls whose results a register may hold unchanged. Arithmetic ends the search: the user then knows better. */
export function producersOf(register: Value, loaded: ReadonlyMap<Instruction, Value>): Call[] {
  const producers: Call[] = [];
  const seen = new Set<Value>();
  const pending = [{ value: register, member: undefined as string | undefined }];
  for (const { value, member } of pending) {
    if (value.kind !== 'instruction' || seen.has(value) || seen.size > mostSteps) continue;
    seen.add(value);
    const follow = (next: Value, which = member): unknown => pending.push({ value: next, member: which });
    const promoted = loaded.get(value);
    if (promoted) follow(promoted);
    else if (isCall(value)) producers.push(value);
    else if (value.opcode === 'phi' || value.opcode === 'bitcast' || value.opcode === 'freeze')
      for (const operand of value.operands) follow(operand);
    else if (value.opcode === 'select') for (const operand of value.operands.slice(1)) follow(operand);
    else if (value.opcode === 'extractvalue' && member === undefined)
      follow(at(value.operands, 0), value.indices.join());
    else if (value.opcode === 'insertvalue' && value.indices.length === 1) {
      if (value.indices.join() === member) pending.push({ value: at(value.operands, 1), member: undefined });
      else follow(at(value.operands, 0));
    }
  }
  return producers;
}
