import { argumentsOf, isCall, type Instruction } from '../ir/instructions';
import { i32 } from '../ir/types';
import { integerConstant, type Value } from '../ir/values';
import { asmCalledBy, asmOperand, instructionsIn, intrinsicCalledBy } from './calls';

/** A barrier for threads of one block, whether an intrinsic or inline asm. An operand is absent where it cannot be told. */
export interface Barrier {
  readonly aligned: boolean;
  /** False for `arrive`. */
  readonly waits: boolean;
  readonly counted: boolean;
  readonly id: Value | undefined;
  readonly count: Value | undefined;
}

const asmBarrier = /^(bar|barrier)(?:\.cta)?\.(sync|arrive|red)\b/;
const none: readonly Barrier[] = [];

/** The barriers that every thread which executes this instruction takes part in. */
export function barriersIn(instruction: Instruction): readonly Barrier[] {
  if (!isCall(instruction)) return none;
  const intrinsic = intrinsicCalledBy(instruction);
  if (intrinsic?.barrier) {
    const { aligned, counted, idOperand } = intrinsic.barrier;
    const operands = argumentsOf(instruction);
    const id = idOperand === undefined ? integerConstant(i32, 0) : operands[idOperand];
    const count = counted ? operands[(idOperand ?? -1) + 1] : undefined;
    return [{ aligned, waits: !intrinsic.name.includes('.arrive'), counted, id, count }];
  }
  const asm = asmCalledBy(instruction);
  if (!asm?.template.includes('bar')) return none;
  return instructionsIn(asm).flatMap(({ opcode, operands, isConditional }) => {
    const [, spelling, action] = asmBarrier.exec(opcode) ?? [];
    if (!action || isConditional) return [];
    // A reduction has its result first and its predicate last.
    const [id, count] = action === 'red' ? operands.slice(1, -1) : operands;
    return {
      aligned: spelling === 'bar' || opcode.includes('.aligned'),
      waits: action !== 'arrive',
      counted: count !== undefined,
      id: asmOperand(instruction, id),
      count: asmOperand(instruction, count),
    };
  });
}
