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

const parsedAsm = new WeakMap<InlineAsm, readonly AsmInstruction[]>();

export function instructionsIn(asm: InlineAsm): readonly AsmInstruction[] {
  return getOrCreate(parsedAsm, asm, ({ template }) => asmInstructions(template));
}

/** The value of an operand in inline asm, if it is a number or one of the call's arguments. */
export function asmOperand(call: Call, text: string | undefined): Value | undefined {
  if (text === undefined) return undefined;
  const [, sign, digits] = /^(-?)(0x[\da-f]+|0|[1-9]\d*)u?$/i.exec(text) ?? [];
  if (digits) return integerConstant(i32, sign ? -BigInt(digits) : BigInt(digits));
  const results = asmCalledBy(call)?.constraints.match(/(^|,)=(?!\*)/g)?.length ?? 0;
  return /^\$\d+$/.test(text) ? argumentsOf(call)[Number(text.slice(1)) - results] : undefined;
}
