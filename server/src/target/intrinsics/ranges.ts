import type { Requirement } from '../gpus';
import type { ConstantRange, Intrinsic } from './intrinsic';

export function isInRange(value: bigint, { least, most, step }: ConstantRange): boolean {
  return value >= least && value <= most && Number(value) % step === 0;
}

/** For messages: it reads well after "must be". */
export function describeRange({ least, most, step }: ConstantRange): string {
  if (most - least <= 1) return least === most ? `${least}` : `${least} or ${most}`;
  return `${step > 1 ? `a multiple of ${step} ` : ''}from ${least} to ${most}`;
}

/** What a call needs for the value of its last operand, beyond what the intrinsic needs. */
export function requirementOfOption(
  { option, signature }: Intrinsic,
  constantAt: (operand: number) => bigint | undefined,
): Requirement | undefined {
  if (!option || !signature?.ranges.at(-1)) return undefined;
  return (constantAt(signature.ranges.length - 1) ?? 0n) >= option.from ? option.requires : undefined;
}
