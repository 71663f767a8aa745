// The integer operations of a launch plan, each as the simulator and as host code compute it.
import { textAttribute, type Op } from '../model/program';

export interface Arithmetic {
  /** Whether the operands are taken without their sign. */
  readonly isUnsigned: boolean;
  /** Throws `RangeError` on a division by zero. */
  compute(a: bigint, b: bigint, c: bigint): bigint | boolean;
  /** C++, over `$a`, `$b` and `$c`. */
  readonly code: string;
}

const signed = (code: string, compute: Arithmetic['compute']): Arithmetic => ({
  isUnsigned: false,
  code,
  compute,
});
const unsigned = (code: string, compute: Arithmetic['compute']): Arithmetic => ({
  isUnsigned: true,
  code,
  compute,
});

// Those that may overflow are unsigned, because C++ wraps only then.
export const hostOperations = {
  copy: signed('$a', (a) => a),
  extui: unsigned('$a', (a) => a),
  select: signed('$a ? $b : $c', (a, b, c) => (a ? b : c)),
  addi: unsigned('$a + $b', (a, b) => a + b),
  subi: unsigned('$a - $b', (a, b) => a - b),
  muli: unsigned('$a * $b', (a, b) => a * b),
  andi: signed('$a & $b', (a, b) => a & b),
  ori: signed('$a | $b', (a, b) => a | b),
  xori: signed('$a ^ $b', (a, b) => a ^ b),
  shli: unsigned('$a << ($b & 63)', (a, b) => a << (b & 63n)),
  shrsi: signed('$a >> ($b & 63)', (a, b) => a >> (b & 63n)),
  shrui: unsigned('$a >> ($b & 63)', (a, b) => a >> (b & 63n)),
  divsi: signed('$a / $b', (a, b) => a / b),
  divui: unsigned('$a / $b', (a, b) => a / b),
  remsi: signed('$a % $b', (a, b) => a % b),
  remui: unsigned('$a % $b', (a, b) => a % b),
  ceildivsi: signed(
    '$a / $b + ($a % $b != 0 && ($a < 0) == ($b < 0))',
    (a, b) => a / b + BigInt(a % b !== 0n && a < 0n === b < 0n),
  ),
  minsi: signed('$a < $b ? $a : $b', (a, b) => (a < b ? a : b)),
  minui: unsigned('$a < $b ? $a : $b', (a, b) => (a < b ? a : b)),
  maxsi: signed('$a > $b ? $a : $b', (a, b) => (a > b ? a : b)),
  maxui: unsigned('$a > $b ? $a : $b', (a, b) => (a > b ? a : b)),
  absi: signed('$a < 0 ? 0 - uint64_t($a) : uint64_t($a)', (a) => (a < 0n ? -a : a)),
  eq: signed('$a == $b', (a, b) => a === b),
  ne: signed('$a != $b', (a, b) => a !== b),
  slt: signed('$a < $b', (a, b) => a < b),
  sle: signed('$a <= $b', (a, b) => a <= b),
  sgt: signed('$a > $b', (a, b) => a > b),
  sge: signed('$a >= $b', (a, b) => a >= b),
  ult: unsigned('$a < $b', (a, b) => a < b),
  ule: unsigned('$a <= $b', (a, b) => a <= b),
  ugt: unsigned('$a > $b', (a, b) => a > b),
  uge: unsigned('$a >= $b', (a, b) => a >= b),
} as const;

export type HostOperation = keyof typeof hostOperations;

function comparisonOf(op: Op): string {
  const predicate = textAttribute(op, 'comparison_predicate') ?? '';
  if (predicate === 'equal' || predicate === 'not_equal') return predicate === 'equal' ? 'eq' : 'ne';
  const sign = textAttribute(op, 'signedness') === 'unsigned' ? 'u' : 's';
  return sign + predicate.charAt(0) + (predicate.endsWith('equal') ? 'e' : 't');
}

export function hostOperationOf(op: Op): HostOperation | undefined {
  const written = op.name === 'cmpi' ? comparisonOf(op) : op.written.replace(/^\w+\./, '');
  const name = ['index_cast', 'extsi', 'trunci'].includes(written) ? 'copy' : written;
  return Object.hasOwn(hostOperations, name) ? (name as HostOperation) : undefined;
}
