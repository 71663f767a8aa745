import { loopAttachment } from '../../analysis/loop-hints';
import { leavesLoop, type SimpleLoop } from '../../analysis/loop-nests';
import { endOf } from '../../ir/editing';
import { attached } from '../../ir/metadata';
import type { FunctionContext, LoopPass } from '../pass';
import { sizeOfBlocks } from '../rewriting/costs';
import { duplicateFor, mayBranchToCopies } from '../rewriting/duplication';
import { setLoopHints } from '../rewriting/edges';

const mostCopied = 16;

function rotate(loop: SimpleLoop, { fn, module }: FunctionContext): boolean {
  const { header, latch, preheader } = loop;
  const test = endOf(header);
  const body = test.blocks.find((target) => loop.blocks.has(target));
  if (test.opcode !== 'br' || !leavesLoop(loop, header) || leavesLoop(loop, latch) || !body) return false;
  if (sizeOfBlocks([header]) > mostCopied || body.predecessors.length > 1) return false;
  if (!header.instructions.every((instruction) => mayBranchToCopies(instruction, module))) return false;
  duplicateFor(fn, module, header, preheader);
  setLoopHints(test, attached(endOf(latch), loopAttachment));
  setLoopHints(endOf(latch), undefined);
  return true;
}

export const rotateLoops: LoopPass = {
  kind: 'loop',
  name: 'loop-rotate',
  summary: 'Moves the test of a loop from its top to its bottom, with one copy before the loop.',
  preserves: 'nothing',
  start: (context) => (loop) => rotate(loop, context),
};
