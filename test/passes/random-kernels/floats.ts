// Floats only where every compiler must get the same bits: no rounded product is ever added to.
import { expression } from './expressions';
import type { Scope } from './scope';
import { typed, type Value } from './writer';

const suffixOf = (type: string): string => (type === 'float' ? 'f32' : 'f64');

function converted(scope: Scope, from: string, type: string): Value {
  return scope.out.cast(scope.random.oneOf('sitofp uitofp'), expression(scope, from, 0), type);
}

/** Sums and products of bytes are exact, so fusing them changes nothing. */
function exactly(scope: Scope, type: string): Value {
  const { random, out } = scope;
  const small = (): Value =>
    random.chance(0.3)
      ? { type, text: random.oneOf('0.0 -0.0 1.0 -1.0 2.0 0.5') }
      : converted(scope, 'i8', type);
  const product = out.binary(random.pick(['fmul', 'fmul contract']), converted(scope, 'i8', type), small());
  const sum = out.binary(random.pick(['fadd', 'fsub', 'fadd contract', 'fadd fast']), product, small());
  const result = random.weighted([
    [2, () => sum],
    [1, () => out.compute(type, `fneg ${typed(sum)}`)],
    [1, () => out.intrinsic(type, `${random.oneOf('fabs floor ceil trunc')}.${suffixOf(type)}`, sum)],
    [1, () => out.intrinsic(type, `${random.oneOf('minnum maxnum')}.${suffixOf(type)}`, sum, small())],
    [1, () => (type === 'float' ? out.cast('fpext', sum, 'double') : out.cast('fptrunc', sum, 'float'))],
  ]);
  if (random.chance(0.7)) return out.cast('fptosi', result, 'i32');
  return out.cast('fptoui', out.intrinsic(result.type, `fabs.${suffixOf(result.type)}`, result), 'i32');
}

/** One rounded operation, seen bit by bit. */
function rounded(scope: Scope, type: string): Value {
  const { random, out } = scope;
  const result = out.binary(
    random.oneOf('fadd fsub fmul'),
    converted(scope, 'i32', type),
    converted(scope, 'i32', type),
  );
  return out.cast('bitcast', result, type === 'float' ? 'i32' : 'i64');
}

/** An integer of some width. */
export function throughFloats(scope: Scope): Value {
  return (scope.random.chance(0.7) ? exactly : rounded)(scope, scope.random.oneOf('float float double'));
}

/** Its operands may be any bits, NaN too. */
export function floatComparison(scope: Scope): Value {
  const { random, out } = scope;
  const anyBits = (): Value => out.cast('bitcast', expression(scope, 'i32', 0), 'float');
  const [left, right] = [
    anyBits(),
    random.chance(0.5) ? anyBits().text : random.oneOf('0.0 -0.0 1.0 0x7FF0000000000000'),
  ];
  const predicate = random.oneOf('oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno');
  return out.compute('i1', `fcmp ${predicate} ${typed(left)}, ${right}`);
}
