import { noFlags } from '../../ir/builder';
import type { Global } from '../../ir/module';
import { pointerType } from '../../ir/types';
import type { Constant, GlobalAddress } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { namesUsedBy } from '../module/references';
import type { ModulePass } from '../pass';
import { withGlobalsReplaced } from '../rewriting/constants';
import { reasonToLeave, workingCopyOf } from '../rewriting/working-copy';

const { Generic, Global: GlobalSpace } = AddressSpace;

function isHomeless(global: Global): boolean {
  const isForTheCompiler =
    global.kind === 'variable' && (global.name.startsWith('llvm.') || global.attributes.has('section'));
  return global.kind === 'variable' && global.space === Generic && !isForTheCompiler;
}

export const moveGenericVariables: ModulePass = {
  kind: 'module',
  name: 'generic-to-nvvm',
  summary: 'Moves the variables that name no address space to global memory.',
  run(module) {
    const moved = new Set([...module.globals.values()].filter(isHomeless).map(({ name }) => name));
    if (moved.size === 0) return false;
    const users = [...module.globals.values()].map((global) => ({
      global,
      names: [...namesUsedBy(global, module)].filter((name) => moved.has(name)),
    }));
    // What cannot be rewritten keeps its variables where they are; the back end copes with those.
    for (const { global, names } of users) {
      const isFixed =
        global.kind === 'function'
          ? names.length > 0 && reasonToLeave(global) !== undefined
          : global.kind !== 'variable';
      if (isFixed) for (const name of names) moved.delete(name);
    }
    const relocated = (address: GlobalAddress): Constant => {
      if (!moved.has(address.name)) return address;
      const operands = [{ ...address, type: pointerType(GlobalSpace) }];
      return { kind: 'expression', opcode: 'addrspacecast', type: address.type, operands, flags: noFlags };
    };
    for (const { global, names } of users) {
      if (!moved.has(global.name) && !names.some((name) => moved.has(name))) continue;
      if (global.kind === 'function')
        module.adopt(workingCopyOf(global, { substitute: (value) => withGlobalsReplaced(value, relocated) }));
      if (global.kind !== 'variable') continue;
      const initializer = global.initializer && withGlobalsReplaced(global.initializer, relocated);
      module.globals.set(global.name, {
        ...global,
        initializer,
        space: moved.has(global.name) ? GlobalSpace : global.space,
      });
    }
    return moved.size > 0;
  },
};
