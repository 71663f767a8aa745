import { firstFreeName, isDefinition, isFoundByName, renamedGlobals } from '../analysis/ptx-names';
import { isModuleLocal, type Global, type Module } from '../ir/module';
import { quoteName } from '../ir/names';
import { refuse } from './refusal';

/** What stands before `.func` or the state space, with its trailing blank. */
export function linkageDirective(global: Global): string {
  if (!isDefinition(global)) return '.extern ';
  if (isModuleLocal(global)) return '';
  return global.linkage === 'external' ? '.visible ' : '.weak ';
}

/** The PTX names of a module. They depend on the module alone, not on which kernel is compiled. */
export class Names {
  private readonly changed: ReadonlyMap<string, string>;
  private readonly assigned: ReadonlySet<string>;

  constructor(private readonly module: Module) {
    this.changed = renamedGlobals(module);
    this.assigned = new Set(this.changed.values());
  }

  of(global: Global): string {
    const changed = this.changed.get(global.name);
    if (changed === undefined) return global.name;
    if (isFoundByName(global)) {
      const name = `@${quoteName(global.name)}`;
      refuse(global.span, `${name} is no PTX name, and cannot be changed because it is looked up by name`);
    }
    return changed;
  }

  /** A name like `wanted` that hides no global, for a parameter, label or stack slot. */
  unused(wanted: string): string {
    return firstFreeName(wanted, (name) => this.module.globals.has(name) || this.assigned.has(name));
  }
}

/** Gives the things inside one function distinct, legal names that recall their names in the IR. */
export class LocalNames {
  private readonly counts = new Map<string, number>();

  constructor(private readonly names: Names) {}

  next(prefix: string, hint: string): string {
    const stem = prefix + hint.replace(/\W/g, '_');
    const count = this.counts.get(stem) ?? 0;
    this.counts.set(stem, count + 1);
    return this.names.unused(count === 0 ? stem : `${stem}$_${count}`);
  }
}
