// `tile.cast` saturates, where the conversions of `cuda_tile` leave a value out of range undefined.
import { bitsOf, formatOf, hasArithmetic, isInteger, isSmallFloat, type Element } from '../../model/elements';
import { tileTypeOf, type TileValue } from '../../model/program';
import { elementOf, signed, unsigned, type Builder, type Settings } from './builder';

const widened = (b: Builder, value: TileValue): TileValue =>
  elementOf(value) === 'f64' ? value : b.convert('ftof', value, 'f32');

/** To the nearest power of two, which `ftof` cannot round to. */
function toScale(b: Builder, value: TileValue): TileValue {
  const size = b.unary('absf', widened(b, value));
  const [integer, fraction, bias] =
    elementOf(size) === 'f64' ? (['i64', 52, 1023] as const) : (['i32', 23, 127] as const);
  const rounded = b.binary(
    'shri',
    b.binary('addi', b.convert('bitcast', size, integer), 2 ** (fraction - 1)),
    fraction,
    unsigned,
  );
  const exponent = b.binary('mini', b.binary('subi', rounded, bias - 127), 254, signed);
  const finite = b.select(b.compare('greater_than', size, 2 ** -127), exponent, 0);
  return b.convert('bitcast', b.resize(b.select(b.compare('equal', size, size), finite, 255), 'i8'), 'e8m0');
}

export function floatToFloat(b: Builder, value: TileValue, to: Element): TileValue {
  const [from, largest] = [elementOf(value), formatOf(to)?.largest];
  if (from === to) return value;
  if (to === 'e8m0') return toScale(b, value);
  if (!isSmallFloat(to) || !largest)
    return b.convert('ftof', hasArithmetic(from) && hasArithmetic(to) ? value : widened(b, value), to);
  const keepsNan = { propagate_nan: true };
  return b.convert(
    'ftof',
    b.binary('maxf', b.binary('minf', widened(b, value), largest, keepsNan), -largest, keepsNan),
    to,
  );
}

export function integerToFloat(b: Builder, value: TileValue, to: Element, signedness: Settings): TileValue {
  return floatToFloat(b, b.convert('itof', value, hasArithmetic(to) ? to : 'f32', signedness), to);
}

export function floatToInteger(b: Builder, value: TileValue, to: Element, isSigned: boolean): TileValue {
  const wide = widened(b, value);
  if (to === 'i1')
    return isSigned ? b.compare('less_than_or_equal', wide, -1) : b.compare('greater_than_or_equal', wide, 1);
  const limit = 2 ** (bitsOf(to) - Number(isSigned));
  const inRange = b.select(
    b.compare('less_than', wide, limit),
    b.binary('maxf', wide, isSigned ? -limit : 0),
    0,
  );
  const whole = b.convert('ftoi', inRange, to, isSigned ? signed : unsigned);
  return b.select(
    b.compare('greater_than_or_equal', wide, limit),
    b.constant(BigInt(limit) - 1n, tileTypeOf(whole)),
    whole,
  );
}

export function cast(b: Builder, value: TileValue, to: Element): TileValue {
  const from = elementOf(value);
  const signedness = from === 'i1' ? unsigned : signed;
  if (!isInteger(from))
    return isInteger(to) ? floatToInteger(b, value, to, to !== 'i1') : floatToFloat(b, value, to);
  if (!isInteger(to)) return integerToFloat(b, value, to, signedness);
  if (bitsOf(to) >= bitsOf(from)) return b.resize(value, to, signedness);
  if (to === 'i1') return b.compare('greater_than', value, 0);
  const limit = 2 ** (bitsOf(to) - 1);
  return b.resize(b.binary('maxi', b.binary('mini', value, limit - 1, signed), -limit, signed), to);
}
