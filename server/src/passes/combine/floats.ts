// Each rule here is exact, or names the fast-math flags that allow it.
import { commonFlags } from '../../ir/flags';
import type { FloatOpcode } from '../../ir/instructions';
import { definedBy, firstOf, hasOneUse, secondOf } from '../../ir/matching';
import type { Value } from '../../ir/values';
import { floatConstant, foldFloats, numberOf } from '../folding/floats';
import { constantToTheRight } from './arithmetic';
import type { Rule, Rules } from './rule';

const negated = (value: Value): Value | undefined => definedBy(value, 'fneg')?.operands[0];

const absorbNegation: Rule = (sum, { code }) => {
  const left = firstOf(sum);
  const right = secondOf(sum);
  const minusLeft = negated(left);
  const minusRight = negated(right);
  if (minusRight) return code.binary(sum.opcode === 'fadd' ? 'fsub' : 'fadd', left, minusRight, sum.flags);
  if (sum.opcode === 'fadd') return minusLeft && code.binary('fsub', right, minusLeft, sum.flags);
  const isNegation = Object.is(numberOf(left), -0) || (numberOf(left) === 0 && sum.flags.has('nsz'));
  return isNegation ? code.emit({ opcode: 'fneg' }, sum.type, [right], sum.flags) : undefined;
};

const negateFactor: Rule = (product, { code }) => {
  const source = negated(firstOf(product));
  const factor = numberOf(secondOf(product));
  const other =
    negated(secondOf(product)) ?? floatConstant(product.type, factor === undefined ? undefined : -factor);
  return source && other && code.binary(product.opcode as FloatOpcode, source, other, product.flags);
};

const multiplyByReciprocal: Rule = (division, { code }) => {
  const divisor = numberOf(secondOf(division));
  const reciprocal = divisor ? floatConstant(division.type, 1 / divisor) : undefined;
  const rounded = numberOf(reciprocal);
  if (!divisor || !reciprocal || !rounded || !Number.isFinite(rounded)) return undefined;
  const isExact = 2 ** Math.round(Math.log2(Math.abs(divisor))) === Math.abs(divisor);
  return isExact || division.flags.has('arcp')
    ? code.binary('fmul', firstOf(division), reciprocal, division.flags)
    : undefined;
};

const mergeConstants: Rule = (outer, { code }) => {
  const inner = definedBy(firstOf(outer), outer.opcode);
  const flags = inner && commonFlags(outer.flags, inner.flags);
  if (!inner || !flags?.has('reassoc') || !flags.has('nsz') || !hasOneUse(inner)) return undefined;
  const first = numberOf(secondOf(inner));
  const second = numberOf(secondOf(outer));
  if (first === undefined || second === undefined) return undefined;
  const merged = floatConstant(outer.type, foldFloats(outer.opcode, first, second));
  if (!merged || !Number.isFinite(numberOf(merged))) return undefined;
  return code.binary(outer.opcode as FloatOpcode, firstOf(inner), merged, flags);
};

/** `(float)((double)a * (double)b)` rounds as `a * b` does, since a double has over twice the digits. */
const narrowArithmetic: Rule = (cut, { code }) => {
  const wide = firstOf(cut);
  const isArithmetic = wide.kind === 'instruction' && ['fadd', 'fsub', 'fmul', 'fdiv'].includes(wide.opcode);
  if (!isArithmetic || !hasOneUse(wide) || wide.type.kind !== 'float' || wide.type.format !== 'double')
    return undefined;
  const [left, right] = wide.operands.map((operand) => {
    const narrow = definedBy(operand, 'fpext')?.operands[0] ?? floatConstant(cut.type, numberOf(operand));
    const isExact = operand.kind !== 'float' || numberOf(narrow) === numberOf(operand);
    return narrow?.type === cut.type && isExact ? narrow : undefined;
  });
  return left && right && code.binary(wide.opcode as FloatOpcode, left, right, wide.flags);
};

export const floatRules: Rules = {
  fadd: [constantToTheRight, absorbNegation, mergeConstants],
  fsub: [absorbNegation],
  fmul: [constantToTheRight, negateFactor, mergeConstants],
  fdiv: [multiplyByReciprocal],
  fptrunc: [narrowArithmetic],
};
