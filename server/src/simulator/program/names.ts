import type { PtxLabel, PtxVariable } from '../../assembly/model';
import { refuseAt } from './refusal';

/** The names that one pair of braces declares. */
export class Names {
  private readonly declared = new Map<string, PtxVariable | PtxLabel>();
  /** `%r<8>`, by its stem. */
  private readonly families = new Map<string, PtxVariable>();

  constructor(private readonly outer: Names | undefined) {}

  declare(symbol: PtxVariable | PtxLabel): void {
    const isFamily = symbol.kind === 'variable' && symbol.count !== undefined;
    if ((isFamily ? this.families : this.declared).has(symbol.name) && symbol.name !== '_') {
      refuseAt(symbol.span, 'duplicate-definition', `${symbol.name} is already defined`);
    }
    if (isFamily) this.families.set(symbol.name, symbol);
    else this.declared.set(symbol.name, symbol);
  }

  find(name: string): PtxVariable | PtxLabel | undefined {
    return this.declared.get(name) ?? this.findInFamily(name) ?? this.outer?.find(name);
  }

  private findInFamily(name: string): PtxVariable | undefined {
    for (let split = name.length - 1; split > name.length - 10 && /\d/.test(name[split] ?? ''); split--) {
      const family = this.families.get(name.slice(0, split));
      if (!family || Number(name.slice(split)) >= (family.count ?? 0)) continue;
      const member = { ...family, name, count: undefined };
      this.declared.set(name, member);
      return member;
    }
    return undefined;
  }
}
