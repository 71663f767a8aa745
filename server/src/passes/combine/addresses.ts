// Every `getelementptr` ends up with one index, in bytes if it is a constant, and constants come last.
import { addressSteps } from '../../analysis/addresses';
import { at } from '../../base/collections';
import { flagsOf } from '../../ir/flags';
import type { Instruction } from '../../ir/instructions';
import { definedBy, firstOf, hasOneUse, integerOf, secondOf } from '../../ir/matching';
import { i32, i64, i8 } from '../../ir/types';
import type { Value } from '../../ir/values';
import { inBounds } from '../rewriting/emitter';
import { extensionIn } from './casts';
import type { Rule, Rules } from './rule';

export interface AddressStep {
  readonly instruction: Instruction;
  readonly source: Value;
  readonly index: Value;
  readonly scale: number;
}

/** A `getelementptr` in the form that these rules leave. */
export function addressStepOf(value: Value): AddressStep | undefined {
  const instruction = definedBy(value, 'getelementptr');
  if (instruction?.operands.length !== 2 || instruction.type.kind !== 'pointer') return undefined;
  const { sourceType } = instruction;
  const index = secondOf(instruction);
  const isScaled =
    sourceType.kind === 'array' &&
    sourceType.element === i8 &&
    sourceType.length > 1 &&
    index.kind !== 'integer';
  if (sourceType !== i8 && !isScaled) return undefined;
  return { instruction, source: firstOf(instruction), index, scale: isScaled ? sourceType.length : 1 };
}

const split: Rule = (address, { code, module }) => {
  if (address.opcode !== 'getelementptr' || address.type.kind !== 'pointer' || addressStepOf(address))
    return undefined;
  const { offset, scaled } = addressSteps(address.sourceType, address.operands, module.layout);
  if (!Number.isSafeInteger(offset) || scaled.some(({ scale }) => scale >= 2 ** 31)) return undefined;
  // Only a whole address is promised to be in bounds, once its steps change their order.
  const flags =
    address.flags.has('inbounds') && scaled.length + Number(offset !== 0) === 1 ? inBounds : flagsOf();
  const indexed = scaled.reduce(
    (pointer, { operand, scale }) =>
      scale === 0 ? pointer : code.indexed(pointer, at(address.operands, operand), scale, flags),
    firstOf(address),
  );
  return code.displaced(indexed, offset, flags);
};

const constantsLast: Rule = (address, { code }) => {
  const outer = addressStepOf(address);
  const inner = outer && addressStepOf(outer.source);
  const earlier = integerOf(inner?.index);
  if (!outer || !inner || earlier === undefined) return undefined;
  const later = integerOf(outer.index);
  if (later !== undefined) return code.displaced(inner.source, earlier + later);
  return code.displaced(code.indexed(inner.source, outer.index, outer.scale), earlier);
};

/** An index is sign-extended anyway. */
const narrowIndex: Rule = (address, { code }) => {
  const step = addressStepOf(address);
  const extension = step && extensionIn(step.index);
  const source = extension && firstOf(extension);
  if (!step || !extension || source?.type.kind !== 'integer') return undefined;
  if (source.type.bits < 32)
    return extension.type === i64 && hasOneUse(extension) && step.scale > 1
      ? code.indexed(step.source, code.cast(extension.opcode, source, i32), step.scale, address.flags)
      : undefined;
  const isSigned = extension.opcode === 'sext' || extension.flags.has('nneg');
  return isSigned ? code.indexed(step.source, source, step.scale, address.flags) : undefined;
};

/** The multiplication that scales an index can take a constant factor along. */
const scaleIndex: Rule = (address, { code, module }) => {
  const step = addressStepOf(address);
  const product = step && (definedBy(step.index, 'shl') ?? definedBy(step.index, 'mul'));
  const constant = integerOf(product?.operands[1]) ?? 0n;
  if (!step || !product || constant <= 0n || !hasOneUse(product)) return undefined;
  const { layout } = module;
  if (!product.flags.has('nsw') && layout.bitsOf(product.type) < layout.bitsOf(address.type))
    return undefined;
  const scale = step.scale * (product.opcode === 'shl' ? 2 ** Number(constant) : Number(constant));
  return scale < 2 ** 24 ? code.indexed(step.source, firstOf(product), scale) : undefined;
};

export const addressRules: Rules = { getelementptr: [split, constantsLast, narrowIndex, scaleIndex] };
