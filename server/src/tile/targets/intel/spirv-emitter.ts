// Spells out what SPIR-V lacks, or LLVM's back end for it gets wrong.
import { at } from '../../../base/collections';
import { errorAt, FindingError } from '../../../base/diagnostic';
import type { Operation } from '../../../ir/instructions';
import { i32, integerType, type Type } from '../../../ir/types';
import type { Value } from '../../../ir/values';
import { roundBits, roundToOdd } from '../../emit/conversions';
import { Emitter, type Effects } from '../../emit/emitter';
import { bfloat, double, float, toInteger } from '../../emit/words';

const i16 = integerType(16);
const computes = /^(f(add|sub|mul|div|rem|neg|cmp)|fpto[su]i|fpext)$/;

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
    if (opcode === 'fptrunc' && type === bfloat) return this.toBfloat(first);
    if ((opcode === 'sitofp' || opcode === 'uitofp') && type === bfloat)
      return this.toBfloat(this.cast(opcode, first, double));
    if (first.type !== bfloat || !computes.test(opcode))
      return super.pure(operation, type, operands, detail, mayMove);
    const wide = operands.map((value) => this.fromBfloat(value));
    if (opcode === 'fpext') return this.cast(opcode, at(wide, 0), type);
    return type === bfloat
      ? this.toBfloat(this.pure(operation, float, wide, detail))
      : this.pure(operation, type, wide, detail);
  }

  override intrinsic(name: string, ...operands: Value[]): Value {
    if (at(operands, 0).type !== bfloat) return super.intrinsic(name, ...operands);
    const wide = operands.map((value) => this.cast('fpext', value, name === 'fma' ? double : float));
    return this.toBfloat(this.intrinsic(name, ...wide));
  }

  override call(
    name: string,
    result: Type,
    operands: readonly Value[],
    effects: Effects,
    convention?: string,
  ): Value {
    if (name === 'llvm.trap') this.refuse('a kernel cannot stop at a failed assert on pvc');
    return super.call(name, result, operands, effects, convention);
  }

  private refuse(message: string): never {
    throw new FindingError(errorAt(this.span, 'backend-gap', message));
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
