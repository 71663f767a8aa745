import { at } from '../../base/collections';
import { numbersOf } from '../../ir/attributes';
import { addIncoming, endOf, erase, moveBefore, replace } from '../../ir/editing';
import { flagsOf } from '../../ir/flags';
import { argumentsOf, type Call } from '../../ir/instructions';
import { firstOf } from '../../ir/matching';
import { instructionsOfBlocks, type Block, type IrFunction } from '../../ir/module';
import { pointerType } from '../../ir/types';
import type { Argument, Value } from '../../ir/values';
import type { FunctionContext } from '../pass';
import { Duplicator } from '../rewriting/duplication';
import { addPhi, splitBefore, terminate } from '../rewriting/edges';
import { Emitter } from '../rewriting/emitter';
import { InlinedLocations } from './inlined-locations';

/** A `byval` argument is the callee's own copy. */
function passed(
  argument: Value,
  { attributes }: Argument,
  call: Call,
  { fn, module }: FunctionContext,
): Value {
  const type = attributes.get('byval')?.type;
  if (!type) return argument;
  const stated = numbersOf(attributes, 'align')?.[0];
  const align = Math.max(stated ?? 1, module.layout.alignOf(type));
  const entry = new Emitter(module, at(at(fn.blocks, 0).instructions, 0), call);
  const copy = entry.insert({ opcode: 'alloca', allocatedType: type, align }, pointerType(), []);
  const code = new Emitter(module, call);
  code.copyBytes(copy, align, argument, stated ?? 1, module.layout.sizeOf(type));
  return code.cast('addrspacecast', copy, argument.type);
}

export function inlineCall(call: Call, callee: FunctionContext, caller: FunctionContext): void {
  const { fn, module } = caller;
  const locations = new InlinedLocations(call, module);
  const hasNoLines = module.linked.has(callee.fn.name);
  const duplicator = new Duplicator(fn, module, (original) => ({
    span: hasNoLines ? call.span : original.span,
    attachments: locations.attachmentsFor(original),
  }));
  argumentsOf(call).forEach((argument, index) => {
    const parameter = at(callee.fn.parameters, index);
    duplicator.values.set(parameter, passed(argument, parameter, call, caller));
  });
  duplicator.copy(callee.flow().order);
  const copies = [...duplicator.blocks.values()];
  const before = call.parent;
  const after = splitBefore(fn, call, before.name);
  terminate(before, call, [at(copies, 0)]);
  tidy(copies, fn);

  const returns = copies.map(endOf).filter(({ opcode }) => opcode === 'ret');
  let result: Value = { kind: 'poison', type: call.type };
  if (call.users.length > 0 && returns.length === 1) result = firstOf(at(returns, 0));
  else if (call.users.length > 0 && returns.length > 1) {
    const phi = (result = addPhi(after, call.type, call));
    for (const exit of returns) addIncoming(phi, firstOf(exit), exit.parent);
  }
  for (const exit of returns) {
    const { parent } = exit;
    erase(exit);
    terminate(parent, exit, [after]);
  }
  replace(call, result);
}

/** Allocas belong in the entry block, and a `tail` call could now see the caller's. */
function tidy(copies: readonly Block[], fn: IrFunction): void {
  for (const instruction of instructionsOfBlocks(copies)) {
    const first = at(at(fn.blocks, 0).instructions, 0);
    if (instruction.opcode === 'alloca') moveBefore(instruction, first);
    else if (instruction.flags.has('tail'))
      instruction.flags = flagsOf(...[...instruction.flags].filter((flag) => flag !== 'tail'));
  }
}
