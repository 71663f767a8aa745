import { at } from '../base/collections';
import { successorsOf, terminatorOf, type Block, type IrFunction } from '../ir/module';
import { DominatorTree } from './dominators';
import { reversePostorder } from './graph';
import { LoopForest } from './loops';

export interface ControlFlow {
  /** The reachable blocks in reverse postorder, with the exits of each loop after all its blocks. */
  readonly order: readonly Block[];
  readonly positions: ReadonlyMap<Block, number>;
  readonly dominators: DominatorTree<Block>;
  readonly loops: LoopForest;
}

/** False where a branch is half typed or leads nowhere. Nothing can then be proved about paths. */
export function hasWholeControlFlow(fn: IrFunction): boolean {
  return fn.blocks.length > 0 && fn.blocks.every((block) => terminatorOf(block) !== undefined);
}

export function controlFlowOf(fn: IrFunction): ControlFlow {
  const entry = at(fn.blocks, 0);
  const dominators = new DominatorTree(reversePostorder(entry, successorsOf), (block) => block.predecessors);
  const loops = new LoopForest(dominators);
  const order = reversePostorder(entry, (block) => {
    const loop = loops.loopOf(block);
    return loop?.header === block ? [...loop.exits, ...successorsOf(block)] : successorsOf(block);
  });
  return { order, positions: new Map(order.map((block, index) => [block, index])), dominators, loops };
}
