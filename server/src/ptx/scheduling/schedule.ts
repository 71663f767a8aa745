import { at } from '../../base/collections';
import { Definitions } from '../definitions';
import {
  forEachUse,
  unitsOf,
  type MachineFunction,
  type MachineInstruction,
  type Register,
} from '../machine';
import { dependenceGraph, isBoundary, type Node } from './graph';
import type { Strategy } from './strategies';

/** Each step looks at every ready node, so the regions are bounded to keep the whole linear. */
const longestRegion = 256;

const sizeOf = (registers: readonly Register[]): number =>
  registers.reduce((sum, register) => sum + (register.width === 1 ? 0 : unitsOf(register)), 0);

function isLess(left: readonly number[], right: readonly number[]): boolean {
  const index = left.findIndex((figure, place) => figure !== right[place]);
  return index >= 0 && at(left, index) < at(right, index);
}

/** Those that are also used outside the region are taken to be live all through it. */
function liveThrough(region: readonly MachineInstruction[], definitions: Definitions): Set<Register> {
  const inside = new Map<Register, number>();
  for (const instruction of region)
    forEachUse(instruction, (register) => inside.set(register, (inside.get(register) ?? 0) + 1));
  return new Set([...inside.keys()].filter((used) => definitions.usesOf(used) !== inside.get(used)));
}

function scheduleRegion(
  region: readonly MachineInstruction[],
  { direction, rank }: Strategy,
  definitions: Definitions,
): MachineInstruction[] {
  const isUp = direction === 'up';
  const [behind, ahead] = isUp
    ? (['successors', 'predecessors'] as const)
    : (['predecessors', 'successors'] as const);
  const nodes = dependenceGraph(region);
  const waitsFor = nodes.map((node) => node[behind].size);
  const earliest = nodes.map(() => 0);
  const ready = new Set(nodes.filter(({ index }) => waitsFor[index] === 0));
  const live = liveThrough(region, definitions);
  const placed: MachineInstruction[] = [];

  for (let cycle = 0; ready.size > 0; cycle++) {
    let best: { node: Node; figures: number[] } | undefined;
    for (const node of ready) {
      let freed = 0;
      for (const { index } of node[ahead]) if (waitsFor[index] === 1) freed++;
      const pressure = sizeOf(node.uses.filter((used) => !live.has(used))) - sizeOf(node.results);
      const stall = Math.max(0, at(earliest, node.index) - cycle);
      const figures = [...rank({ node, pressure, stall, freed }), isUp ? -node.index : node.index];
      if (!best || isLess(figures, best.figures)) best = { node, figures };
    }
    if (!best) break;
    const { node } = best;
    ready.delete(node);
    placed.push(node.instruction);
    cycle = Math.max(cycle, at(earliest, node.index));
    for (const used of node.uses) live.add(used);
    for (const next of node[ahead]) {
      earliest[next.index] = Math.max(at(earliest, next.index), cycle + (isUp ? next : node).latency);
      if ((waitsFor[next.index] = at(waitsFor, next.index) - 1) === 0) ready.add(next);
    }
  }
  return isUp ? placed.reverse() : placed;
}

/** List scheduling within each block. */
export function schedule(fn: MachineFunction, strategy: Strategy | undefined): void {
  if (!strategy) return;
  const definitions = new Definitions(fn);
  for (const block of fn.blocks) {
    const ordered: MachineInstruction[] = [];
    let region: MachineInstruction[] = [];
    const close = (): void => {
      ordered.push(...(region.length > 1 ? scheduleRegion(region, strategy, definitions) : region));
      region = [];
    };
    for (const instruction of block.instructions) {
      const isFixed = isBoundary(instruction);
      if (isFixed || region.length === longestRegion) close();
      (isFixed ? ordered : region).push(instruction);
    }
    close();
    block.instructions = ordered;
  }
}
