import type { Span } from '../../base/span';
import type { Token } from '../../syntax/tile-statements';
import type { OpDefinition } from '../dialects/format';
import { changeTo } from '../model/fixes';
import type { TileValue } from '../model/program';
import { fits, typeText, type Dialect, type Type } from '../model/types';
import { AttributeSet } from './attributes';
import type { Cursor } from './cursor';
import { fail, quoted } from './problems';
import { readType } from './types';

export interface Parameter {
  readonly name: Token;
  readonly type: Type;
}

/** A statement while it is read. */
export class Draft {
  readonly operands = new Map<string, TileValue[]>();
  readonly attributes = new AttributeSet();
  readonly results: Type[] = [];
  /** Of its first region. */
  readonly parameters: Parameter[] = [];
  counter: Token | undefined;

  constructor(
    readonly definition: OpDefinition,
    readonly written: string,
    readonly cursor: Cursor,
    readonly dialect: Dialect,
    private readonly resolve: (name: Token) => TileValue,
  ) {
    for (const [name, value] of Object.entries(definition.implied)) this.attributes.values.set(name, value);
  }

  valuesOf(role: string): TileValue[] {
    return this.operands.get(role) ?? [];
  }

  readValue(): TileValue {
    const next = this.cursor.peek();
    if (next?.kind === 'number') {
      const maker = this.dialect === 'tile' ? 'arith.constant' : 'constant';
      fail(next, 'syntax', `an operand is a \`%value\`; give ${quoted(next.text)} a name with \`${maker}\``);
    }
    return this.resolve(this.cursor.take('value', 'a `%value`'));
  }

  readOperand(role: string): TileValue {
    const value = this.readValue();
    const values = this.operands.get(role);
    if (values) values.push(value);
    else this.operands.set(role, [value]);
    return value;
  }

  readDictionaries(): void {
    while (this.cursor.sees('{')) this.attributes.readDictionary(this.cursor);
  }

  readType(): { type: Type; span: Span } {
    const first = this.cursor.peek();
    const type = readType(this.cursor, this.dialect);
    return { type, span: this.cursor.since(first) };
  }

  /** Holds values to the type that the statement gives them. */
  state(values: readonly TileValue[], type: Type, span?: Span): void {
    const wrong = values.find((value) => !fits(value.type, type));
    if (!wrong) return;
    const actual = typeText(wrong.type, this.dialect);
    const isCertain = span && values.every((value) => fits(value.type, wrong.type));
    const { home } = this.cursor;
    const isOnFirstLine =
      span?.anchor.positionAt(span.start).line === home.anchor.positionAt(home.start).line;
    fail(
      span && isOnFirstLine ? span : home,
      'type-mismatch',
      `${wrong.name} is ${actual}, not ${typeText(type, this.dialect)}`,
      isCertain ? changeTo(span, actual) : undefined,
    );
  }
}
