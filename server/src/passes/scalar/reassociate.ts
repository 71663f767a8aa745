// Orders the operands of a chain of one operation from those that change least often to those that change
// most, with the constant last. The first steps then leave their loop, and the constants merge.
import type { LoopForest } from '../../analysis/loops';
import { at } from '../../base/collections';
import { eraseAll, isErased, replaceUses } from '../../ir/editing';
import { commonFlags, flagsOf } from '../../ir/flags';
import type { FloatOpcode, Instruction, IntegerOpcode } from '../../ir/instructions';
import { isCommutative, isSum } from '../../ir/matching';
import { instructionsOfBlocks } from '../../ir/module';
import { isConstant, type Value } from '../../ir/values';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';

const mostLeaves = 16;

function chainOpcodeOf(instruction: Instruction): IntegerOpcode | FloatOpcode | undefined {
  const { opcode, flags, type } = instruction;
  if (!isCommutative(opcode) || type.kind === 'vector') return undefined;
  if (type.kind === 'float' && !(flags.has('reassoc') && flags.has('nsz'))) return undefined;
  return isSum(instruction) ? 'add' : (opcode as IntegerOpcode | FloatOpcode);
}

function isLink(value: Value, user: Instruction, loops: LoopForest): value is Instruction {
  return (
    value.kind === 'instruction' &&
    value.users.length === 1 &&
    chainOpcodeOf(value) === chainOpcodeOf(user) &&
    loops.loopOf(value.parent) === loops.loopOf(user.parent)
  );
}

function reorder(root: Instruction, context: FunctionContext): boolean {
  const { loops } = context.flow();
  const opcode = chainOpcodeOf(root);
  if (!opcode || (root.users[0] && isLink(root, root.users[0], loops))) return false;
  const [links, leaves]: [Instruction[], Value[]] = [[root], []];
  for (const link of links)
    for (const operand of link.operands)
      if (links.length < mostLeaves && isLink(operand, link, loops)) links.push(operand);
      else leaves.push(operand);
  if (links.length === 1) return false;
  const around = loops.loopsAround(root.parent);
  const rankOf = (value: Value): number =>
    value.kind === 'instruction' ? around.filter((loop) => loops.contains(loop, value.parent)).length : 0;
  const [constants, variables]: [Value[], Value[]] = [
    leaves.filter(isConstant),
    leaves.filter((leaf) => !isConstant(leaf)),
  ];
  const invariants = variables.filter((leaf) => rankOf(leaf) < around.length);
  const isGrouped = links.some(({ operands }) => operands.every((operand) => invariants.includes(operand)));
  const hoists = invariants.length + constants.length > 1 && invariants.length > 0 && !isGrouped;
  if (!hoists && constants.length < 2) return false;

  const code = new Emitter(context.module, root);
  const flags = root.type.kind === 'float' ? links.map((link) => link.flags).reduce(commonFlags) : flagsOf();
  const fold = (values: readonly Value[]): Value =>
    values.reduce((left, right) => code.binary(opcode, left, right, flags));
  const ordered = variables.toSorted((left, right) => rankOf(left) - rankOf(right));
  if (constants.length > 0)
    ordered.splice(invariants.length > 0 ? invariants.length : ordered.length, 0, fold(constants));
  replaceUses(root, ordered.length > 1 ? fold(ordered) : at(ordered, 0));
  eraseAll(links);
  return true;
}

export const reassociate: FunctionPass = {
  kind: 'function',
  name: 'reassociate',
  summary: 'Regroups sums, products and masks so that constants merge and invariant parts can leave loops.',
  preserves: 'control-flow',
  run: (context) =>
    instructionsOfBlocks(context.flow().order).filter((root) => !isErased(root) && reorder(root, context))
      .length > 0,
};
