import { at } from '../../base/collections';
import type { IntegerOpcode, IntegerPredicate } from '../../ir/instructions';
import { immediate, listOf, type Register, type Scalar } from '../machine';
import { extend, slice, widthFor, word, type Shape } from './bits';
import type { Builder } from './builder';
import { binary, bitAt, choose, compare, shiftBy } from './integers';

/** The registers of one scalar: one, or for an integer above 64 bits its 64-bit limbs, lowest first. */
export type Lane = readonly Scalar[];

const zero = immediate(64, 0);

export function integerShapes(bits: number): Shape[] {
  if (bits <= 64) return [{ bits, width: widthFor(bits) }];
  return Array.from({ length: Math.ceil(bits / 64) }, (_, index) => ({
    bits: Math.min(64, bits - 64 * index),
    width: 64,
  }));
}

export function constantLane(bits: number, value: bigint | number): Lane {
  return integerShapes(bits).map(({ width }, index) => immediate(width, BigInt(value) >> BigInt(64 * index)));
}

/** Defines the bits of the last register that lie above the integer. */
export function normalize(code: Builder, lane: Lane, bits: number, signed: boolean): Lane {
  return lane.with(-1, extend(code, at(lane, -1), bits - 64 * (lane.length - 1), signed));
}

/** Truncates or extends. */
export function resize(code: Builder, lane: Lane, from: number, to: number, signed: boolean): Lane {
  const shapes = integerShapes(to);
  if (to <= from) return shapes.map((shape, index) => slice(code, at(lane, index), 0, shape));
  const top = extend(code, at(lane, -1), from - 64 * (lane.length - 1), signed, at(shapes, 0).width);
  const fill = signed && shapes.length > lane.length ? shiftBy(code, 'ashr', top, 63) : zero;
  return shapes.map((_, index) => (index === lane.length - 1 ? top : (lane[index] ?? fill)));
}

export function chooseLane(code: Builder, condition: Scalar, ifTrue: Lane, ifFalse: Lane): Lane {
  return ifTrue.map((value, index) => choose(code, condition, value, at(ifFalse, index)));
}

export function compareLanes(
  code: Builder,
  predicate: IntegerPredicate,
  left: Lane,
  right: Lane,
  bits: number,
): Scalar {
  const last = left.length - 1;
  const test = (wanted: string, index: number): Scalar =>
    compare(
      code,
      wanted as IntegerPredicate,
      at(left, index),
      at(right, index),
      index === last ? bits - 64 * last : 64,
    );
  if (last === 0) return test(predicate, 0);
  if (predicate === 'eq' || predicate === 'ne') {
    const combine = predicate === 'eq' ? 'and' : 'or';
    return left
      .map((_, index) => test(predicate, index))
      .reduce((all, one) => binary(code, combine, all, one));
  }
  let result = test(`u${predicate.slice(1)}`, 0);
  for (let index = 1; index <= last; index++) {
    const decides = test(`${index === last ? predicate[0] : 'u'}${predicate[1]}t`, index);
    result = binary(code, 'or', decides, binary(code, 'and', test('eq', index), result));
  }
  return result;
}

export function isNegative(code: Builder, lane: Lane, bits: number): Scalar {
  const top = at(lane, -1);
  return compare(code, 'slt', top, immediate(top.width, 0), bits - 64 * (lane.length - 1));
}

export function negateIf(code: Builder, condition: Scalar, lane: Lane, bits: number): Lane {
  return chooseLane(code, condition, arithmetic(code, 'sub', constantLane(bits, 0), lane, bits), lane);
}

function withCarry(code: Builder, opcode: 'add' | 'sub', left: Lane, right: Lane): Lane {
  if (left.length === 1) return [binary(code, opcode, at(left, 0), at(right, 0))];
  // The carry flag is no register, so these count as side effects and keep their order.
  return left.map((limb, index) => {
    const result = code.register(64);
    const mnemonic = `${opcode}${index > 0 ? 'c' : ''}${index < left.length - 1 ? '.cc' : ''}.s64`;
    code.emit(mnemonic, [result], [limb, at(right, index)]);
    return result;
  });
}

function multiply(code: Builder, left: Lane, right: Lane): Lane {
  const isZero = (limb: Scalar): boolean => limb.kind === 'immediate' && limb.bits === 0n;
  const high = (first: Scalar, second: Scalar): Scalar =>
    isZero(first) || isZero(second) ? zero : code.compute('mul.hi.u64', 64, first, second);
  let product: Lane = left.map(() => zero);
  const accumulate = (start: number, row: Lane): void => {
    const rest = product.slice(start);
    if (row.every(isZero)) return;
    product = [...product.slice(0, start), ...(rest.every(isZero) ? row : withCarry(code, 'add', rest, row))];
  };
  right.forEach((factor, start) => {
    const limbs = left.slice(0, left.length - start);
    accumulate(
      start,
      limbs.map((limb) => binary(code, 'mul', limb, factor)),
    );
    accumulate(
      start + 1,
      limbs.slice(0, -1).map((limb) => high(limb, factor)),
    );
  });
  return product;
}

/** Moves whole limbs first, then bits. A PTX shift by 64 gives 0, which an amount of 0 relies on. */
function shift(
  code: Builder,
  opcode: 'shl' | 'lshr' | 'ashr',
  lane: Lane,
  amount: Scalar,
  bits: number,
): Lane {
  const isLeft = opcode === 'shl';
  let limbs = isLeft ? lane : normalize(code, lane, bits, opcode === 'ashr');
  const fill = opcode === 'ashr' ? shiftBy(code, 'ashr', at(limbs, -1), 63) : zero;
  const neighbour = (index: number, distance: number): Scalar =>
    limbs[isLeft ? index - distance : index + distance] ?? fill;
  for (let distance = 1, bit = 6; distance < lane.length; distance *= 2, bit++) {
    const moved = limbs.map((_, index) => neighbour(index, distance));
    limbs = chooseLane(code, bitAt(code, amount, bit), moved, limbs);
  }
  const within = binary(code, 'and', amount, word(63));
  if (within.kind === 'immediate' && within.bits === 0n) return limbs;
  const rest = binary(code, 'sub', word(64), within);
  return limbs.map((limb, index) => {
    if (index === (isLeft ? 0 : limbs.length - 1)) return binary(code, opcode, limb, within);
    const carried = binary(code, isLeft ? 'lshr' : 'shl', neighbour(index, 1), rest);
    return binary(code, 'or', binary(code, isLeft ? 'shl' : 'lshr', limb, within), carried);
  });
}

/** Long division, a bit a trip: the dividend shifts into the remainder, and the quotient into the dividend. */
function divideUnsigned(code: Builder, dividend: Lane, divisor: Lane): { quotient: Lane; remainder: Lane } {
  const count = dividend.length;
  const bits = 64 * count;
  const state = code.loop([...dividend, ...constantLane(bits, 0), word(bits)], (current) => {
    const shifted = shift(code, 'shl', current.slice(0, -1), word(1), 2 * bits);
    const [quotient, remainder] = [shifted.slice(0, count), shifted.slice(count)];
    const fits = compareLanes(code, 'uge', remainder, divisor, bits);
    const reduced = chooseLane(code, fits, withCarry(code, 'sub', remainder, divisor), remainder);
    const lowest = binary(code, 'or', at(quotient, 0), extend(code, fits, 1, false, 64));
    const tripsLeft = binary(code, 'sub', at(current, -1), word(1));
    return {
      next: [...quotient.with(0, lowest), ...reduced, tripsLeft],
      again: compare(code, 'ne', tripsLeft, word(0)),
    };
  });
  return { quotient: state.slice(0, count), remainder: state.slice(count, -1) };
}

function divide(code: Builder, opcode: IntegerOpcode, left: Lane, right: Lane, bits: number): Lane {
  const signed = opcode.startsWith('s');
  const signOf = (lane: Lane): Scalar => (signed ? isNegative(code, lane, bits) : immediate(1, 0));
  const magnitude = (lane: Lane, sign: Scalar): Lane =>
    normalize(code, signed ? negateIf(code, sign, lane, bits) : lane, bits, false);
  const [leftSign, rightSign] = [signOf(left), signOf(right)];
  const { quotient, remainder } = divideUnsigned(
    code,
    magnitude(left, leftSign),
    magnitude(right, rightSign),
  );
  if (!signed) return opcode === 'udiv' ? quotient : remainder;
  if (opcode === 'srem') return negateIf(code, leftSign, remainder, bits);
  return negateIf(code, binary(code, 'xor', leftSign, rightSign), quotient, bits);
}

/** Any integer instruction, at any width. */
export function arithmetic(
  code: Builder,
  opcode: IntegerOpcode,
  left: Lane,
  right: Lane,
  bits: number,
): Lane {
  if (bits <= 64) return [binary(code, opcode, at(left, 0), at(right, 0), bits)];
  switch (opcode) {
    case 'and':
    case 'or':
    case 'xor':
      return left.map((limb, index) => binary(code, opcode, limb, at(right, index)));
    case 'add':
    case 'sub':
      return withCarry(code, opcode, left, right);
    case 'mul':
      return multiply(code, left, right);
    case 'shl':
    case 'lshr':
    case 'ashr':
      return shift(code, opcode, left, slice(code, at(right, 0), 0, { bits: 32, width: 32 }), bits);
    default:
      return divide(code, opcode, left, right, bits);
  }
}

/** Only atomics and inline asm take 128 bits in one register. */
export function packLimbs(code: Builder, lane: Lane): Register {
  const whole = code.register(128);
  const limbs = lane.map((limb) => code.inRegister(limb));
  code.emit('mov.b128', [whole], [listOf('{}', limbs)], 'none');
  return whole;
}

export function limbsOf(code: Builder, whole: Register): Lane {
  if (whole.width < 128) return [whole];
  const limbs = [code.register(64), code.register(64)];
  code.emit('mov.b128', [listOf('{}', limbs)], [whole], 'none');
  return limbs;
}
