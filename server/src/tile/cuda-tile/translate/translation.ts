import { at } from '../../../base/collections';
import type { Element } from '../../model/elements';
import {
  operand,
  resultOf,
  tileTypeOf,
  type Op,
  type TileFunction,
  type TileValue,
} from '../../model/program';
import { tileType, type TileType } from '../../model/types';
import { Builder } from './builder';
import { Origins } from './origins';

/** Gives the op's results. */
export type Translator = (t: Translation, op: Op) => readonly TileValue[];
export type Translators = Readonly<Record<string, Translator>>;

/**
 * What statements change in `tile.*`, and loops and branches must hand on in `cuda_tile`: a shared buffer, the
 * token of the last write to global memory, or the token of all accesses to it.
 */
export type Variable = TileValue | 'written' | 'accessed';

export const withoutIndex = (element: Element): Element => (element === 'index' ? 'i64' : element);

export function translatedType(value: TileValue): TileType {
  const { shape, element } = tileTypeOf(value);
  return tileType(shape, withoutIndex(element));
}

export const resultType = (op: Op): TileType => translatedType(resultOf(op));

/** The state of one kernel while it is translated. */
export class Translation {
  readonly b: Builder;
  readonly origins = new Origins();
  /** The new value of each old one, and the present value of each variable. */
  readonly values = new Map<Variable, TileValue>();
  /** The author's names for the new values. */
  readonly names = new Map<TileValue, string>();

  constructor(
    readonly fn: TileFunction,
    private readonly translators: Translators,
  ) {
    this.b = new Builder(fn.nameSpan);
  }

  get(key: Variable): TileValue {
    return this.values.get(key) ?? this.b.refuse('this uses a value that has an error');
  }

  operand(op: Op, role: string): TileValue {
    return this.get(operand(op, role));
  }

  set(old: TileValue, value: TileValue): void {
    this.values.set(old, value);
    if (old.name && !this.names.has(value)) this.names.set(value, old.name);
  }

  translate(ops: readonly Op[]): void {
    for (const op of ops) {
      this.b.span = op.span;
      this.origins.learn(op);
      const translator =
        this.translators[op.name] ?? this.b.refuse(`CUDA Tile IR has nothing for ${op.written}`);
      const results = translator(this, op);
      op.results.forEach((result, index) => this.set(result, at(results, index)));
    }
  }
}
