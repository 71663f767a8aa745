// What the host does for a kernel that spans ranks. `Op`s and functions are kept for messages, and are no part of the JSON.
import type { Element } from '../model/elements';
import type { Mesh } from '../model/mesh';
import type { Op, TileFunction, TileValue } from '../model/program';
import type { HostOperation } from './arithmetic';

/** A name, which starts with `%`, or an integer: in a string if it is large. Integers are signed, so true is -1. */
export type Operand = string | number;

export const isName = (operand: Operand): operand is string => String(operand).startsWith('%');

export interface LetStep {
  readonly step: 'let';
  readonly name: string;
  readonly op: HostOperation;
  readonly operands: readonly Operand[];
  readonly operandBits: number;
  readonly bits: number;
}

/** Launches are in order on one stream, and calls on another. */
interface Work {
  readonly id: number;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The steps of the other stream whose latest runs must finish first. */
  after: readonly number[];
}

export interface LaunchStep extends Work {
  readonly step: 'launch';
  readonly piece: TileFunction;
  readonly arguments: readonly Operand[];
}

export type Collective =
  'all_reduce' | 'all_gather' | 'reduce_scatter' | 'all_to_all' | 'collective_broadcast';
export type Reduction = 'sum' | 'prod' | 'max' | 'min';
export type WireType = 'i8' | 'u8' | 'i16' | 'i32' | 'i64' | 'f16' | 'bf16' | 'f32' | 'f64';

export interface CallStep extends Work {
  readonly step: 'call';
  readonly origin: Op;
  readonly collective: Collective;
  readonly axis: string;
  readonly send: string;
  readonly receive: string;
  /** Of one rank's part. */
  readonly count: Operand;
  readonly type: WireType;
  readonly reduction?: Reduction;
  readonly root?: number;
}

export interface IfStep {
  readonly step: 'if';
  readonly condition: Operand;
  readonly then: readonly Step[];
  readonly else: readonly Step[];
}

export interface ForStep {
  readonly step: 'for';
  readonly counter: string;
  readonly from: Operand;
  readonly to: Operand;
  readonly by: Operand;
  readonly bits: number;
  readonly unsigned: boolean;
  readonly body: readonly Step[];
}

export type WorkStep = LaunchStep | CallStep;
export type Step = LetStep | WorkStep | IfStep | ForStep;

export interface Split {
  readonly fn: TileFunction;
  readonly mesh: Mesh;
  /** The names that the steps give the function's parameters. */
  readonly parameters: readonly string[];
  /** The names of a rank's coordinates, one for each axis of the mesh. */
  readonly coordinates: readonly string[];
  readonly steps: readonly Step[];
  readonly pieces: readonly TileFunction[];
}

export function allSteps(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => [
    step,
    ...allSteps(step.step === 'if' ? [...step.then, ...step.else] : step.step === 'for' ? step.body : []),
  ]);
}

export const callsIn = ({ steps }: Split): CallStep[] =>
  allSteps(steps).filter((step) => step.step === 'call');

export const elementOf = ({ type }: TileValue): Element => ('element' in type ? type.element : 'i64');
