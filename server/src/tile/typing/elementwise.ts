import { bitsOf, hasArithmetic, isFloat, isInteger, type Element } from '../model/elements';
import { floatOps, integerOps } from '../model/operations';
import { hasFlag, textAttribute } from '../model/program';
import { sameSizes, tileType } from '../model/types';
import type { Check, Checks } from './check';

const ieee = ['nearest_even', 'zero', 'negative_inf', 'positive_inf'];
const roundings: Readonly<Record<string, readonly string[]>> = {
  divf: [...ieee, 'approx', 'full'],
  sqrt: [...ieee, 'approx'],
  exp: ['approx', 'full'],
  tanh: ['approx', 'full'],
  divi: ['zero', 'negative_inf', 'positive_inf'],
};

function checkArithmetic(check: Check): void {
  const { op } = check;
  const { shape, element } = check.tile(check.has('lhs') ? 'lhs' : 'source');
  if (integerOps.has(op.name))
    check.type(
      isInteger(element) && element !== 'i4',
      `${op.written} takes integers other than i4, not ${element}`,
    );
  else {
    const advice = isFloat(element) ? '; cast it first' : '';
    check.type(hasArithmetic(element), `${op.written} takes f16, bf16, f32 or f64, not ${element}${advice}`);
  }
  if (op.name.startsWith('cmp')) check.gives(tileType(shape, 'i1'));
  const rounding = check.word('rounding_mode', roundings[op.name] ?? ieee, false);
  const needsF32 = hasFlag(op, 'flush_to_zero') ? 'flush_to_zero' : rounding === 'approx' && rounding;
  check.type(!needsF32 || element === 'f32', `\`${needsF32}\` is only for f32`);
  const isUnsigned = textAttribute(op, 'signedness') === 'unsigned';
  check.type(
    !isUnsigned || rounding !== 'negative_inf',
    'an unsigned division cannot round to `negative_inf`',
  );
}

function conversion(
  wanted: string,
  holds: (from: Element, to: Element, check: Check) => boolean,
): Checks[string] {
  return (check) => {
    const [from, to] = [check.tile('source'), check.tile('result')];
    check.type(
      holds(from.element, to.element, check),
      `${check.op.written} ${wanted}, not ${from.element} to ${to.element}`,
    );
    const inexact = to.element === 'e8m0' ? ['zero', 'positive_inf'] : ['nearest_even'];
    check.word(
      'rounding_mode',
      check.op.name === 'ftoi' ? ['nearest_int_to_zero'] : check.op.name === 'itof' ? ieee : inexact,
      false,
    );
    if (!sameSizes(from.shape, to.shape)) check.gives({ ...to, shape: from.shape });
  };
}

const isSized = (element: Element): boolean => isInteger(element) && element !== 'index';

function changesFloat(from: Element, to: Element, { op }: Check): boolean {
  const growth = bitsOf(to) - bitsOf(from);
  const isRightWay =
    op.written === 'arith.extf'
      ? growth > 0 || from === 'tf32'
      : op.written !== 'arith.truncf' || growth < 0 || to === 'tf32';
  return isFloat(from) && isFloat(to) && from !== to && isRightWay;
}

export const elementwiseChecks: Checks = {
  ...Object.fromEntries([...floatOps, ...integerOps].map((name) => [name, checkArithmetic])),
  bitcast: conversion(
    'keeps the width',
    (from, to) => bitsOf(from) === bitsOf(to) && from !== 'ptr' && to !== 'ptr',
  ),
  exti: conversion(
    'widens an integer',
    (from, to) => isSized(from) && isSized(to) && bitsOf(to) > bitsOf(from),
  ),
  trunci: conversion(
    'narrows an integer',
    (from, to) => isSized(from) && isSized(to) && bitsOf(to) < bitsOf(from),
  ),
  ftof: conversion('takes a float to another, in its own direction', changesFloat),
  ftoi: conversion('takes a float to an integer', (from, to) => isFloat(from) && isSized(to)),
  itof: conversion('takes an integer to a float', (from, to) => isSized(from) && isFloat(to)),
  int_to_ptr: conversion('takes i64 to a pointer', (from, to) => from === 'i64' && to === 'ptr'),
  ptr_to_int: conversion('takes a pointer to i64', (from, to) => from === 'ptr' && to === 'i64'),
  ptr_to_ptr: conversion('takes a pointer to a pointer', (from, to) => from === 'ptr' && to === 'ptr'),
  index_cast: conversion(
    'takes an integer to or from `index`',
    (from, to) => isInteger(from) && isInteger(to) && isSized(from) !== isSized(to),
  ),
  'tile.cast': conversion('takes any element', () => true),
  select(check) {
    const { shape } = check.tile('result');
    const isScalar = check.context.dialect === 'tile' && check.tile('cond').shape.length === 0;
    check.takes('cond', tileType(isScalar ? [] : shape, 'i1'));
  },
  offset(check) {
    const [pointers, offsets] = [check.tile('ptr'), check.tile('offset')];
    check.type(pointers.element === 'ptr' && isInteger(offsets.element), 'offset adds integers to pointers');
    check.takes('offset', tileType(pointers.shape, offsets.element));
    check.gives(pointers);
  },
};
