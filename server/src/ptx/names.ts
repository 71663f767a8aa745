import { isKernel, type Global, type Module } from '../ir/module';
import { isNumbered, quoteName } from '../ir/names';
import { refuse } from './refusal';

const reserved = new Set(['WARP_SZ', 'function_name', 'inlined_at']);

/** A leading `%` is legal too, but could clash with a register. */
function isLegal(name: string): boolean {
  return /^([a-zA-Z][\w$]*|[_$][\w$]+)$/.test(name) && !reserved.has(name);
}

function legalize(name: string): string {
  if (isNumbered(name)) return `__unnamed_${Number(name) + 1}`;
  const replaced = name.replaceAll('\0', '').replace(/[^\w$]/g, '_$$_');
  return isLegal(replaced) ? replaced : `_$_${replaced}`;
}

export function isDefinition(global: Global): boolean {
  if (global.linkage === 'available_externally') return false;
  if (global.kind === 'function') return global.blocks.length > 0;
  return global.kind !== 'variable' || global.initializer !== undefined;
}

export function isModuleLocal(global: Global): boolean {
  return global.linkage === 'internal' || global.linkage === 'private';
}

/** What stands before `.func` or the state space, with its trailing blank. */
export function linkageDirective(global: Global): string {
  if (!isDefinition(global)) return '.extern ';
  if (isModuleLocal(global)) return '';
  return global.linkage === 'external' ? '.visible ' : '.weak ';
}

/** The PTX names of a module. They depend on the module alone, not on which kernel is compiled. */
export class Names {
  private readonly changed = new Map<string, string>();
  private readonly assigned = new Set<string>();

  constructor(private readonly module: Module) {
    for (const name of module.globals.keys()) {
      if (isLegal(name) || name.startsWith('llvm.')) continue;
      const legal = this.unused(legalize(name));
      this.changed.set(name, legal);
      this.assigned.add(legal);
    }
  }

  of(global: Global): string {
    const changed = this.changed.get(global.name);
    if (changed === undefined) return global.name;
    const isFoundByName = !isDefinition(global) || (global.kind === 'function' && isKernel(global));
    if (isFoundByName && !isModuleLocal(global)) {
      const name = `@${quoteName(global.name)}`;
      refuse(global.span, `${name} is no PTX name, and cannot be changed because it is looked up by name`);
    }
    return changed;
  }

  /** A name like `wanted` that hides no global, for a parameter, label or stack slot. */
  unused(wanted: string): string {
    let name = wanted;
    for (let count = 1; this.module.globals.has(name) || this.assigned.has(name); count++) {
      name = `${wanted}$${count}`;
    }
    return name;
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
