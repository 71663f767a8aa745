import { at, getOrCreate } from '../../base/collections';
import { errorAt, type Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import type { Token } from '../../syntax/tile-statements';
import type { TileValue } from '../model/program';
import { unknownType } from '../model/types';
import { fail, suggestion } from './problems';

const mostSuggestions = 20;

interface Definition {
  readonly span: Span;
  /** Several after `%r:3 =`. Absent if their number is not known. */
  readonly values: readonly TileValue[] | undefined;
}

const baseOf = (name: string): string => name.replace(/#.*/, '');
const unknownValue = (name: string, span: Span): TileValue => ({ name, span, type: unknownType, users: [] });

/** The values of one function, by name and region. */
export class Names {
  readonly mentions: { span: Span; value: TileValue }[] = [];
  private readonly visible = new Map<string, Definition>();
  private readonly scopes: string[][] = [[]];
  private readonly everDefined = new Map<string, Span>();
  private readonly unresolved: Token[] = [];
  private readonly free = new Map<string, TileValue>();

  constructor(private readonly findings: Finding[]) {}

  within<T>(read: () => T): T {
    this.scopes.push([]);
    const result = read();
    for (const name of this.scopes.pop() ?? []) this.visible.delete(name);
    return result;
  }

  has(name: string): boolean {
    return this.visible.has(name);
  }

  define(name: string, span: Span, values: Definition['values']): void {
    const earlier = this.visible.get(name);
    if (earlier) {
      const related = [{ span: earlier.span, message: 'it is first defined here' }];
      this.findings.push(errorAt(span, 'duplicate-definition', `${name} is defined twice`, related));
    } else at(this.scopes, -1).push(name);
    this.visible.set(name, { span, values: earlier ? undefined : values });
    if (!this.everDefined.has(name)) this.everDefined.set(name, span);
    if (values?.[0]) this.mentions.push({ span, value: values[0] });
  }

  readonly resolve = (token: Token): TileValue => {
    const name = baseOf(token.text);
    const definition = this.visible.get(name);
    if (!definition) this.unresolved.push(token);
    if (!definition?.values) return getOrCreate(this.free, token.text, () => unknownValue(token.text, token));
    const value =
      definition.values[Number(token.text.slice(name.length + 1))] ??
      fail(token, 'undefined-symbol', `${name} has only ${definition.values.length} results`);
    this.mentions.push({ span: token, value });
    return value;
  };

  /** Reports the names that were not found. In a fragment, one that is defined nowhere is a free operand. */
  finish(allowsFree: boolean): void {
    this.unresolved.forEach((token, index) => {
      const name = baseOf(token.text);
      const span = this.everDefined.get(name);
      if (span) {
        const where =
          span.start > token.start ? 'before it is defined' : 'outside the region that defines it';
        this.findings.push(
          errorAt(token, 'ssa-dominance', `${name} is used ${where}`, [
            { span, message: 'it is defined here' },
          ]),
        );
      } else if (!allowsFree) {
        const { advice, fix } = suggestion(token, index < mostSuggestions ? this.everDefined.keys() : []);
        this.findings.push({ ...errorAt(token, 'undefined-symbol', `${name} is not defined${advice}`), fix });
      }
    });
  }
}
