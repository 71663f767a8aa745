// States where allocas and kernel arguments point, as a cast to that space and back, for `infer-address-spaces`.
import { usesOfPointer } from '../../analysis/memory/pointer-uses';
import { at } from '../../base/collections';
import { numbersOf } from '../../ir/attributes';
import { placeAfter, replaceOperand, replaceUses } from '../../ir/editing';
import { firstOf } from '../../ir/matching';
import { instructionsOf, isKernel } from '../../ir/module';
import { pointerType } from '../../ir/types';
import type { Local } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { constantOffsetOf } from '../folding/loads';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';
import { isLifetimeStart } from '../scalar/promote';

const generic = pointerType();

function stateSpace(pointer: Local, space: number, { fn, module }: FunctionContext): boolean {
  const type = pointerType(space);
  const users = pointer.users.filter(
    (user) => !(user.opcode === 'addrspacecast' && user.type === type) && !isLifetimeStart(user),
  );
  if (pointer.type !== generic || users.length === 0) return false;
  const next = placeAfter(pointer, at(fn.blocks, 0));
  const code = new Emitter(module, next, { ...next, span: pointer.span });
  const specific = code.insert({ opcode: 'addrspacecast' }, type, [pointer]);
  specific.name = pointer.name && `${pointer.name}.${space === AddressSpace.Local ? 'local' : 'global'}`;
  const back = code.insert({ opcode: 'addrspacecast' }, generic, [specific]);
  for (const user of users) replaceOperand(user, pointer, back);
  return true;
}

export const lowerAllocas: FunctionPass = {
  kind: 'function',
  name: 'lower-allocas',
  summary: 'States that the allocas which are left are in local memory.',
  preserves: 'control-flow',
  run: (context) =>
    instructionsOf(context.fn).filter(
      (alloca) => alloca.opcode === 'alloca' && stateSpace(alloca, AddressSpace.Local, context),
    ).length > 0,
};

export const lowerKernelArguments: FunctionPass = {
  kind: 'function',
  name: 'lower-kernel-arguments',
  summary: "States that a kernel's pointers, also those inside its structs, are to global memory.",
  preserves: 'control-flow',
  run(context) {
    const { fn, module } = context;
    if (!isKernel(fn)) return false;
    const structs = fn.parameters.filter((parameter) => {
      const uses = parameter.attributes.has('byval') ? usesOfPointer(parameter, module) : undefined;
      return uses && !uses.escapes && uses.writers.length === 0;
    });
    const isFromHost = (value: Local): boolean => {
      if (value.kind === 'argument') return !value.attributes.has('byval');
      if (value.opcode === 'load')
        return structs.some((struct) => constantOffsetOf(firstOf(value), module.layout).base === struct);
      return value.opcode === 'extractvalue' && firstOf(value).kind === 'argument';
    };
    const pointers = [...fn.parameters.toReversed(), ...instructionsOf(fn)].filter(
      (value) => value.type === generic && isFromHost(value),
    );
    return pointers.filter((pointer) => stateSpace(pointer, AddressSpace.Global, context)).length > 0;
  },
};

export const copyWrittenArguments: FunctionPass = {
  kind: 'function',
  name: 'lower-byval',
  summary: 'Copies a struct parameter that is written to the stack, where `sroa` can take it apart.',
  preserves: 'control-flow',
  run({ fn, module }) {
    let changed = false;
    for (const parameter of fn.parameters) {
      const { attributes } = parameter;
      const allocatedType = attributes.get('byval')?.type;
      if (!allocatedType || parameter.type !== generic || attributes.has('nvvm.grid_constant')) continue;
      const { escapes, writers } = usesOfPointer(parameter, module);
      if (escapes || writers.length === 0) continue;
      const align = numbersOf(attributes, 'align')?.[0] ?? module.layout.alignOf(allocatedType);
      const first = at(at(fn.blocks, 0).instructions, 0);
      const code = new Emitter(module, first, { ...first, span: parameter.span });
      const copy = code.insert({ opcode: 'alloca', allocatedType, align }, generic, []);
      replaceUses(parameter, copy);
      code.copyBytes(copy, align, parameter, align, module.layout.sizeOf(allocatedType));
      changed = true;
    }
    return changed;
  },
};
