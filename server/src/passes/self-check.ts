// What must hold of a function after every pass. A broken promise here is a bug in Warplens, not in the input.
import { controlFlowOf } from '../analysis/control-flow';
import { at } from '../base/collections';
import { blockOfUse } from '../ir/editing';
import { argumentsOf, isCall, isCast, isTerminator, type Instruction } from '../ir/instructions';
import { successorsOf, type Block, type IrFunction } from '../ir/module';
import { i1 } from '../ir/types';
import { checkCast, resultType, TypingError } from '../ir/typing';
import { isLocal } from '../ir/values';

const countOf = <T>(items: readonly T[], item: T): number =>
  items.reduce((count, other) => count + Number(other === item), 0);
const areSameBag = <T>(left: readonly T[], right: readonly T[]): boolean =>
  left.length === right.length && left.every((item) => countOf(left, item) === countOf(right, item));

function typeProblem(instruction: Instruction, fn: IrFunction): string | undefined {
  const { opcode, operands, type } = instruction;
  const demand = (holds: boolean): string | undefined =>
    holds ? undefined : 'has an operand or result of the wrong type';
  if (isCall(instruction)) {
    const { parameters, result } = instruction.functionType;
    return demand(
      result === type &&
        parameters.every((parameter, index) => argumentsOf(instruction)[index]?.type === parameter),
    );
  }
  if (opcode === 'phi') return demand(operands.every((operand) => operand.type === type));
  if (opcode === 'ret') return demand((operands[0]?.type ?? fn.type.result) === fn.type.result);
  if (opcode === 'br') return demand(operands.every((operand) => operand.type === i1));
  if (opcode === 'load') return demand(at(operands, 0).type.kind === 'pointer');
  if (isTerminator(opcode) || opcode === 'alloca' || opcode === 'fence' || opcode === 'va_arg')
    return undefined;
  try {
    if (!isCast(opcode)) return demand(resultType(instruction, operands) === type);
    checkCast(opcode, at(operands, 0).type, type);
    return undefined;
  } catch (error) {
    if (error instanceof TypingError) return `is ill-typed: ${error.message}`;
    throw error;
  }
}

export function problemIn(fn: IrFunction): string | undefined {
  const { dominators } = controlFlowOf(fn);
  const positions = new Map<Instruction, number>();
  const sources = new Map<Block, Block[]>(fn.blocks.map((block) => [block, []]));
  for (const block of fn.blocks) {
    block.instructions.forEach((instruction, index) => positions.set(instruction, index));
    for (const target of successorsOf(block)) sources.get(target)?.push(block);
  }
  const problemOf = (instruction: Instruction, block: Block, index: number): string | undefined => {
    const { opcode, operands, blocks, users } = instruction;
    if (instruction.parent !== block) return 'names another block as its parent';
    if (isTerminator(opcode) !== (index === block.instructions.length - 1))
      return 'is a terminator out of place, or lacks one';
    if (blocks.some((target) => !sources.has(target))) return 'names a block that is gone';
    if (opcode === 'phi' && index > 0 && block.instructions[index - 1]?.opcode !== 'phi')
      return 'follows other work';
    if (opcode === 'phi' && !areSameBag(blocks, block.predecessors)) return 'does not match the predecessors';
    if (users.some((user) => !positions.has(user) || !user.operands.includes(instruction)))
      return 'lists a user that is none';
    for (const [place, operand] of operands.entries()) {
      if (
        isLocal(operand) &&
        operand.users.length < 64 &&
        countOf(operand.users, instruction) !== countOf(operands, operand)
      )
        return 'is missing from the users of an operand';
      if (operand.kind === 'argument' && fn.parameters[operand.index] !== operand)
        return "uses another function's parameter";
      if (operand.kind !== 'instruction') continue;
      const position = positions.get(operand);
      const where = blockOfUse(instruction, place);
      if (position === undefined) return 'uses a value that is gone';
      const isLate = opcode !== 'phi' && operand.parent === block && position >= index;
      if (isLate || !dominators.dominates(operand.parent, where))
        return 'uses a value that does not dominate it';
    }
    return typeProblem(instruction, fn);
  };
  for (const block of fn.blocks) {
    if (!dominators.has(block) || block.instructions.length === 0)
      return `block %${block.name} is unreachable or empty`;
    if (!areSameBag(block.predecessors, sources.get(block) ?? []))
      return `block %${block.name} lists the wrong predecessors`;
    for (const [index, instruction] of block.instructions.entries()) {
      const problem = problemOf(instruction, block, index);
      if (problem) return `a \`${instruction.opcode}\` in block %${block.name} ${problem}`;
    }
  }
  return undefined;
}
