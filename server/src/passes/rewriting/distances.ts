import type { Polynomial } from '../../analysis/integers/polynomials';
import type { Module } from '../../ir/module';
import { integerType, type IntegerType } from '../../ir/types';
import { integerConstant, type Value } from '../../ir/values';
import type { Emitter } from './emitter';

export function indexTypeOf(pointer: Value, { layout }: Module): IntegerType {
  return integerType(layout.bitsOf(pointer.type));
}

export function valueOfPolynomial(code: Emitter, { constant, terms }: Polynomial, type: IntegerType): Value {
  return terms.reduce<Value>(
    (sum, { factors, coefficient }) => {
      const product = factors
        .map(({ value, extension }) => code.resize(value, type, extension === 'unsigned' ? 'zext' : 'sext'))
        .reduce((left, right) => code.binary('mul', left, right));
      return code.binary('add', code.binary('mul', product, coefficient), sum);
    },
    integerConstant(type, constant),
  );
}

export function advancedBy(code: Emitter, pointer: Value, distance: Value): Value {
  return distance.kind === 'integer'
    ? code.displaced(pointer, distance.value)
    : code.indexed(pointer, distance, 1);
}
