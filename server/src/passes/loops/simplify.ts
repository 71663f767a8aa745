import { loopAttachment, loopHintsOf, type LoopHints } from '../../analysis/loop-hints';
import {
  entriesOf,
  exitsOf,
  latchesOf,
  loopNestsOf,
  type LoopNest,
  type SimpleLoop,
} from '../../analysis/loop-nests';
import { at } from '../../base/collections';
import { addIncoming, endOf } from '../../ir/editing';
import { attached } from '../../ir/metadata';
import { instructionsOfBlocks, successorsOf, type Block, type IrFunction } from '../../ir/module';
import type { Value } from '../../ir/values';
import type { FunctionContext, FunctionPass } from '../pass';
import { addPhi, mergeEdges, setLoopHints } from '../rewriting/edges';
import { SsaRepair, usesOutside } from '../rewriting/ssa-repair';

function addTo(loop: LoopNest | undefined, block: Block): void {
  for (let nest = loop; nest; nest = nest.parent) nest.blocks.add(block);
}

function simplify(fn: IrFunction, loop: LoopNest): boolean {
  const entries = entriesOf(loop);
  const latches = latchesOf(loop);
  const count = fn.blocks.length;
  if (entries.length > 1 || successorsOf(at(entries, 0)).length > 1)
    addTo(loop.parent, mergeEdges(fn, loop.header, entries, 'preheader'));
  const isInner = (block: Block): boolean => loop.children.some(({ blocks }) => blocks.has(block));
  if (latches.length > 1 || latches.some(isInner)) {
    const own = latches.filter((block) => !isInner(block)).map(endOf);
    const hints = own.map((branch) => attached(branch, loopAttachment)).find(Boolean);
    for (const branch of own) setLoopHints(branch, undefined);
    const latch = mergeEdges(fn, loop.header, latches, 'latch');
    setLoopHints(endOf(latch), hints);
    addTo(loop, latch);
  }
  return fn.blocks.length > count;
}

export const simplifyLoops: FunctionPass = {
  kind: 'function',
  name: 'loop-simplify',
  summary: 'Gives each loop one preheader and one latch. Every loop pass does this first.',
  preserves: 'nothing',
  run(context) {
    const changed = loopNestsOf(context.flow()).filter((loop) => simplify(context.fn, loop)).length > 0;
    if (changed) context.invalidate();
    return changed;
  },
};

export function hintsOf({ latch }: SimpleLoop, { module }: FunctionContext): LoopHints {
  return loopHintsOf(endOf(latch), module);
}

/** Gives the exits, once nothing but the loop leads to them. */
export function separateExits(fn: IrFunction, loop: LoopNest): Block[] {
  return exitsOf(loop).map((exit) => {
    const inside = exit.predecessors.filter((block) => loop.blocks.has(block));
    return inside.length < exit.predecessors.length ? mergeEdges(fn, exit, inside, 'exit') : exit;
  });
}

/** Makes each value leave the loop through a phi in an exit, so that copies of the loop need only feed those. */
export function closeLoop(fn: IrFunction, loop: LoopNest): Block[] {
  const exits = separateExits(fn, loop);
  for (const value of instructionsOfBlocks(loop.blocks)) {
    const uses = usesOutside(value, (block) => loop.blocks.has(block));
    if (uses.length === 0) continue;
    const leaving = new Map<Block, Value>();
    for (const exit of exits.length === 1 ? exits : exitsAfter(value.parent, loop, exits)) {
      const phi = addPhi(exit, value.type, value);
      for (const source of exit.predecessors) addIncoming(phi, value, source);
      leaving.set(exit, phi);
    }
    new SsaRepair(value, leaving).rewrite(uses);
  }
  return exits;
}

/** The exits that no path from the header reaches without passing a block. */
function exitsAfter(block: Block, loop: LoopNest, exits: readonly Block[]): Block[] {
  const reached = new Set(block === loop.header ? [] : [loop.header]);
  for (const from of reached)
    if (loop.blocks.has(from))
      for (const target of successorsOf(from)) if (target !== block) reached.add(target);
  return exits.filter((exit) => !reached.has(exit));
}
