import { at } from '../../base/collections';
import { memberType, scalarOf, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';
import { immediate, type Scalar } from '../machine';
import type { Selection } from './selection';
import { chooseLane, compareLanes, constantLane, resize, type Lane } from './wide-integers';

const [no, yes] = [immediate(1, 0), immediate(1, 1)];

export function zeroParts(code: Selection, type: Type): Scalar[] {
  return code.shapesOf(type).map(({ width, isFloat }) => immediate(width, 0, isFloat));
}

export function lanesOfValue(code: Selection, value: Value): Lane[] {
  return code.lanesOf(value.type, code.partsOf(value));
}

/** For a constant index the answer is a constant, so no selection is left of it. */
function indexTest(code: Selection, index: Value): (position: number) => Scalar {
  if (index.kind === 'integer') {
    const known = Number(BigInt.asUintN(index.type.bits, index.value));
    return (position) => (position === known ? yes : no);
  }
  const lane = resize(code, code.partsOf(index), code.laneBits(index.type), 32, false);
  return (position) => compareLanes(code, 'eq', lane, constantLane(32, position), 32);
}

export function extractElement(code: Selection, vector: Value, index: Value): Lane {
  const isAt = indexTest(code, index);
  return lanesOfValue(code, vector).reduce((found, lane, position) =>
    chooseLane(code, isAt(position), lane, found),
  );
}

export function insertElement(code: Selection, vector: Value, element: Value, index: Value): Scalar[] {
  const [isAt, inserted] = [indexTest(code, index), code.partsOf(element)];
  const lanes = lanesOfValue(code, vector).map((lane, position) =>
    chooseLane(code, isAt(position), inserted, lane),
  );
  return code.fromLanes(vector.type, lanes);
}

export function shuffleVector(code: Selection, operands: readonly Value[], type: Type): Scalar[] {
  const sources = [...lanesOfValue(code, at(operands, 0)), ...lanesOfValue(code, at(operands, 1))];
  const lanes = lanesOfValue(code, at(operands, 2)).map(([index]) => {
    const source = index?.kind === 'immediate' ? sources[Number(index.bits)] : undefined;
    return source ?? zeroParts(code, scalarOf(type));
  });
  return code.fromLanes(type, lanes);
}

/** Which of an aggregate's parts hold one member. */
export function memberRange(
  code: Selection,
  aggregate: Type,
  indices: readonly number[],
): [start: number, end: number] {
  let [type, start] = [aggregate, 0];
  for (const index of indices) {
    const member = memberType(type, index) ?? code.refuse(`${type.text} has no member ${index}`);
    if (type.kind !== 'struct') start += index * code.shapesOf(member).length;
    else for (let field = 0; field < index; field++) start += code.shapesOf(at(type.fields, field)).length;
    type = member;
  }
  return [start, start + code.shapesOf(type).length];
}
