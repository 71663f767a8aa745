// Makes `cuda_tile` ops, sharing those that are equal.
import { at, getOrCreate } from '../../../base/collections';
import { errorAt, FindingError } from '../../../base/diagnostic';
import type { Span } from '../../../base/span';
import { bitsOf, floatBits, isInteger, type Element } from '../../model/elements';
import { tileTypeOf, type Attribute, type Op, type Region, type TileValue } from '../../model/program';
import { sameSizes, tileType, typeText, type TileType, type Type } from '../../model/types';

export type Operands = Readonly<Record<string, TileValue | readonly TileValue[] | undefined>>;
export type Settings = Readonly<Record<string, Attribute | undefined>>;
/** A number is a constant of the other operand's type. */
export type Operand = TileValue | number | bigint;

export const signed: Settings = { signedness: 'signed' };
export const unsigned: Settings = { signedness: 'unsigned' };

export const shapeOf = (value: TileValue): readonly number[] => tileTypeOf(value).shape;
export const elementOf = (value: TileValue): Element => tileTypeOf(value).element;

export class Builder {
  /** The ops that may go if nothing uses them. */
  readonly removable = new Set<Op>();
  private ops: Op[] = [];
  private readonly scopes = [new Map<string, TileValue>()];
  private readonly ids = new Map<TileValue, number>();

  /** `span` is given to each new op. */
  constructor(public span: Span) {}

  refuse(message: string): never {
    throw new FindingError(errorAt(this.span, 'backend-gap', message));
  }

  value(type: Type, name = ''): TileValue {
    return { name, type, span: this.span, users: [] };
  }

  emit(
    name: string,
    operands: Operands,
    types: readonly Type[],
    settings: Settings = {},
    regions: readonly Region[] = [],
  ): readonly TileValue[] {
    const results = types.map((type) => this.value(type));
    this.ops.push({
      name,
      written: name,
      operands: new Map(Object.entries(operands).map(([role, values]) => [role, [values ?? []].flat()])),
      attributes: new Map(
        Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
      ),
      results,
      regions,
      span: this.span,
      places: new Map(),
    });
    return results;
  }

  /** An op whose one result depends on its operands alone. */
  pure(name: string, operands: Operands, type: Type, settings: Settings = {}): TileValue {
    const ids = Object.values(operands)
      .flatMap((values) => values ?? [])
      .map((value) => getOrCreate(this.ids, value, () => this.ids.size));
    const key = [name, ids, typeText(type, 'cuda_tile'), ...Object.entries(settings)].join(' ');
    const known = this.scopes.findLast((scope) => scope.has(key))?.get(key);
    if (known) return known;
    const result = at(this.emit(name, operands, [type], settings), 0);
    this.removable.add(at(this.ops, -1));
    at(this.scopes, -1).set(key, result);
    return result;
  }

  region(parameters: readonly TileValue[], fill: () => void): Region {
    const outer = this.ops;
    const { span } = this;
    const ops = [] as Op[];
    this.ops = ops;
    this.scopes.push(new Map());
    fill();
    this.scopes.pop();
    [this.ops, this.span] = [outer, span];
    return { parameters, ops };
  }

  leave(name: string, values: readonly TileValue[]): void {
    this.emit(name, { operands: values }, []);
  }

  filled(bits: bigint, type: TileType): TileValue {
    return this.pure('constant', {}, type, { value: [bits] });
  }

  constant(value: Operand, type: TileType = tileType([], 'i64')): TileValue {
    if (typeof value === 'object') return value;
    const { element } = type;
    return this.filled(
      isInteger(element) ? BigInt.asUintN(bitsOf(element), BigInt(value)) : floatBits(Number(value), element),
      type,
    );
  }

  unary(name: string, source: TileValue): TileValue {
    return this.pure(name, { source }, source.type);
  }

  binary(name: string, lhs: TileValue, rhs: Operand, settings?: Settings): TileValue {
    return this.pure(name, { lhs, rhs: this.constant(rhs, tileTypeOf(lhs)) }, lhs.type, settings);
  }

  /** Unless the settings say otherwise, integers are signed and a NaN fails. */
  compare(predicate: string, lhs: TileValue, rhs: Operand, settings?: Settings): TileValue {
    const type = tileTypeOf(lhs);
    const [name, usual] = isInteger(type.element)
      ? ['cmpi', signed]
      : ['cmpf', { comparison_ordering: 'ordered' }];
    return this.pure(name, { lhs, rhs: this.constant(rhs, type) }, tileType(type.shape, 'i1'), {
      comparison_predicate: predicate,
      ...(settings ?? usual),
    });
  }

  select(condition: TileValue, whenTrue: TileValue, whenFalse: Operand): TileValue {
    const type = tileTypeOf(whenTrue);
    const cond = this.broadcast(condition, type.shape);
    return this.pure(
      'select',
      { cond, val_if_true: whenTrue, val_if_false: this.constant(whenFalse, type) },
      type,
    );
  }

  convert(name: string, source: TileValue, element: Element, settings?: Settings): TileValue {
    return elementOf(source) === element
      ? source
      : this.pure(name, { source }, tileType(shapeOf(source), element), settings);
  }

  /** An integer of another width. */
  resize(source: TileValue, element: Element, signedness = signed): TileValue {
    const isWider = bitsOf(element) > bitsOf(elementOf(source));
    return isWider
      ? this.convert('exti', source, element, signedness)
      : this.convert('trunci', source, element);
  }

  reshape(source: TileValue, shape: readonly number[]): TileValue {
    return this.reshaped('reshape', source, shape);
  }

  /** The source is aligned to the last dimensions. */
  broadcast(source: TileValue, shape: readonly number[]): TileValue {
    const own = shapeOf(source);
    return this.reshaped(
      'broadcast',
      this.reshape(source, [...shape.slice(own.length).fill(1), ...own]),
      shape,
    );
  }

  /** A tile of one dimension, laid along an axis and repeated along the others. */
  along(line: TileValue, axis: number, shape: readonly number[]): TileValue {
    return this.broadcast(
      this.reshape(
        line,
        shape.map((size, each) => (each === axis ? size : 1)),
      ),
      shape,
    );
  }

  iota(size: number, element: Element): TileValue {
    return this.pure('iota', {}, tileType([size], element));
  }

  private reshaped(name: string, source: TileValue, shape: readonly number[]): TileValue {
    return sameSizes(shapeOf(source), shape)
      ? source
      : this.pure(name, { source }, { ...tileTypeOf(source), shape });
  }
}
