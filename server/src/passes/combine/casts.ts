import { fits, maskOf } from '../../analysis/integers/facts';
import { flagsOf } from '../../ir/flags';
import type { CastOpcode, Instruction, IntegerOpcode } from '../../ir/instructions';
import { definedBy, firstOf, hasOneUse, secondOf } from '../../ir/matching';
import type { Value } from '../../ir/values';
import type { Rule, Rules } from './rule';

const widthOf = ({ type }: Value): number => (type.kind === 'integer' ? type.bits : 0);

export function extensionIn(value: Value): (Instruction & { opcode: 'zext' | 'sext' }) | undefined {
  return definedBy(value, 'zext') ?? definedBy(value, 'sext');
}

const mergeExtensions: Rule = (outer, { code }) => {
  const inner = extensionIn(firstOf(outer));
  if (!inner || (outer.opcode === 'zext' && inner.opcode === 'sext')) return undefined;
  return code.cast(inner.opcode, firstOf(inner), outer.type, inner.flags);
};

const extendTruncated: Rule = (extension, { code, known, bits }) => {
  const cut = definedBy(firstOf(extension), 'trunc');
  if (!cut || bits === 0) return undefined;
  const source = firstOf(cut);
  const kept = widthOf(cut);
  const { min, max } = known.of(source);
  const opcode = extension.opcode as 'zext' | 'sext';
  const losesNothing = opcode === 'sext' ? fits(kept, min, max) : min >= 0n && max <= maskOf(kept);
  if (losesNothing) return code.resize(source, extension.type, opcode);
  const isMask = opcode === 'zext' && kept < 32 && (source.type === extension.type || hasOneUse(cut));
  return isMask ? code.resize(code.binary('and', source, maskOf(kept)), extension.type, 'zext') : undefined;
};

/** One spelling for both, which says that either would do. */
const extendNonNegative: Rule = (extension, { code, known }) =>
  !extension.flags.has('nneg') && widthOf(firstOf(extension)) > 1 && known.isNonNegative(firstOf(extension))
    ? code.cast('zext', firstOf(extension), extension.type, flagsOf('nneg'))
    : undefined;

const truncateCast: Rule = (cut, { code }) => {
  const extension = extensionIn(firstOf(cut));
  const earlier = definedBy(firstOf(cut), 'trunc');
  if (earlier) return code.cast('trunc', firstOf(earlier), cut.type);
  return extension && code.resize(firstOf(extension), cut.type, extension.opcode);
};

const lowBitsOnly: ReadonlySet<string> = new Set(['add', 'sub', 'mul', 'and', 'or', 'xor']);

/** C widens its operands, and the result is often cut back at once. */
const narrowArithmetic: Rule = (cut, { code, bits }) => {
  const wide = firstOf(cut);
  if (bits < 8 || wide.kind !== 'instruction' || !hasOneUse(wide) || !lowBitsOnly.has(wide.opcode))
    return undefined;
  const isFree = (value: Value, depth: number): boolean => {
    if (value.kind !== 'instruction') return value.kind === 'integer';
    const extension = extensionIn(value);
    if (extension) return firstOf(extension).type === cut.type;
    const isInner = depth < 3 && hasOneUse(value) && lowBitsOnly.has(value.opcode);
    return isInner && value.operands.every((operand) => isFree(operand, depth + 1));
  };
  // Cutting 64 bits to 32 costs nothing, and halves the work.
  if (bits !== 32 && !isFree(wide, 0)) return undefined;
  const narrow = (value: Value): Value => code.cast('trunc', value, cut.type);
  return code.binary(wide.opcode as IntegerOpcode, narrow(firstOf(wide)), narrow(secondOf(wide)));
};

const mergeSameCasts: Rule = (outer, { code }) => {
  const inner = definedBy(firstOf(outer), outer.opcode);
  return inner && code.cast(outer.opcode as CastOpcode, firstOf(inner), outer.type);
};

const convertNarrow: Rule = (conversion, { code }) => {
  const extension = extensionIn(firstOf(conversion));
  if (!extension || widthOf(firstOf(extension)) < 32) return undefined;
  if (extension.opcode === 'sext' && conversion.opcode === 'uitofp') return undefined;
  return code.cast(extension.opcode === 'sext' ? 'sitofp' : 'uitofp', firstOf(extension), conversion.type);
};

export const castRules: Rules = {
  zext: [mergeExtensions, extendTruncated, extendNonNegative],
  sext: [mergeExtensions, extendTruncated, extendNonNegative],
  trunc: [truncateCast, narrowArithmetic],
  bitcast: [mergeSameCasts],
  fpext: [mergeSameCasts],
  sitofp: [convertNarrow],
  uitofp: [convertNarrow],
};
