import { at } from '../../base/collections';
import { errorAt, FindingError } from '../../base/diagnostic';
import type { RuleCode } from '../../base/rule-codes';
import type { Span } from '../../base/span';
import { bitsOf } from '../model/elements';
import { terminatorOps } from '../model/operations';
import { bitsAttribute, hasFlag, operand, operandsOf, type Op, type TileValue } from '../model/program';
import { fits, tileType, typeText, type Dialect, type Type } from '../model/types';
import type { Check, Checks } from './check';

/** The op or function whose region is being read. Nothing is known of a `broken` one. */
export interface Enclosure {
  readonly name: string;
  readonly span: Span;
  readonly parameters: readonly TileValue[];
  readonly results: readonly Type[];
}

function refuse(span: Span, code: RuleCode, message: string): never {
  throw new FindingError(errorAt(span, code, message));
}

/** What a region hands on when it comes to its end. */
function handedOn({ name, parameters, results }: Enclosure): readonly Type[] {
  if (name === 'loop') return parameters.map(({ type }) => type);
  return name === 'reduce' || name === 'scan'
    ? parameters.filter((_, index) => index % 2).map(({ type }) => type)
    : results;
}

const leaves: Readonly<Record<string, readonly string[]>> = {
  yield: ['if', 'reduce', 'scan'],
  continue: ['for', 'loop'],
  break: ['loop'],
  return: ['function'],
};

export function checkTerminator(op: Op, enclosures: readonly Enclosure[], dialect: Dialect): void {
  const passesIfs = dialect === 'cuda_tile' && op.name !== 'yield';
  const target = enclosures.findLast(({ name }) => !passesIfs || name !== 'if');
  if (!target || target.name === 'broken') return;
  if (!leaves[op.name]?.includes(target.name))
    refuse(
      op.span,
      'syntax',
      `\`${op.written}\` cannot end this ${target.name === 'function' ? 'function' : `\`${target.name}\``}`,
    );
  const values = operandsOf(op, 'operands');
  const wanted = op.name === 'break' ? target.results : handedOn(target);
  if (values.length !== wanted.length)
    refuse(
      op.span,
      'type-mismatch',
      `this hands on ${values.length} values, where ${wanted.length} are needed`,
    );
  values.forEach(({ name, type }, index) => {
    if (fits(type, at(wanted, index))) return;
    refuse(
      op.span,
      'type-mismatch',
      `${name} is ${typeText(type, dialect)}, where ${typeText(at(wanted, index), dialect)} is needed`,
    );
  });
}

/** A terminator may be left out only if it has no operands. */
export function checkEnd(last: Op | undefined, enclosure: Enclosure, dialect: Dialect): void {
  const { name, span } = enclosure;
  const count = handedOn(enclosure).length;
  if (count === 0 || (last && terminatorOps.has(last.name))) return;
  const usual = Object.keys(leaves).find((terminator) => leaves[terminator]?.includes(name));
  const written = dialect === 'tile' && name !== 'function' ? 'scf.yield' : usual;
  refuse(
    span,
    'type-mismatch',
    `this body must end with \`${written}\` and ${count} value${count > 1 ? 's' : ''}`,
  );
}

function checkCarried(check: Check, regions: number): void {
  const { op } = check;
  check.type(
    op.regions.length >= regions,
    regions > 1 ? 'an `if` with results needs an `else`' : `${op.written} needs a region`,
  );
  for (const { type } of [...op.results, ...operandsOf(op, 'initValues')])
    check.type(
      ['tile', 'token', 'unknown'].includes(type.kind),
      `${op.written} cannot hand on a ${check.text(type)}`,
    );
  const initial = operandsOf(op, 'initValues');
  const parameters = at(op.regions, 0).parameters.slice(Number(op.name === 'for'));
  const isAlike =
    initial.length === parameters.length &&
    initial.every(({ type }, index) => fits(type, at(parameters, index).type));
  check.type(isAlike, `the region of ${op.written} must take the values that it carries`);
}

export const controlChecks: Checks = {
  for(check) {
    checkCarried(check, 1);
    check.integerScalars(['lowerBound', 'upperBound', 'step'].map((role) => operand(check.op, role)));
    const step = operand(check.op, 'step').definition;
    const bits = step?.name === 'constant' ? bitsAttribute(step, 'value')?.[0] : undefined;
    if (bits === 0n) check.fail('invalid-ir', 'the step of a loop cannot be 0');
    if (
      bits &&
      !hasFlag(check.op, 'unsignedCmp') &&
      BigInt.asIntN(bitsOf(check.tile('step').element), bits) < 0n
    )
      check.fail('invalid-ir', 'the step of a loop must be positive; count up, and subtract the counter');
  },
  loop: (check) => checkCarried(check, 1),
  if(check) {
    checkCarried(check, check.op.results.length > 0 ? 2 : 1);
    const { type, name } = operand(check.op, 'condition');
    check.type(
      fits(type, tileType([], 'i1')),
      `a condition is one i1 for the whole block, and ${name} is ${check.text(type)}`,
    );
  },
  assert: (check) => check.type(check.tile('condition').element === 'i1', 'assert takes a tile of i1'),
};
