import { isModuleLocal, isKernel, type Global, type Module } from '../ir/module';
import { isNumbered } from '../ir/names';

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

export function mustBeRenamed({ name }: Global): boolean {
  return !isLegal(name) && !name.startsWith('llvm.');
}

export function isDefinition(global: Global): boolean {
  if (global.linkage === 'available_externally') return false;
  if (global.kind === 'function') return global.blocks.length > 0;
  return global.kind !== 'variable' || global.initializer !== undefined;
}

/** It is of no use under another name: the host launches it, or the linker must find it. */
export function isFoundByName(global: Global): boolean {
  return (
    !isModuleLocal(global) && (!isDefinition(global) || (global.kind === 'function' && isKernel(global)))
  );
}

export function firstFreeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let count = 1; isTaken(name); count++) name = `${wanted}$${count}`;
  return name;
}

/** The PTX name of each global whose own name PTX forbids. */
export function renamedGlobals({ globals }: Module): ReadonlyMap<string, string> {
  const changed = new Map<string, string>();
  const assigned = new Set<string>();
  for (const global of globals.values()) {
    if (!mustBeRenamed(global)) continue;
    const legal = firstFreeName(legalize(global.name), (name) => globals.has(name) || assigned.has(name));
    changed.set(global.name, legal);
    assigned.add(legal);
  }
  return changed;
}
