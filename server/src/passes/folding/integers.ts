import type { Opcode } from '../../ir/instructions';

/** Absent where the result is poison or the behaviour undefined; such code is left for the GPU to run. */
export function foldIntegers(opcode: Opcode, left: bigint, right: bigint, bits: number): bigint | undefined {
  switch (opcode) {
    case 'add':
      return left + right;
    case 'sub':
      return left - right;
    case 'mul':
      return left * right;
    case 'and':
      return left & right;
    case 'or':
      return left | right;
    case 'xor':
      return left ^ right;
    case 'sdiv':
      return right === 0n ? undefined : left / right;
    case 'srem':
      return right === 0n ? undefined : left % right;
    default:
      return foldUnsigned(opcode, left, BigInt.asUintN(bits, right), bits);
  }
}

function foldUnsigned(opcode: Opcode, signed: bigint, right: bigint, bits: number): bigint | undefined {
  const left = BigInt.asUintN(bits, signed);
  if (opcode === 'udiv' || opcode === 'urem')
    return right === 0n ? undefined : opcode === 'udiv' ? left / right : left % right;
  if (right >= bits) return undefined;
  return opcode === 'shl'
    ? left << right
    : opcode === 'lshr'
      ? left >> right
      : opcode === 'ashr'
        ? signed >> right
        : undefined;
}

/** `family` is `smax` for `llvm.smax.i32`. */
export function foldIntegerIntrinsic(
  family: string,
  values: readonly bigint[],
  bits: number,
): bigint | undefined {
  const [a = 0n, b = 0n] = values;
  const [left = 0n, right = 0n, third = 0n] = values.map((value) => BigInt.asUintN(bits, value));
  const digits = (): string => left.toString(2).padStart(bits, '0');
  const funnel = (left << BigInt(bits)) | right;
  switch (family) {
    case 'smax':
      return a > b ? a : b;
    case 'smin':
      return a < b ? a : b;
    case 'umax':
      return left > right ? a : b;
    case 'umin':
      return left < right ? a : b;
    case 'abs':
      return a < 0n ? -a : a;
    case 'ctpop':
      return BigInt(digits().replaceAll('0', '').length);
    case 'ctlz':
      return BigInt(left === 0n ? bits : digits().indexOf('1'));
    case 'cttz':
      return BigInt(bits - 1 - digits().lastIndexOf('1'));
    case 'bitreverse':
      return BigInt(`0b${[...digits()].reverse().join('')}`);
    case 'bswap':
      return BigInt(`0b${digits().match(/.{8}/g)?.reverse().join('')}`);
    case 'fshl':
      return funnel >> (BigInt(bits) - (third % BigInt(bits)));
    case 'fshr':
      return funnel >> (third % BigInt(bits));
    default:
      return undefined;
  }
}
