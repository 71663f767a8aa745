import { asmInstructions, type AsmInstruction } from '../assembly/inline-asm';
import { getOrCreate } from '../base/collections';
import { argumentsOf, calleeName, isCall, type Call, type Instruction } from '../ir/instructions';
import { i32 } from '../ir/types';
import { integerConstant, type InlineAsm, type Value } from '../ir/values';
import { intrinsicNamed } from '../target/intrinsics';
import type { Intrinsic } from '../target/intrinsics/intrinsic';

export function intrinsicCalledBy(instruction: Instruction): Intrinsic | undefined {
  const name = isCall(instruction) ? calleeName(instruction) : undefined;
  return name === undefined ? undefined : intrinsicNamed(name);
}

export function asmCalledBy(instruction: Instruction): InlineAsm | undefined {
  const callee = isCall(instruction) ? instruction.operands[0] : undefined;
  return callee?.kind === 'asm' ? callee : undefined;
}

/** Generated code repeats a few templates thousands of times. */
const parsedAsm = new Map<string, readonly AsmInstruction[]>();
const mostTemplates = 4096;

export function instructionsIn({ template }: InlineAsm): readonly AsmInstruction[] {
  if (parsedAsm.size > mostTemplates) parsedAsm.clear();
  return getOrCreate(parsedAsm, template, asmInstructions);
}

/** The value of an operand in inline asm, if it is a number or one of the call's arguments. */
export function asmOperand(call: Call, text: string | undefined): Value | undefined {
  if (text === undefined) return undefined;
  const [, sign, digits] = /^(-?)(0x[\da-f]+|0|[1-9]\d*)u?$/i.exec(text) ?? [];
  if (digits) return integerConstant(i32, sign ? -BigInt(digits) : BigInt(digits));
  const results = asmCalledBy(call)?.constraints.match(/(^|,)=(?!\*)/g)?.length ?? 0;
  return /^\$\d+$/.test(text) ? argumentsOf(call)[Number(text.slice(1)) - results] : undefined;
}

/** Whether an instruction ends the launch or the thread, by an intrinsic or by inline asm. */
export function stopOf(instruction: Instruction): 'trap' | 'exit' | undefined {
  if (!isCall(instruction)) return undefined;
  const asm = asmCalledBy(instruction);
  const effects = asm
    ? /^\s*(trap|exit)\s*;\s*$/.exec(asm.template)?.[1]
    : intrinsicCalledBy(instruction)?.effects;
  return effects === 'trap' || effects === 'exit' ? effects : undefined;
}
