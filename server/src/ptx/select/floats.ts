import { at } from '../../base/collections';
import { noFlags } from '../../ir/builder';
import type { FloatPredicate } from '../../ir/instructions';
import { immediate, type Scalar } from '../machine';
import type { Builder } from './builder';
import {
  asOperand,
  floatConstant,
  flushModifier,
  formatWidths,
  inWideFormat,
  isWide,
  type Format,
  type Wide,
} from './float-formats';
import { binary, choose } from './integers';

type Flags = ReadonlySet<string>;

/** One float operation: an instruction where the GPU has one, and else a longer way in `f32` or `f64`. */
interface FloatOperation {
  readonly operandCount: number;
  /** The opcode without its type. `~` marks the place of `.ftz`. */
  readonly opcode?: (flags: Flags, format: Format) => string | undefined;
  /** The first SM that has the opcode. `f32` and `f64` default to all, the others to none. */
  readonly since?: Partial<Record<Format, number>>;
  /** The opcode also takes pairs of 16-bit floats. */
  readonly packs?: boolean;
  readonly expand?: (code: Builder, operands: readonly Scalar[], format: Wide, flags: Flags) => Scalar;
}

function nativeOpcode(
  code: Builder,
  operation: FloatOperation,
  format: Format,
  flags: Flags,
): string | undefined {
  const since = operation.since?.[format] ?? (isWide(format) ? 0 : Infinity);
  const opcode = code.sm >= since ? operation.opcode?.(flags, format) : undefined;
  return opcode && `${opcode.replace('~', flushModifier(code, format))}.${format}`;
}

/** The opcode for two 16-bit floats in one register, if there is one. */
export function packedOpcode(
  code: Builder,
  operation: FloatOperation,
  format: Format,
  flags: Flags,
): string | undefined {
  const opcode = operation.packs ? nativeOpcode(code, operation, format, flags) : undefined;
  return opcode && `${opcode}x2`;
}

export function applyFloat(
  code: Builder,
  name: string,
  operands: readonly Scalar[],
  format: Format,
  flags: Flags,
): Scalar {
  const operation = floatOperations.get(name);
  const opcode = operation && nativeOpcode(code, operation, format, flags);
  if (opcode)
    return code.compute(
      opcode,
      formatWidths[format],
      ...operands.map((value) => asOperand(code, value, format)),
    );
  if (!isWide(format)) {
    return inWideFormat(code, format, operands, (widened) => applyFloat(code, name, widened, 'f32', flags));
  }
  const advice = `call libdevice's __nv_${name}${format === 'f32' ? 'f' : ''} instead`;
  return (
    operation?.expand?.(code, operands, format, flags) ??
    code.refuse(`PTX has no exact instruction for llvm.${name}; ${advice}`)
  );
}

/** The sign bits of a register that holds one float or a pair. */
function signBits(value: Scalar, format: Format): bigint {
  return value.width > formatWidths[format] ? 0x80008000n : 1n << BigInt(value.width - 1);
}

export function negate(code: Builder, value: Scalar, format: Format): Scalar {
  if (isWide(format)) return code.compute(`neg.${format}`, value.width, value);
  return binary(code, 'xor', value, immediate(value.width, signBits(value, format)));
}

export function magnitude(code: Builder, value: Scalar, format: Format): Scalar {
  if (isWide(format)) return code.compute(`abs.${format}`, value.width, value);
  return binary(code, 'and', value, immediate(value.width, ~signBits(value, format)));
}

export function copySign(code: Builder, value: Scalar, sign: Scalar, format: Format): Scalar {
  if (isWide(format)) return code.compute(`copysign.${format}`, value.width, sign, value);
  const signOnly = binary(code, 'and', sign, immediate(value.width, signBits(value, format)));
  return binary(code, 'or', magnitude(code, value, format), signOnly);
}

export function compareFloats(
  code: Builder,
  predicate: FloatPredicate,
  left: Scalar,
  right: Scalar,
  format: Format,
): Scalar {
  if (predicate === 'true' || predicate === 'false') return immediate(1, Number(predicate === 'true'));
  if ((format === 'f16' && code.sm < 53) || (format === 'bf16' && code.sm < 90)) {
    return inWideFormat(code, format, [left, right], (wide) =>
      compareFloats(code, predicate, at(wide, 0), at(wide, 1), 'f32'),
    );
  }
  const unordered = predicate.startsWith('u') ? 'u' : '';
  const test = predicate === 'ord' ? 'num' : predicate === 'uno' ? 'nan' : predicate.slice(1) + unordered;
  const operands = [left, right].map((value) => asOperand(code, value, format));
  return code.compute(`setp.${test}${flushModifier(code, format)}.${format}`, 1, ...operands);
}

/** Exact, by subtracting the divisor times falling powers of two. `x - trunc(x / y) * y` is not. */
function remainder(code: Builder, operands: readonly Scalar[], format: Wide): Scalar {
  const width = formatWidths[format];
  const apply = (opcode: string, left: Scalar, right: Scalar): Scalar =>
    code.compute(`${opcode}.rn.${format}`, width, left, right);
  const test = (relation: string, left: Scalar, right: Scalar): Scalar =>
    code.compute(`setp.${relation}.${format}`, 1, left, right);
  const [dividend, divisor] = [
    magnitude(code, at(operands, 0), format),
    magnitude(code, at(operands, 1), format),
  ];
  const isFinite = test('lt', dividend, floatConstant(format, Infinity));
  const isDefined = binary(code, 'and', isFinite, test('gt', divisor, floatConstant(format, 0)));
  const result = code.when(isDefined, [floatConstant(format, NaN)], () => {
    const greatest = code.loop([divisor], (current) => {
      const doubled = apply('add', at(current, 0), at(current, 0));
      const again = test('le', doubled, dividend);
      return { next: [choose(code, again, doubled, at(current, 0))], again };
    });
    const state = code.loop([dividend, ...greatest], (current) => {
      const [rest, step] = [at(current, 0), at(current, 1)];
      const reduced = choose(code, test('ge', rest, step), apply('sub', rest, step), rest);
      const again = test('gt', step, divisor);
      return { next: [reduced, apply('mul', step, floatConstant(format, 0.5))], again };
    });
    return [copySign(code, at(state, 0), at(operands, 0), format)];
  });
  return at(result, 0);
}

/** Adding the float just below one half keeps the float just below one half from rounding up. */
function roundAwayFromZero(code: Builder, operands: readonly Scalar[], format: Wide): Scalar {
  const [value, width] = [at(operands, 0), formatWidths[format]];
  const almostHalf = floatConstant(format, 0.5 - 2 ** (format === 'f32' ? -25 : -54));
  const sum = code.compute(`add.rn.${format}`, width, value, copySign(code, almostHalf, value, format));
  return code.compute(`cvt.rzi.${format}.${format}`, width, sum);
}

function propagatingNan(opcode: 'min' | 'max'): FloatOperation {
  return {
    operandCount: 2,
    opcode: () => `${opcode}~.NaN`,
    since: { f16: 80, bf16: 80, f32: 80, f64: Infinity },
    packs: true,
    expand(code, operands, format) {
      const [left, right] = [at(operands, 0), at(operands, 1)];
      const plain = code.compute(
        `${opcode}${flushModifier(code, format)}.${format}`,
        left.width,
        left,
        right,
      );
      const ofZeros = binary(code, opcode === 'min' ? 'or' : 'and', left, right);
      const ordered = choose(code, code.compute(`setp.eq.${format}`, 1, left, right), ofZeros, plain);
      return choose(
        code,
        compareFloats(code, 'uno', left, right, format),
        floatConstant(format, NaN),
        ordered,
      );
    },
  };
}

/** Without a rounding modifier, ptxas may fuse a multiply and an add, which only `contract` allows. */
function basic(opcode: string): FloatOperation {
  const since = { f16: 53, bf16: 90 };
  return {
    operandCount: 2,
    opcode: (flags) => `${opcode}${flags.has('contract') ? '' : '.rn'}~`,
    since,
    packs: true,
  };
}

function ignoringNan(opcode: string): FloatOperation {
  return { operandCount: 2, opcode: () => `${opcode}~`, since: { f16: 80, bf16: 80 }, packs: true };
}

function toIntegral(rounding: string): FloatOperation {
  return {
    operandCount: 1,
    opcode: (_, format) => `cvt.${rounding}~.${format}`,
    since: { f16: 0, bf16: 90 },
  };
}

function approximable(opcode: string, operandCount: number): FloatOperation {
  return {
    operandCount,
    opcode: (flags, format) => `${opcode}.${flags.has('afn') && format === 'f32' ? 'approx' : 'rn'}~`,
  };
}

function onlyApproximate(opcode: string, f32 = 0): FloatOperation {
  return {
    operandCount: 1,
    opcode: (flags) => (flags.has('afn') ? opcode : undefined),
    since: { f32, f64: Infinity },
  };
}

const fused: FloatOperation = {
  operandCount: 3,
  opcode: () => 'fma.rn~',
  since: { f16: 53, bf16: 80 },
  packs: true,
};

/** By the name of the instruction, or of the intrinsic after `llvm.`. */
export const floatOperations: ReadonlyMap<string, FloatOperation> = new Map(
  Object.entries<FloatOperation>({
    fadd: basic('add'),
    fsub: basic('sub'),
    fmul: basic('mul'),
    fdiv: approximable('div', 2),
    frem: { operandCount: 2, expand: remainder },
    fma: fused,
    fmuladd: fused,
    sqrt: approximable('sqrt', 1),
    minnum: ignoringNan('min'),
    maxnum: ignoringNan('max'),
    minimumnum: ignoringNan('min'),
    maximumnum: ignoringNan('max'),
    minimum: propagatingNan('min'),
    maximum: propagatingNan('max'),
    floor: toIntegral('rmi'),
    ceil: toIntegral('rpi'),
    trunc: toIntegral('rzi'),
    rint: toIntegral('rni'),
    nearbyint: toIntegral('rni'),
    roundeven: toIntegral('rni'),
    round: { operandCount: 1, expand: roundAwayFromZero },
    canonicalize: {
      operandCount: 1,
      expand: (code, operands, format) =>
        applyFloat(code, 'fmul', [...operands, floatConstant(format, 1)], format, noFlags),
    },
    sin: onlyApproximate('sin.approx~'),
    cos: onlyApproximate('cos.approx~'),
    log2: onlyApproximate('lg2.approx~'),
    tanh: onlyApproximate('tanh.approx', 75),
    // llc uses this instruction even without `afn`; it is within 2 units in the last place.
    exp2: { operandCount: 1, opcode: () => 'ex2.approx~', since: { f64: Infinity } },
  }),
);
