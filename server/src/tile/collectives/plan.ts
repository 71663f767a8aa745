// A split kernel with what its target chose, and the JSON form of that.
import { at } from '../../base/collections';
import type { LaunchPlan } from '../lower';
import { sizeAlong, strideAlong } from '../model/mesh';
import { countOf, typeText } from '../model/types';
import type { Chip } from '../targets/chips';
import { callsIn, type Collective, type LaunchStep, type Split, type Step } from './steps';

export interface MeshPlan extends Split {
  readonly chip: Chip;
  /** By piece. CUDA Tile IR has none. */
  readonly launches: ReadonlyMap<string, LaunchPlan>;
}

const planVersion = 1;

const callNames: Readonly<Record<Collective, readonly [nccl: string, oneCcl: string]>> = {
  all_reduce: ['ncclAllReduce', 'ccl::allreduce'],
  all_gather: ['ncclAllGather', 'ccl::allgatherv'],
  reduce_scatter: ['ncclReduceScatter', 'ccl::reduce_scatter'],
  all_to_all: ['ncclSend+ncclRecv', 'ccl::alltoall'],
  collective_broadcast: ['ncclBroadcast', 'ccl::broadcast'],
};

export const callName = (collective: Collective, { library }: Chip): string =>
  callNames[collective][library === 'oneCCL' ? 1 : 0];

/** A kernel of CUDA Tile IR is launched with blocks of one, and its own compiler chooses the threads. */
export const launchOf = ({ launches }: MeshPlan, { piece }: LaunchStep): LaunchPlan =>
  launches.get(piece.name) ?? { threads: 1, dynamicSharedBytes: 0, tensorMaps: [] };

/** The axes that need a communicator. */
export function axesCalled(split: Split): string[] {
  const called = callsIn(split).map(({ axis }) => axis);
  return split.mesh.axes.filter((axis) => called.includes(axis));
}

function stepToJson(plan: MeshPlan, step: Step): object {
  const inner = (steps: readonly Step[]): object[] => steps.map((each) => stepToJson(plan, each));
  switch (step.step) {
    case 'let':
      return step;
    case 'if':
      return { ...step, then: inner(step.then), else: inner(step.else) };
    case 'for':
      return { ...step, body: inner(step.body) };
    case 'launch': {
      const { id, piece, after } = step;
      return {
        step: 'launch',
        id,
        kernel: piece.name,
        arguments: step.arguments,
        ...launchOf(plan, step),
        after,
      };
    }
    case 'call': {
      const { id, collective, axis, send, receive, count, type, reduction, root, after } = step;
      const name = callName(collective, plan.chip);
      return { step: 'call', id, name, collective, axis, send, receive, count, type, reduction, root, after };
    }
  }
}

export function planToJson(plan: MeshPlan): object {
  const { fn, mesh, chip, parameters, coordinates, steps } = plan;
  return {
    version: planVersion,
    kernel: fn.name,
    arch: chip.name,
    library: chip.library,
    mesh: { axes: mesh.axes, dims: mesh.sizes, ranks: countOf(mesh.sizes), coordinates },
    communicators: axesCalled(plan).map((axis) => ({
      axis,
      size: sizeAlong(mesh, axis),
      stride: strideAlong(mesh, axis),
    })),
    parameters: fn.body.parameters.map(({ type }, index) => ({
      name: at(parameters, index),
      type: typeText(type, 'tile'),
    })),
    steps: steps.map((step) => stepToJson(plan, step)),
  };
}

/** JSON with a line for each step, parameter and communicator. */
export function planText(json: unknown, indent = ''): string {
  const holdsSteps = (value: unknown): boolean =>
    typeof value === 'object' &&
    value !== null &&
    (Array.isArray(value)
      ? value.some((item) => typeof item === 'object')
      : ['steps', 'then', 'body'].some((key) => key in value));
  if (!holdsSteps(json)) return JSON.stringify(json);
  const [inside, isList] = [`${indent}  `, Array.isArray(json)];
  const lines = Object.entries(json as object).map(
    ([key, value]) => `${inside}${isList ? '' : `"${key}": `}${planText(value, inside)}`,
  );
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}
