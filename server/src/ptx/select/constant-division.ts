// Division by a constant as a multiplication, after Granlund and Montgomery, "Division by Invariant Integers".
import { immediate, type Register, type Scalar } from '../machine';
import { word } from './bits';
import type { Builder } from './builder';

type Division = 'udiv' | 'sdiv' | 'urem' | 'srem';

export function isDivision(opcode: string): opcode is Division {
  return opcode.endsWith('div') || opcode.endsWith('rem');
}

const ceilLog2 = (value: bigint): bigint => (value <= 1n ? 0n : BigInt((value - 1n).toString(2).length));
const isPowerOfTwo = (value: bigint): boolean => (value & (value - 1n)) === 0n;

/** The least `shift` for which `x * factor >> (width + shift)` is `x / divisor` for every `x` up to `2 ** bits`. */
function reciprocal(divisor: bigint, width: number, bits: number): { factor: bigint; shift: bigint } {
  for (let shift = 0n; ; shift++) {
    const scale = 1n << (BigInt(width) + shift);
    const factor = scale / divisor + 1n;
    if ((factor * divisor - scale) << BigInt(bits) <= scale) return { factor, shift };
  }
}

function shiftRight(code: Builder, sign: 's' | 'u', value: Register, amount: bigint | number): Register {
  return amount ? code.reuse(`shr.${sign}${value.width}`, value.width, value, word(amount)) : value;
}

function apply(code: Builder, opcode: string, left: Register, right: Register | bigint): Register {
  const { width } = left;
  return code.reuse(opcode + width, width, left, typeof right === 'bigint' ? immediate(width, right) : right);
}

function unsignedQuotient(code: Builder, value: Register, divisor: bigint, bits: number): Register {
  if (isPowerOfTwo(divisor)) return shiftRight(code, 'u', value, ceilLog2(divisor));
  const { factor, shift } = reciprocal(divisor, value.width, bits);
  if (factor >> BigInt(value.width) === 0n)
    return shiftRight(code, 'u', apply(code, 'mul.hi.u', value, factor), shift);
  const zeros = ceilLog2(divisor & -divisor);
  if (zeros > 0n)
    return unsignedQuotient(
      code,
      shiftRight(code, 'u', value, zeros),
      divisor >> zeros,
      bits - Number(zeros),
    );
  // The factor has one bit too many. That bit adds the value itself, which is done in halves so as not to overflow.
  const high = apply(code, 'mul.hi.u', value, factor);
  const half = shiftRight(code, 'u', apply(code, 'sub.s', value, high), 1);
  return shiftRight(code, 'u', apply(code, 'add.s', half, high), shift - 1n);
}

/** For a positive divisor. */
function signedQuotient(code: Builder, value: Register, divisor: bigint): Register {
  const { width } = value;
  if (divisor === 1n) return value;
  if (isPowerOfTwo(divisor)) {
    const shift = ceilLog2(divisor);
    const signs = shift === 1n ? value : shiftRight(code, 's', value, width - 1);
    const bias = shiftRight(code, 'u', signs, BigInt(width) - shift);
    return shiftRight(code, 's', apply(code, 'add.s', value, bias), shift);
  }
  const { factor, shift } = reciprocal(divisor, width, width - 1);
  const product = apply(code, 'mul.hi.s', value, factor);
  const high = factor >> BigInt(width - 1) === 0n ? product : apply(code, 'add.s', product, value);
  return apply(code, 'add.s', shiftRight(code, 's', high, shift), shiftRight(code, 'u', value, width - 1));
}

/** The value fills its register, and has `bits` bits that matter. The divisor is not zero. */
export function divideByConstant(
  code: Builder,
  opcode: Division,
  value: Register,
  divisor: bigint,
  bits: number,
): Scalar {
  if (opcode === 'urem' && isPowerOfTwo(divisor)) return apply(code, 'and.b', value, divisor - 1n);
  const magnitude = divisor < 0n ? -divisor : divisor;
  const quotient = opcode.startsWith('s')
    ? signedQuotient(code, value, magnitude)
    : unsignedQuotient(code, value, divisor, bits);
  if (opcode.endsWith('rem'))
    return apply(code, 'sub.s', value, apply(code, 'mul.lo.s', quotient, magnitude));
  return divisor < 0n ? code.compute(`neg.s${value.width}`, value.width, quotient) : quotient;
}
