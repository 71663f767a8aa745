// The one function of `math` that `cuda_tile` lacks.
import { tileTypeOf, type TileValue } from '../../model/program';
import { elementOf, type Builder } from './builder';

/** Past this, the result is 1 in every type. */
const saturation = 6;
/** The series serves below this, and the continued fraction from here on. */
const border = 2;

export function erf(b: Builder, value: TileValue): TileValue {
  const isDouble = elementOf(value) === 'f64';
  const x = isDouble ? value : b.convert('ftof', value, 'f32');
  const number = (constant: number): TileValue => b.constant(constant, tileTypeOf(x));
  const fma = (lhs: TileValue, rhs: TileValue, acc: TileValue): TileValue =>
    b.pure('fma', { lhs, rhs, acc }, x.type);
  const size = b.binary('minf', b.unary('absf', x), saturation, { propagate_nan: true });
  const square = b.binary('mulf', size, size);
  const bell = b.binary('mulf', b.unary('exp', b.unary('negf', square)), 1 / Math.sqrt(Math.PI));

  // erf x = 2x × bell × Σ (2x²)ⁿ / (2n + 1)!!
  const terms = [2];
  while (terms.length < (isDouble ? 32 : 20)) terms.unshift(((terms[0] ?? 0) * 2) / (2 * terms.length + 1));
  const series = terms.map(number).reduce((sum, term) => fma(sum, square, term));
  const near = b.binary('mulf', b.binary('mulf', series, x), bell);

  // erfc x = bell / (x + ½ / (x + 1 / (x + …))), kept as one quotient
  let [above, below] = [size, number(1)];
  for (let n = isDouble ? 48 : 10; n > 0; n--)
    [above, below] = [fma(size, above, b.binary('mulf', below, n / 2)), above];
  const far = b.binary('subf', number(1), b.binary('mulf', bell, b.binary('divf', below, above)));

  const signedFar = b.select(b.compare('less_than', x, 0), b.unary('negf', far), far);
  return b.convert('ftof', b.select(b.compare('less_than', size, border), near, signedFar), elementOf(value));
}
