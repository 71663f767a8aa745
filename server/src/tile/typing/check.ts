import { errorAt, FindingError, type Fix } from '../../base/diagnostic';
import type { RuleCode } from '../../base/rule-codes';
import { closestTo } from '../../base/suggestions';
import { changeTo } from '../model/fixes';
import {
  isIntegerScalar,
  numberAttribute,
  operandsOf,
  textAttribute,
  type Op,
  type Surroundings,
  type TileValue,
} from '../model/program';
import {
  fits,
  isPowerOfTwo,
  sameSizes,
  shapeText,
  typeText,
  type Dialect,
  type TileType,
  type Type,
} from '../model/types';

export interface TypingContext extends Surroundings {
  readonly dialect: Dialect;
  readonly isFragment: boolean;
  /** Of the function. */
  readonly parameters: readonly TileValue[];
}

/** Ends the check of an op that has an operand of unknown type, with no finding. */
export class Unknowable extends Error {}
const unknowable = new Unknowable();

/** One op under check. The first thing that is wrong throws. */
export class Check {
  constructor(
    readonly op: Op,
    readonly context: TypingContext,
  ) {}

  fail(code: RuleCode, message: string, fix?: Fix): never {
    throw new FindingError({ ...errorAt(this.op.span, code, message), fix });
  }

  shape(holds: boolean, message: string): void {
    if (!holds) this.fail('tile-shape', message);
  }

  type(holds: boolean, message: string): void {
    if (!holds) this.fail('type-mismatch', message);
  }

  text(type: Type): string {
    return typeText(type, this.context.dialect);
  }

  change(place: string, text: string): Fix | undefined {
    return changeTo(this.op.places.get(place), text);
  }

  has(role: string): boolean {
    return this.op.operands.has(role);
  }

  /** The type of a value, or of the one in a role. `result` is the first result. */
  typeOf<Kind extends Type['kind']>(which: string | TileValue, ...kinds: Kind[]): Type & { kind: Kind } {
    const value =
      typeof which !== 'string'
        ? which
        : (which === 'result' ? this.op.results : operandsOf(this.op, which))[0];
    if (!value) return this.fail('type-mismatch', `${this.op.written} lacks its ${String(which)}`);
    const { type, name } = value;
    if (type.kind === 'unknown') throw unknowable;
    const wanted = kinds.join(' or ').replace('_', ' ');
    this.type(
      kinds.includes(type.kind as Kind),
      `${name || 'the result'} must be a ${wanted}, and is ${this.text(type)}`,
    );
    return type as Type & { kind: Kind };
  }

  tile(which: string | TileValue): TileType {
    return this.typeOf(which, 'tile');
  }

  /** Holds the result to what the operands give, and offers that as the fix. */
  gives(type: Type): void {
    const stated = this.op.results[0]?.type;
    if (stated && fits(stated, type)) return;
    const isShape =
      stated?.kind === 'tile' &&
      type.kind === 'tile' &&
      stated.element === type.element &&
      stated.pointee === type.pointee;
    const message = `this gives ${this.text(type)}${stated ? `, not ${this.text(stated)}` : ''}`;
    this.fail(isShape ? 'tile-shape' : 'type-mismatch', message, this.change(':result', this.text(type)));
  }

  /** An operand, if the op has it, must have this type. */
  takes(role: string, type: TileType): void {
    for (const value of operandsOf(this.op, role)) {
      if (fits(value.type, type)) continue;
      const isShape = value.type.kind === 'tile' && !sameSizes(value.type.shape, type.shape);
      this.fail(
        isShape ? 'tile-shape' : 'type-mismatch',
        `${value.name} must be ${this.text(type)}, and is ${this.text(value.type)}`,
      );
    }
  }

  integerScalars(values: readonly TileValue[]): void {
    for (const value of values) {
      const { type, name } = value;
      const holds = type.kind === 'unknown' || isIntegerScalar(value);
      this.type(holds, `${name || 'the result'} must be an integer scalar, and is ${this.text(type)}`);
    }
  }

  axis(name: string, shape: readonly number[]): number {
    const axis = this.op.attributes.has(name) ? numberAttribute(this.op, name) : 0;
    if (axis !== undefined && shape[axis] !== undefined) return axis;
    return this.fail(
      'tile-shape',
      `${shapeText(shape) || 'a scalar'} has no axis ${String(this.op.attributes.get(name))}`,
    );
  }

  /** An attribute that must be one of some strings. */
  word(name: string, words: readonly string[], isNeeded = true): string | undefined {
    const word = textAttribute(this.op, name);
    if (word === undefined ? !isNeeded && !this.op.attributes.has(name) : words.includes(word)) return word;
    const meant = words.length === 1 ? words[0] : closestTo(word ?? '', words, 2);
    const isQuoted = this.context.dialect === 'tile';
    const listed = words.map((each) => (isQuoted ? `"${each}"` : each)).join(', ');
    const fix = meant && isQuoted ? this.change(name, `"${meant}"`) : undefined;
    return this.fail('syntax', `${this.op.written} takes as \`${name}\` one of ${listed}`, fix);
  }

  vector(): void {
    const vector = numberAttribute(this.op, 'vector') ?? 0;
    if (!this.op.attributes.has('vector') || isPowerOfTwo(vector)) return;
    const fix = vector > 1 ? this.change('vector', String(2 ** Math.floor(Math.log2(vector)))) : undefined;
    this.fail('tile-shape', '`vector` must be a power of two', fix);
  }
}

export type Checks = Readonly<Record<string, (check: Check) => void>>;
