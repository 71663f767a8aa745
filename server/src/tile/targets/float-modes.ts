// The modes of float ops, for a target that has no instructions for them.
import { at } from '../../base/collections';
import { errorAt, FindingError } from '../../base/diagnostic';
import type { Value } from '../../ir/values';
import type { Emitter } from '../emit/emitter';
import { mathFunctions, type NativeExp2 } from '../emit/math';
import { Reals } from '../emit/reals';
import { float } from '../emit/words';
import { extremumOf } from '../model/operations';
import { hasFlag, textAttribute, type Op } from '../model/program';
import type { Chip } from './chips';
import type { Target } from './target';

const directed = ['zero', 'negative_inf', 'positive_inf'];
const arithmetic = { addf: 'add', subf: 'sub', mulf: 'mul', divf: 'div' } as const;

function plainResult(r: Reals, op: Op, operands: readonly Value[], exp2: NativeExp2): Value {
  const { name } = op;
  if (name in arithmetic)
    return r[arithmetic[name as keyof typeof arithmetic]](at(operands, 0), at(operands, 1));
  if (name === 'minf' || name === 'maxf') return r.call(extremumOf(op), ...operands);
  return mathFunctions[name]?.(r, operands, exp2) ?? r.call(name, ...operands);
}

/** An approximation is met by the exact op, and subnormals are flushed by hand. A directed rounding is a gap. */
export function floatModes(chip: Chip, exp2: NativeExp2): Target['floatOp'] {
  return (e: Emitter, op: Op, operands: readonly Value[]) => {
    const rounding = textAttribute(op, 'rounding_mode') ?? '';
    if (directed.includes(rounding))
      throw new FindingError(
        errorAt(op.span, 'backend-gap', `${op.written} cannot round to \`${rounding}\` on ${chip.name}`),
      );
    if (!hasFlag(op, 'flush_to_zero')) return undefined;
    const r = new Reals(e, float);
    const flushed = (x: Value): Value =>
      r.pick(r.is(r.call('fabs', x), 'olt', 2 ** -126), r.call('copysign', 0, x), x);
    return flushed(plainResult(r, op, operands.map(flushed), exp2));
  };
}
