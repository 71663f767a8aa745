import { at } from '../../base/collections';
import { bitsOf, hasArithmetic, isInteger } from '../model/elements';
import { writingOps } from '../model/operations';
import { numbersAttribute, operandsOf, opsIn } from '../model/program';
import { countOf, fits, sameSizes, shapeText, tileType, type TileType } from '../model/types';
import type { Check, Checks } from './check';

const text = (shape: readonly number[]): string => shapeText(shape) || 'a scalar';

/** The operand and the result of an op that only moves elements. */
function moved(check: Check, role = 'source'): [from: readonly number[], to: readonly number[]] {
  const [from, to] = [check.tile(role), check.tile('result')];
  if (from.element !== to.element || from.pointee !== to.pointee) check.gives({ ...from, shape: to.shape });
  return [from.shape, to.shape];
}

function checkNamedCombination(check: Check, { element }: TileType): void {
  const word = check.word('op', ['sum', 'max', 'min', 'and', 'or', 'xor']) ?? '';
  const isNumeric = hasArithmetic(element) && ['sum', 'max', 'min'].includes(word);
  check.type(isInteger(element) || isNumeric, `"${word}" does not take ${element}`);
}

function checkCombination(check: Check): void {
  const { op } = check;
  const inputs = operandsOf(op, 'operands').map((value) => check.tile(value));
  const first = inputs[0] ?? check.fail('type-mismatch', `${op.written} needs an operand`);
  const axis = check.axis('dim', first.shape);
  const shape = op.name === 'scan' ? first.shape : first.shape.toSpliced(axis, 1);
  if (check.context.dialect === 'tile') {
    checkNamedCombination(check, first);
    const stated = check.tile('result').shape;
    const keepsAxis = op.name === 'reduce' && stated.length === first.shape.length;
    return check.gives({ ...first, shape: keepsAxis ? first.shape.with(axis, 1) : shape });
  }
  const parameters = op.regions[0]?.parameters ?? [];
  check.type(op.results.length === inputs.length, `${op.written} gives one result for each operand`);
  check.type(
    parameters.length === 2 * inputs.length,
    'the region takes an element and an accumulator for each operand',
  );
  inputs.forEach((input, index) => {
    check.shape(
      sameSizes(input.shape, first.shape),
      `the operands are ${text(first.shape)} and ${text(input.shape)}`,
    );
    const result = check.tile(at(op.results, index));
    if (index === 0) check.gives({ ...input, shape });
    check.type(result.element === input.element, `result ${index} must hold ${input.element}`);
    check.shape(sameSizes(result.shape, shape), `result ${index} must be ${text(shape)}`);
    const scalar = { ...input, shape: [] };
    for (const { type, name } of parameters.slice(2 * index, 2 * index + 2))
      check.type(fits(type, scalar), `${name} must be ${check.text(scalar)}`);
  });
  const impure = opsIn(at(op.regions, 0)).find(({ name }) => writingOps.has(name) || name.endsWith('_tko'));
  if (impure)
    check.fail('invalid-ir', `the region of ${op.written} must be pure, and holds ${impure.written}`);
}

function checkPacking(check: Check): void {
  const [from, to] = [check.tile('source'), check.tile('result')];
  const [bytes, other] = check.op.name === 'pack' ? [to, from] : [from, to];
  check.type(
    bytes.element === 'i8' && bitsOf(other.element) !== 8 && !other.pointee,
    `${check.op.written} goes between i8 and numbers of another width`,
  );
  check.shape(
    from.shape.length === 1 && to.shape.length === 1,
    `${check.op.written} takes tiles of one dimension`,
  );
  check.shape(
    countOf(bytes.shape) * 8 === countOf(other.shape) * bitsOf(other.element),
    'the two tiles differ in their number of bits',
  );
}

export const shapeChecks: Checks = {
  reduce: checkCombination,
  scan: checkCombination,
  pack: checkPacking,
  unpack: checkPacking,
  iota(check) {
    const { shape, element } = check.tile('result');
    if (check.context.dialect === 'cuda_tile') {
      check.type(isInteger(element), `iota gives integers, not ${element}`);
      check.shape(shape.length === 1, 'iota gives a tile of one dimension');
      check.shape(countOf(shape) <= 2 ** bitsOf(element), `${element} cannot count to ${countOf(shape) - 1}`);
    } else if (shape.length > 1 && !check.op.attributes.has('axis'))
      check.fail('syntax', 'tile.iota needs `{axis = N}`');
    check.axis('axis', shape);
  },
  reshape(check) {
    const [from, to] = moved(check);
    check.shape(
      countOf(from) === countOf(to),
      `${text(from)} has ${countOf(from)} elements, and ${text(to)} has ${countOf(to)}`,
    );
  },
  broadcast(check) {
    const [from, to] = moved(check);
    const extra = to.length - from.length;
    const isRankRight = check.context.dialect === 'tile' ? extra >= 0 : extra === 0;
    check.shape(isRankRight, `${text(from)} does not have the rank of ${text(to)}; reshape it first`);
    const stretches = from.every((size, index) => size === 1 || size === to[index + extra]);
    check.shape(
      stretches,
      `${text(from)} cannot be broadcast to ${text(to)}: ${extra > 0 ? 'it stands for the last dimensions; reshape it to put a 1 where it should stretch' : 'only a dimension of size 1 can stretch'}`,
    );
  },
  permute(check) {
    const from = check.tile('source');
    const order = numbersAttribute(check.op, 'permutation') ?? [];
    check.shape(from.shape.length >= 2, `${check.op.written} needs at least two dimensions`);
    const isWhole =
      order.length === from.shape.length && order.every((_, dimension) => order.includes(dimension));
    check.shape(isWhole, `${check.op.written} must keep each dimension of ${text(from.shape)} once`);
    check.gives({ ...from, shape: order.map((dimension) => at(from.shape, dimension)) });
  },
  cat(check) {
    const first = check.tile('lhs');
    const axis = check.axis('dim', first.shape);
    // Only two equal powers of two add up to a third.
    check.takes('rhs', first);
    check.gives({ ...first, shape: first.shape.with(axis, 2 * at(first.shape, axis)) });
  },
  extract(check) {
    const [from, to] = moved(check);
    const indices = operandsOf(check.op, 'index');
    check.shape(
      from.length === to.length && to.every((size, index) => size <= at(from, index)),
      `${text(from)} cannot be cut into tiles of ${text(to)}`,
    );
    check.shape(
      indices.length === from.length,
      `${text(from)} needs ${from.length} indices, not ${indices.length}`,
    );
    check.takes('index', tileType([], 'i32'));
  },
};
