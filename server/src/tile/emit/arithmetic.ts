import { at, getOrCreate } from '../../base/collections';
import type {
  CastOpcode,
  FloatOpcode,
  FloatPredicate,
  IntegerOpcode,
  IntegerPredicate,
} from '../../ir/instructions';
import { i1, i32, i64, i8, type FloatType, type IntegerType, type Type } from '../../ir/types';
import { integerConstant, type Constant, type Value } from '../../ir/values';
import { anyValue, decide, factOf, foldIntegers, trailingZeros, within, type Fact } from './facts';
import { FunctionBuilder } from './function-builder';

/** A number takes the type of the other operand. */
export type Operand = Value | number;

const commutative: readonly string[] = ['add', 'mul', 'and', 'or', 'xor'];

export function bitsOfType(type: Type): number {
  if (type.kind === 'vector') return type.length * bitsOfType(type.element);
  return type.kind === 'integer' || type.kind === 'float' ? type.bits : 64;
}

export const constantOf = (value: Value): number | undefined =>
  value.kind === 'integer' ? Number(value.value) : undefined;

/** Scalar operations, folded as they are made. */
export class Arithmetic extends FunctionBuilder {
  private readonly constants = new Map<string, Constant>();
  private readonly facts = new Map<Value, Fact>();

  /** Equal constants are one object, so that they compare by identity. */
  protected interned(key: string, make: () => Constant): Constant {
    return getOrCreate(this.constants, key, make);
  }

  integer(value: number | bigint, type: Type = i32): Constant {
    const constant = integerConstant(type as IntegerType, value);
    return this.interned(`${type.id} ${constant.value}`, () => constant);
  }

  long(value: number): Constant {
    return this.integer(value, i64);
  }

  truth(holds: boolean): Constant {
    return this.integer(Number(holds), i1);
  }

  /** The integer or float with these bits. */
  fromBits(bits: bigint, type: Type): Constant {
    if (type.kind === 'integer') return this.integer(bits, type);
    const unsigned = BigInt.asUintN(bitsOfType(type), bits);
    return this.interned(`${type.id} ${unsigned}`, () =>
      type.kind === 'float' ? { kind: 'float', type, bits: unsigned } : { kind: 'zero', type },
    );
  }

  fact(value: Value): Fact {
    if (value.kind !== 'integer') return this.facts.get(value) ?? anyValue(bitsOfType(value.type));
    return within(
      { min: Number(value.value), max: Number(value.value), zeros: trailingZeros(value.value) },
      64,
    );
  }

  /** Adds to what is known of a value, wherever it is used. */
  know(value: Value, { min = -Infinity, max = Infinity, zeros = 0 }: Partial<Fact>): Value {
    if (value.kind === 'integer' || value.type === i1) return value;
    const old = this.fact(value);
    const both = {
      min: Math.max(old.min, min),
      max: Math.min(old.max, max),
      zeros: Math.max(old.zeros, zeros),
    };
    this.facts.set(value, Number.isFinite(both.max - both.min) ? within(both, 64) : both);
    return value;
  }

  /** A copy of a value, for facts that hold only here. */
  refined(value: Value, fact: Partial<Fact>): Value {
    if (value.kind === 'integer') return value;
    return this.know(
      this.know(this.emit({ opcode: 'freeze' }, value.type, [value], true), this.fact(value)),
      fact,
    );
  }

  int(opcode: IntegerOpcode, first: Value, second: Operand): Value {
    const { type } = first;
    let [left, right]: [Value, Value] = [
      first,
      typeof second === 'number' ? this.integer(second, type) : second,
    ];
    if (left.kind === 'integer' && commutative.includes(opcode)) [left, right] = [right, left];
    const simpler = right.kind === 'integer' ? this.withConstant(opcode, left, right.value) : undefined;
    if (simpler) return simpler;
    if (left === right && (opcode === 'and' || opcode === 'or')) return left;
    const result = this.pure({ opcode }, type, [left, right], '', !/div|rem/.test(opcode));
    return this.know(result, factOf(opcode, this.fact(left), this.fact(right), bitsOfType(type)));
  }

  add(left: Value, right: Operand): Value {
    return this.int('add', left, right);
  }

  mul(left: Value, right: Operand): Value {
    return this.int('mul', left, right);
  }

  and(left: Value, right: Operand): Value {
    return this.int('and', left, right);
  }

  or(left: Value, right: Operand): Value {
    return this.int('or', left, right);
  }

  compare(predicate: IntegerPredicate, left: Value, second: Operand): Value {
    const right = typeof second === 'number' ? this.integer(second, left.type) : second;
    if (left === right) return this.truth(predicate.includes('e') && predicate !== 'ne');
    const outcome = decide(predicate, this.fact(left), this.fact(right));
    return outcome === undefined
      ? this.pure({ opcode: 'icmp', predicate }, i1, [left, right], predicate)
      : this.truth(outcome);
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value): Value {
    if (condition.kind === 'integer' || whenTrue === whenFalse)
      return constantOf(condition) === 0 ? whenFalse : whenTrue;
    const result = this.pure({ opcode: 'select' }, whenTrue.type, [condition, whenTrue, whenFalse]);
    if (result.type.kind !== 'integer') return result;
    const [first, second] = [this.fact(whenTrue), this.fact(whenFalse)];
    const min = Math.min(first.min, second.min);
    const max = Math.max(first.max, second.max);
    return this.know(result, { min, max, zeros: Math.min(first.zeros, second.zeros) });
  }

  float(opcode: FloatOpcode, left: Value, right: Value): Value {
    return this.pure({ opcode }, left.type, [left, right]);
  }

  compareFloats(predicate: FloatPredicate, left: Value, right: Value): Value {
    return this.pure({ opcode: 'fcmp', predicate }, i1, [left, right], predicate);
  }

  cast(opcode: CastOpcode, value: Value, type: Type): Value {
    if (value.type === type) return value;
    const [from, to] = [bitsOfType(value.type), bitsOfType(type)];
    const isResize = opcode === 'trunc' || opcode === 'zext' || opcode === 'sext';
    if (value.kind === 'integer' && isResize)
      return this.integer(opcode === 'zext' ? BigInt.asUintN(from, value.value) : value.value, type);
    if (
      opcode === 'bitcast' &&
      (value.kind === 'integer' || value.kind === 'float') &&
      type.kind !== 'vector'
    )
      return this.fromBits(value.kind === 'integer' ? value.value : value.bits, type as FloatType);
    if (value.kind === 'instruction') {
      const inner = value.operands[0];
      if (inner && opcode === 'bitcast' && value.opcode === 'bitcast') return this.cast(opcode, inner, type);
      if (inner?.type === type && opcode === 'trunc' && (value.opcode === 'zext' || value.opcode === 'sext'))
        return inner;
    }
    const result = this.pure({ opcode }, type, [value]);
    const fact = this.fact(value);
    if (opcode === 'zext' && fact.min < 0)
      return this.know(result, { min: 0, max: 2 ** from - 1, zeros: fact.zeros });
    return isResize || opcode === 'ptrtoint' ? this.know(result, within(fact, to)) : result;
  }

  resize(value: Value, type: Type, isSigned = false): Value {
    return this.cast(
      bitsOfType(type) < bitsOfType(value.type) ? 'trunc' : isSigned ? 'sext' : 'zext',
      value,
      type,
    );
  }

  /** A pointer some bytes on. A constant part stays last, where an instruction can take it as its offset. */
  advance(pointer: Value, distance: Operand): Value {
    const bytes =
      typeof distance === 'number'
        ? this.integer(distance, Math.abs(distance) < 2 ** 31 ? i32 : i64)
        : distance;
    if (constantOf(bytes) === 0) return pointer;
    const isStep = pointer.kind === 'instruction' && pointer.opcode === 'getelementptr';
    const earlier = isStep ? constantOf(at(pointer.operands, 1)) : undefined;
    if (isStep && earlier !== undefined) {
      const [base, constant] = [at(pointer.operands, 0), constantOf(bytes)];
      return constant === undefined
        ? this.advance(this.advance(base, bytes), earlier)
        : this.advance(base, earlier + constant);
    }
    const result = this.pure({ opcode: 'getelementptr', sourceType: i8 }, pointer.type, [pointer, bytes]);
    return this.know(result, { zeros: Math.min(this.fact(pointer).zeros, this.fact(bytes).zeros) });
  }

  private withConstant(opcode: IntegerOpcode, left: Value, right: bigint): Value | undefined {
    const { type } = left;
    if (left.kind === 'integer') {
      const folded = foldIntegers(opcode, left.value, right, bitsOfType(type));
      return folded === undefined ? undefined : this.integer(folded, type);
    }
    if (right === 0n && !/div|rem/.test(opcode))
      return opcode === 'mul' || opcode === 'and' ? this.integer(0, type) : left;
    if (opcode === 'sub') return this.add(left, this.integer(-right, type));
    if (opcode === 'or' && right === -1n) return this.integer(-1, type);
    const { min, max, zeros } = this.fact(left);
    if (opcode === 'and') {
      const mayBeSet = min >= 0 && max < 2 ** 52 ? BigInt(2 ** Math.ceil(Math.log2(max + 1)) - 1) : -1n;
      const possible = (mayBeSet >> BigInt(zeros)) << BigInt(zeros);
      return (possible & right) === 0n
        ? this.integer(0, type)
        : (possible & ~right) === 0n
          ? left
          : undefined;
    }
    const inner = left.kind === 'instruction' && left.opcode === 'add' ? left.operands : [];
    if (opcode === 'add' && inner[1]?.kind === 'integer')
      return this.add(at(inner, 0), this.integer(inner[1].value + right, type));
    if (right <= 0n || (right & (right - 1n)) !== 0n) return undefined;
    const isUnsigned = opcode.startsWith('u') || min >= 0;
    if (opcode === 'mul') return this.int('shl', left, trailingZeros(right));
    if (opcode.endsWith('div') && isUnsigned) return this.int('lshr', left, trailingZeros(right));
    return opcode.endsWith('rem') && isUnsigned ? this.and(left, this.integer(right - 1n, type)) : undefined;
  }
}
