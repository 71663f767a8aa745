// A collective, as the libraries take it.
import { at } from '../../base/collections';
import { errorAt, FindingError, type Finding } from '../../base/diagnostic';
import { storedBitsOf } from '../model/elements';
import { sizeAlong, type Mesh } from '../model/mesh';
import { numberAttribute, operand, optionalOperand, textAttribute, type Op } from '../model/program';
import type { Chip } from '../targets/chips';
import { sizeParameters } from '../typing/buffers';
import type { HostValues } from './host-values';
import {
  callsIn,
  elementOf,
  type CallStep,
  type Collective,
  type LetStep,
  type Operand,
  type Reduction,
  type Split,
  type WireType,
} from './steps';

const commonTypes: readonly string[] = ['i8', 'i32', 'i64', 'f16', 'bf16', 'f32', 'f64'];

interface CallContext {
  readonly mesh: Mesh;
  readonly host: HostValues;
  readonly parameters: Parameters<typeof sizeParameters>[1];
}

/** The call, after the steps that work out its count. */
export function callSteps(
  op: Op,
  id: number,
  { mesh, host, parameters }: CallContext,
): (LetStep | CallStep)[] {
  const refuse = (message: string): never => {
    throw new FindingError(errorAt(op.span, 'backend-gap', message));
  };
  const collective = op.name.replace('tile.', '') as Collective;
  const target = operand(op, 'target');
  const axis = textAttribute(op, 'mesh_axis') ?? '';
  const source = optionalOperand(op, 'source') ?? target;
  if (collective === 'all_to_all' && source === target)
    refuse(`${op.written} cannot work in place; give it two buffers`);
  const reduction = collective.includes('reduce')
    ? ((textAttribute(op, 'reduction') ?? 'sum') as Reduction)
    : undefined;
  const element = elementOf(target) === 'index' ? 'i64' : elementOf(target);
  const isNamed = commonTypes.includes(element) || (reduction !== undefined && element === 'i16');
  if (reduction && !isNamed) refuse(`a collective cannot reduce ${element}; cast it to a wider type first`);

  const steps: LetStep[] = [];
  const combine = (name: 'muli' | 'divsi', left: Operand, right: Operand): Operand => {
    if (typeof left === 'number' && typeof right === 'number')
      return name === 'muli' ? left * right : Math.floor(left / right);
    if (right === 1 || (left === 1 && name === 'muli')) return right === 1 ? left : right;
    steps.push({
      step: 'let',
      name: host.freshName('count'),
      op: name,
      operands: [left, right],
      operandBits: 64,
      bits: 64,
    });
    return at(steps, -1).name;
  };
  const part = collective === 'reduce_scatter' ? target : source;
  const given = sizeParameters(part, parameters);
  const elements = (part.type.kind === 'buffer' ? part.type.shape : []).reduce<Operand>(
    (count, size) => combine('muli', count, size ?? host.nameOf(given.shift() ?? part)),
    1,
  );
  // What is only moved needs no type of its own.
  const bits = isNamed ? 8 : storedBitsOf(element);
  const shares = (collective === 'all_to_all' ? sizeAlong(mesh, axis) : 1) * (bits < 8 ? 2 : 1);
  const count = combine('divsi', combine('muli', elements, Math.ceil(bits / 8)), shares);
  const [send, receive] = [host.nameOf(source), host.nameOf(target)];
  return [
    ...steps,
    {
      step: 'call',
      id,
      origin: op,
      collective,
      axis,
      send,
      receive,
      count,
      type: isNamed ? (element as WireType) : 'u8',
      reduction,
      root: collective === 'collective_broadcast' ? (numberAttribute(op, 'root') ?? 0) : undefined,
      reads: send === receive ? [] : [send],
      writes: [receive],
      after: [],
    },
  ];
}

export function libraryGaps(split: Split, { library }: Chip): Finding[] {
  return callsIn(split)
    .filter(({ type }) => type === 'i16' && library !== 'oneCCL')
    .map(({ origin }) =>
      errorAt(origin.span, 'backend-gap', `${library} cannot reduce i16; cast it to i32 first`),
    );
}
