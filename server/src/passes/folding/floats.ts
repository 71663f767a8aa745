// A GPU may flush subnormals and has its own NaN, so nothing with either is folded.
import {
  decodeFloat,
  encodeFloat,
  numberFormats,
  roundToInteger,
  type NumberFormat,
} from '../../base/number-formats';
import type { FloatPredicate, Opcode } from '../../ir/instructions';
import type { Type } from '../../ir/types';
import type { FloatConstant, Value } from '../../ir/values';

const formats: Partial<Record<string, NumberFormat>> = {
  half: numberFormats.f16,
  bfloat: numberFormats.bf16,
  float: numberFormats.f32,
};
const scratch = new DataView(new ArrayBuffer(8));

const isSubnormal = (value: number, leastNormal = 2 ** -1022): boolean =>
  value !== 0 && Math.abs(value) < leastNormal;

export function numberOf(value: Value | undefined): number | undefined {
  if (value?.kind !== 'float') return undefined;
  const format = formats[value.type.format];
  if (!format && value.type.format !== 'double') return undefined;
  scratch.setBigUint64(0, value.bits);
  const number = format ? decodeFloat(Number(value.bits), format) : scratch.getFloat64(0);
  return isSubnormal(number, format?.leastNormal) ? undefined : number;
}

/** Rounds to nearest even. */
export function floatConstant(type: Type, number: number | undefined): FloatConstant | undefined {
  if (type.kind !== 'float' || number === undefined || Number.isNaN(number)) return undefined;
  const format = formats[type.format];
  if ((!format && type.format !== 'double') || isSubnormal(number, format?.leastNormal)) return undefined;
  if (format) return { kind: 'float', type, bits: BigInt(encodeFloat(number, format)) };
  scratch.setFloat64(0, number);
  return { kind: 'float', type, bits: scratch.getBigUint64(0) };
}

/** A double has more than twice the digits of the narrower formats, so rounding its result again is exact. */
export function foldFloats(opcode: Opcode, left: number, right: number): number | undefined {
  if (opcode === 'fadd') return left + right;
  if (opcode === 'fsub') return left - right;
  if (opcode === 'fmul') return left * right;
  return opcode === 'fdiv' ? left / right : opcode === 'frem' ? left % right : undefined;
}

export function compareFloats(predicate: FloatPredicate, left: number, right: number): boolean {
  if (predicate === 'true' || predicate === 'false') return predicate === 'true';
  if (Number.isNaN(left) || Number.isNaN(right)) return predicate.startsWith('u');
  if (predicate === 'ord' || predicate === 'uno') return predicate === 'ord';
  const relation = predicate.slice(1);
  if (relation === 'eq' || relation === 'ne') return (left === right) === (relation === 'eq');
  return left === right ? relation.endsWith('e') : left < right === relation.startsWith('l');
}

export function foldFloatIntrinsic(
  family: string,
  [a = NaN, b = NaN]: readonly number[],
): number | undefined {
  switch (family) {
    case 'fabs':
      return Math.abs(a);
    case 'sqrt':
      return Math.sqrt(a);
    case 'floor':
      return Math.floor(a);
    case 'ceil':
      return Math.ceil(a);
    case 'trunc':
      return Math.trunc(a);
    case 'rint':
    case 'nearbyint':
    case 'roundeven':
      return roundToInteger(a, 'nearest-even');
    case 'minnum':
    case 'minimum':
      return Math.min(a, b);
    case 'maxnum':
    case 'maximum':
      return Math.max(a, b);
    default:
      return undefined;
  }
}
