import type { Node } from './graph';

/** What placing a node next would do. */
interface Prospect {
  readonly node: Node;
  /** The change in live 32-bit registers, going up. */
  readonly pressure: number;
  /** The cycles that it would wait. */
  readonly stall: number;
  /** How many other nodes it would make ready. */
  readonly freed: number;
}

export interface Strategy {
  /** Going up, the last instruction is placed first. */
  readonly direction: 'up' | 'down';
  /** The least rank goes next, by its first figure that differs. A tie keeps the order. */
  readonly rank: (prospect: Prospect) => readonly number[];
}

function distanceToUse({ index, successors }: Node): number {
  let nearest = Infinity;
  for (const user of successors) nearest = Math.min(nearest, user.index - index);
  return nearest;
}

/** Before registers are allocated. `source` keeps the order of the IR. */
export const earlyStrategies = {
  source: undefined,
  'register-reduction': { direction: 'up', rank: ({ pressure }) => [pressure] },
  hybrid: { direction: 'up', rank: ({ pressure, stall }) => [pressure + Math.min(stall, 2), stall] },
  ilp: { direction: 'up', rank: ({ node, pressure, stall }) => [stall, -node.depth, pressure] },
} satisfies Record<string, Strategy | undefined>;

/** After phis are gone, and after allocation if that is asked for. */
export const lateStrategies = {
  none: undefined,
  converge: {
    direction: 'down',
    rank: ({ node, stall }) => [node.instruction.effects === 'read' ? 0 : 1, stall, distanceToUse(node)],
  },
  'max-ilp': {
    direction: 'down',
    rank: ({ node, stall, freed }) => [stall, -(freed + node.successors.size), -node.height],
  },
} satisfies Record<string, Strategy | undefined>;

export interface SchedulingOptions {
  readonly scheduler?: keyof typeof earlyStrategies;
  readonly postScheduler?: keyof typeof lateStrategies;
}

/** Chosen by `test/bench/code-quality.ts`. */
export const defaultScheduling: Required<SchedulingOptions> = { scheduler: 'source', postScheduler: 'none' };
