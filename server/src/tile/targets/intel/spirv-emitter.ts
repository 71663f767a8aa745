// Spells out what SPIR-V lacks, and what LLVM's back end for it does not translate faithfully.
import { at } from '../../../base/collections';
import { errorAt, FindingError } from '../../../base/diagnostic';
import type { Operation } from '../../../ir/instructions';
import { i1, i32, i64, integerType, type Type } from '../../../ir/types';
import type { Value } from '../../../ir/values';
import { bitsOfType } from '../../emit/arithmetic';
import { roundBits, roundToOdd } from '../../emit/conversions';
import { Emitter, type Effects } from '../../emit/emitter';
import { bfloat, double, float, real, toInteger } from '../../emit/words';

const i16 = integerType(16);
const floatOpcodes = /^(f(add|sub|mul|div|rem|neg|cmp)|fpto[su]i|fpext)$/;
const integerOpcodes = /^(add|sub|mul|[su](div|rem)|shl|[al]shr|icmp|[su]itofp)$/;

export class SpirvEmitter extends Emitter {
  override pure(
    operation: Operation,
    type: Type,
    operands: Value[],
    detail?: string,
    mayMove?: boolean,
  ): Value {
    const { opcode } = operation;
    const first = at(operands, 0);
    if (opcode === 'trunc' && type === i1) return this.compare('ne', this.and(first, 1), 0);
    if (opcode === 'zext' && first.kind === 'instruction' && first.opcode === 'trunc')
      // llc would merge the two into an `and` of mixed widths.
      return this.and(this.resize(at(first.operands, 0), type), 2 ** bitsOfType(first.type) - 1);
    if (opcode === 'fptrunc' && type === bfloat) return this.toBfloat(first);
    if (opcode.endsWith('itofp') && type === bfloat)
      return this.toBfloat(this.pure(operation, double, operands));
    if (first.type === i1 && integerOpcodes.test(opcode)) {
      // A truth value is no number there.
      const isSigned = /^(s|ashr)/.test(
        operation.opcode === 'icmp' ? operation.predicate : opcode.replace('shl', ''),
      );
      const numbers = operands.map((value) => this.resize(value, i32, isSigned));
      return type !== i1 || opcode === 'icmp'
        ? this.pure(operation, type, numbers, detail)
        : this.resize(this.pure(operation, i32, numbers, detail, mayMove), i1);
    }
    if (first.type !== bfloat || !floatOpcodes.test(opcode))
      return super.pure(operation, type, operands, detail, mayMove);
    const wide = operands.map((value) => this.fromBfloat(value));
    if (opcode === 'fpext') return this.cast(opcode, at(wide, 0), type);
    return type === bfloat
      ? this.toBfloat(this.pure(operation, float, wide, detail))
      : this.pure(operation, type, wide, detail);
  }

  override intrinsic(name: string, ...operands: Value[]): Value {
    const first = at(operands, 0);
    if (first.type === bfloat) {
      const wide = operands.map((value) => this.cast('fpext', value, name === 'fma' ? double : float));
      return this.toBfloat(this.intrinsic(name, ...wide));
    }
    if (!name.endsWith('imum')) return super.intrinsic(name, ...operands);
    // OpenCL's `fmin` and `fmax` skip a NaN.
    const skipping = super.intrinsic(name.replace('imum', 'num'), ...operands);
    return this.select(
      this.compareFloats('uno', first, at(operands, 1)),
      real(this, NaN, first.type),
      skipping,
    );
  }

  override call(
    name: string,
    result: Type,
    operands: readonly Value[],
    effects: Effects,
    convention?: string,
  ): Value {
    if (name === 'llvm.trap')
      throw new FindingError(
        errorAt(this.span, 'backend-gap', 'a kernel cannot stop at a failed assert on pvc'),
      );
    if (/^llvm\.fpto[su]i\.sat/.test(name))
      return this.saturated(at(operands, 0), result, name.includes('fptosi'));
    return super.call(name, result, operands, effects, convention);
  }

  /** There is no integer of 128 bits. */
  override highProduct(left: Value, right: Value): Value {
    if (left.type !== i64) return super.highProduct(left, right);
    const low = (value: Value): Value => this.and(value, 2 ** 32 - 1);
    const high = (value: Value): Value => this.int('lshr', value, 32);
    const first = this.add(this.mul(high(left), low(right)), high(this.mul(low(left), low(right))));
    const second = this.add(this.mul(low(left), high(right)), low(first));
    return this.add(this.mul(high(left), high(right)), this.add(high(first), high(second)));
  }

  private saturated(value: Value, type: Type, isSigned: boolean): Value {
    const limit = 2 ** (bitsOfType(type) - Number(isSigned));
    const number = (constant: number): Value => real(this, constant, value.type);
    const atLeast = this.intrinsic('maxnum', value, number(isSigned ? -limit : 0));
    const inRange = this.select(this.compareFloats('olt', value, number(limit)), atLeast, number(0));
    const whole = this.cast(isSigned ? 'fptosi' : 'fptoui', inRange, type);
    return this.select(
      this.compareFloats('oge', value, number(limit)),
      this.integer(BigInt(limit) - 1n, type),
      whole,
    );
  }

  private fromBfloat(value: Value): Value {
    return this.cast('bitcast', this.int('shl', this.resize(toInteger(this, value), i32), 16), float);
  }

  private toBfloat(wide: Value): Value {
    const value = wide.type === double ? roundToOdd(this, wide) : wide;
    const isNan = this.compareFloats('uno', value, value);
    const bits = this.select(isNan, this.integer(0x7fc0), roundBits(this, toInteger(this, value), 16));
    return this.cast('bitcast', this.resize(bits, i16), bfloat);
  }
}
