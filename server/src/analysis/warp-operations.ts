import { argumentsOf, isCall, type Call, type Instruction } from '../ir/instructions';
import type { Value } from '../ir/values';
import { asmCalledBy, asmOperand, instructionsIn, intrinsicCalledBy } from './calls';
import type { Cause } from './threads/variance';

/** An operation that several lanes of a warp perform together, whether an intrinsic or inline asm. */
export interface WarpOperation {
  /** Such as `shfl.sync.down`; like operations have the same name. */
  readonly name: string;
  /** It has no mask: all 32 lanes must be at this very instruction. */
  readonly needsWholeWarp: boolean;
  /** Absent where it cannot be told. */
  readonly mask: Value | undefined;
}

const withMask = /^(bar\.warp\.sync|(shfl|vote|match|redux|elect)\b.*\bsync\b)/;
const forWholeWarp =
  /^([whib]?mma|wgmma|ldmatrix|stmatrix|movmatrix|setmaxnreg)\.|^tcgen05\.(ld|st|wait|alloc|dealloc|relinq)/;
const none: readonly WarpOperation[] = [];

export function warpOperationsIn(instruction: Instruction): readonly WarpOperation[] {
  if (!isCall(instruction)) return none;
  const intrinsic = intrinsicCalledBy(instruction);
  if (intrinsic) {
    if (!intrinsic.convergent) return none;
    const name = intrinsic.name.replace(/^llvm\.nvvm\./, '');
    if (withMask.test(name))
      return [{ name, needsWholeWarp: false, mask: argumentsOf(instruction)[intrinsic.maskOperand ?? 0] }];
    return forWholeWarp.test(name) ? [{ name, needsWholeWarp: true, mask: undefined }] : none;
  }
  const asm = asmCalledBy(instruction);
  return (asm ? instructionsIn(asm) : []).flatMap(
    ({ opcode: name, operands, isConditional }): WarpOperation[] => {
      if (isConditional) return [];
      if (withMask.test(name))
        return [{ name, needsWholeWarp: false, mask: asmOperand(instruction, operands.at(-1)) }];
      return forWholeWarp.test(name) ? [{ name, needsWholeWarp: true, mask: undefined }] : [];
    },
  );
}

/** A butterfly of shuffles leaves all lanes with one value, though each step varies. */
export function comesFromShuffle(cause: Cause | undefined): boolean {
  for (let step = cause; step; step = step.previous) {
    if (step.at.kind === 'instruction' && intrinsicCalledBy(step.at)?.name.includes('.shfl.')) return true;
  }
  return false;
}

const isButterfly = (value: Value): value is Call =>
  value.kind === 'instruction' && (intrinsicCalledBy(value)?.name.includes('.bfly.') ?? false);

/** A step of a reduction is a few casts and one operation away from the step before, or from its use. */
const longestStep = 5;

function butterfliesBefore(value: Value | undefined, steps = longestStep): Call[] {
  if (value?.kind !== 'instruction' || steps === 0) return [];
  if (isButterfly(value)) return [value];
  return value.operands.slice(0, 3).flatMap((operand) => butterfliesBefore(operand, steps - 1));
}

/** Whether a value may be the end of a butterfly of several steps, unrolled or not, which all lanes agree on. */
export function comesFromReduction(value: Value | undefined, cause: Cause | undefined): boolean {
  const shuffles = butterfliesBefore(value);
  for (let step = cause; step; step = step.previous) if (isButterfly(step.at)) shuffles.push(step.at);
  return shuffles.some((shuffle) => {
    const [input, distance] = argumentsOf(shuffle).slice(-3);
    return distance?.kind !== 'integer' || butterfliesBefore(input).length > 0;
  });
}
