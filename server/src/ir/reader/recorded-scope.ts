import type { Attributes } from '../attributes';
import type { Type } from '../types';
import type { Scope } from './context';

type Question = keyof Scope;

function sameAttributes(left: Attributes, right: Attributes): boolean {
  if (left.size !== right.size) return false;
  const others = [...right];
  return [...left].every(([name, { quoted, value, type }], index) => {
    const [otherName, other] = others[index] ?? [];
    return name === otherName && quoted === other?.quoted && value === other.value && type === other.type;
  });
}

/** Notes what an entity asks of its module. While the answers stay the same, the entity need not be read again. */
export class RecordedScope implements Scope {
  private readonly answers: Partial<Record<Question, Map<string, unknown>>> = {};

  constructor(private scope: Scope) {}

  /** Moves on to a later version of the module, if that gives the same answers. */
  carryOverTo(scope: Scope): boolean {
    if (scope === this.scope) return true;
    for (const [question, answers] of Object.entries(this.answers)) {
      for (const [name, old] of answers) {
        const now = scope[question as Question](name, 0);
        if (now !== old && !(now instanceof Map && old instanceof Map && sameAttributes(now, old)))
          return false;
      }
    }
    this.scope = scope;
    return true;
  }

  type(name: string, depth: number): Type | 'broken' | undefined {
    return this.record('type', name, this.scope.type(name, depth));
  }

  hasType(name: string): boolean {
    return this.record('hasType', name, this.scope.hasType(name));
  }

  spaceOfGlobal(name: string): number | 'broken' | undefined {
    return this.record('spaceOfGlobal', name, this.scope.spaceOfGlobal(name));
  }

  hasMetadata(id: string): boolean {
    return this.record('hasMetadata', id, this.scope.hasMetadata(id));
  }

  hasComdat(name: string): boolean {
    return this.record('hasComdat', name, this.scope.hasComdat(name));
  }

  group(id: string): Attributes | undefined {
    return this.record('group', id, this.scope.group(id));
  }

  annotations(name: string): Attributes | undefined {
    return this.record('annotations', name, this.scope.annotations(name));
  }

  private record<T>(question: Question, name: string, answer: T): T {
    (this.answers[question] ??= new Map()).set(name, answer);
    return answer;
  }
}
