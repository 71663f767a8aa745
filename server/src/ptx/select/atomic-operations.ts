// What each operation of `atomicrmw` is as an instruction, and what it computes where there is none.
import type { AtomicOperation } from '../../ir/instructions';
import type { Type } from '../../ir/types';
import type { Builder } from './builder';
import { formatOf } from './float-formats';
import { extremum, saturating } from './integer-intrinsics';
import { not } from './integers';
import { isPacked } from './selection';
import { arithmetic, chooseLane, compareLanes, constantLane, type Lane } from './wide-integers';

// prettier-ignore
const integerInstructions: Partial<Record<AtomicOperation, string>> = {
  xchg: 'exch.b', add: 'add.u', sub: 'add.u', and: 'and.b', or: 'or.b', xor: 'xor.b',
  max: 'max.s', min: 'min.s', umax: 'max.u', umin: 'min.u', uinc_wrap: 'inc.u', udec_wrap: 'dec.u',
};
/** The first SM that adds each format. */
const floatAdditions: Readonly<Record<string, number>> = {
  f32: 0,
  f64: 60,
  f16x2: 60,
  f16: 70,
  bf16: 90,
  bf16x2: 90,
};
// prettier-ignore
export const floatUpdates: Partial<Record<AtomicOperation, string>> = {
  fadd: 'fadd', fsub: 'fsub', fmax: 'maxnum', fmin: 'minnum', fmaximum: 'maximum', fminimum: 'minimum',
};

/** The modifiers of the `atom` that does the operation, if the GPU has one. */
export function instructionFor(
  code: Builder,
  operation: AtomicOperation,
  type: Type,
  bits: number,
): string | undefined {
  if (operation === 'fadd') {
    if (type.kind === 'vector' && !(isPacked(type) && bits === 32)) return undefined;
    const format = formatOf(code, type) + (type.kind === 'vector' ? 'x2' : '');
    const modifier = format.includes('16') ? '.noftz' : '';
    return code.sm >= (floatAdditions[format] ?? Infinity) ? `add${modifier}.${format}` : undefined;
  }
  const widths = operation === 'xchg' ? [32, 64, 128] : operation.endsWith('wrap') ? [32] : [32, 64];
  const instruction = integerInstructions[operation];
  return instruction && widths.includes(bits) ? instruction + bits : undefined;
}

export function updatedInteger(
  code: Builder,
  operation: AtomicOperation,
  old: Lane,
  value: Lane,
  bits: number,
): Lane {
  const apply = (opcode: 'add' | 'sub' | 'and' | 'or' | 'xor', left: Lane, right: Lane): Lane =>
    arithmetic(code, opcode, left, right, bits);
  const [zero, one] = [constantLane(bits, 0), constantLane(bits, 1)];
  switch (operation) {
    case 'add':
    case 'sub':
    case 'and':
    case 'or':
    case 'xor':
      return apply(operation, old, value);
    case 'nand':
      return apply('and', old, value).map((limb) => not(code, limb));
    case 'min':
    case 'max':
      return extremum(code, `s${operation}`, old, value, bits);
    case 'umin':
    case 'umax':
      return extremum(code, operation, old, value, bits);
    case 'uinc_wrap':
      return chooseLane(code, compareLanes(code, 'uge', old, value, bits), zero, apply('add', old, one));
    case 'udec_wrap': {
      const lowered = apply('sub', old, one);
      return chooseLane(code, compareLanes(code, 'uge', lowered, value, bits), value, lowered);
    }
    case 'usub_cond':
      return chooseLane(code, compareLanes(code, 'uge', old, value, bits), apply('sub', old, value), old);
    case 'usub_sat':
      return saturating(code, 'sub', false, old, value, bits);
    default:
      return value;
  }
}
