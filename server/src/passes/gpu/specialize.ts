// A callee that was not inlined gets a copy for each set of spaces that its pointers come from.
import { at } from '../../base/collections';
import { setOperand } from '../../ir/builder';
import { endOf, operationOf, replace, replaceUses } from '../../ir/editing';
import { argumentsOf, calleeName, isCall, type Call } from '../../ir/instructions';
import { firstOf } from '../../ir/matching';
import { instructionsOf, isKernel, type IrFunction } from '../../ir/module';
import { functionType, pointerType, spaceOf, type Type } from '../../ir/types';
import type { Attributes } from '../../ir/attributes';
import { AddressSpace, addressSpaceFacts } from '../../target/address-spaces';
import { isReplaceable } from '../folding/loads';
import { calleesFirst } from '../module/references';
import type { FunctionContext, ModulePass } from '../pass';
import { sizeOfBlocks } from '../rewriting/costs';
import { mayCopy } from '../rewriting/duplication';
import { Emitter } from '../rewriting/emitter';
import { workingCopyOf } from '../rewriting/working-copy';
import type { Workspace } from '../workspace';
import { inferSpaces } from './infer-spaces';
import { specificSourceOf } from './spaces';

const name = 'specialize-spaces';
/** Of all the further copies of one function. The first one is free, since it often replaces the original. */
const mostCopiedSize = 400;
const deepestCalls = 16;

/** Null is an address like any other in shared and local memory, and a result may change its type. */
const stillTrue = (attributes: Attributes): Attributes =>
  new Map([...attributes].filter(([key]) => !['nonnull', 'returned', 'dereferenceable'].includes(key)));

class Specializer {
  private readonly copies = new Map<string, IrFunction>();
  private readonly spent = new Map<IrFunction, number>();
  private readonly called = new Set<IrFunction>();
  changed = false;

  constructor(private readonly module: Workspace) {}

  /** A result that has become specific can make the arguments of later calls so. */
  visit(context: FunctionContext, depth: number): void {
    for (let round = 0; round < 4; round++) {
      const calls = instructionsOf(context.fn).filter(isCall);
      if (calls.filter((call) => this.redirect(call, context, depth)).length === 0) return;
      this.changed = true;
      inferSpaces(context);
    }
  }

  private redirect(call: Call, caller: FunctionContext, depth: number): boolean {
    const { module } = this;
    const callee = module.functionNamed(calleeName(call));
    if (!callee || !module.isOpen(callee) || callee.type !== call.functionType || depth > deepestCalls)
      return false;
    if (isKernel(callee) || isReplaceable(callee) || callee.type.variadic || call.bundles.length > 0)
      return false;
    const values = argumentsOf(call).map(
      (argument, index) =>
        (!at(callee.parameters, index).attributes.has('byval') && specificSourceOf(argument)) || argument,
    );
    const types = values.map(({ type }) => type);
    if (types.every((type, index) => type === callee.type.parameters[index])) return false;
    const copy = this.copyFor(callee, types, depth);
    if (!copy) return false;
    this.called.add(copy);
    const operation = operationOf(call);
    if (operation.opcode !== 'call') return false;
    const code = new Emitter(module, call);
    const details = {
      functionType: copy.type,
      resultAttributes: stillTrue(call.resultAttributes),
      argumentAttributes: call.argumentAttributes.map(stillTrue),
    };
    const address = { kind: 'global', type: pointerType(copy.space), name: copy.name } as const;
    const direct = code.insert(
      { ...operation, ...details },
      copy.type.result,
      [address, ...values],
      call.flags,
    );
    direct.name = call.name;
    module.remark(name, caller, call, 'calls a copy that knows the address spaces of its pointers');
    replace(call, code.cast('addrspacecast', direct, call.type));
    return true;
  }

  private copyFor(callee: IrFunction, types: readonly Type[], depth: number): IrFunction | undefined {
    const { module } = this;
    const key = `${types.map(({ id }) => id).join()} ${callee.name}`;
    const known = this.copies.get(key);
    if (known) return known;
    const spent = this.spent.has(callee) ? (this.spent.get(callee) ?? 0) + sizeOfBlocks(callee.blocks) : 0;
    if (
      spent > mostCopiedSize ||
      !instructionsOf(callee).every((instruction) => mayCopy(instruction, module))
    )
      return undefined;
    this.spent.set(callee, spent);

    const context = module.adopt(this.retyped(callee, types));
    this.copies.set(key, context.fn);
    inferSpaces(context);
    this.visit(context, depth + 1);
    // A recursive call has been written with the type that it has now.
    if (!this.called.has(context.fn)) this.copies.set(key, this.withSpecificResult(context.fn));
    return this.copies.get(key);
  }

  private retyped(callee: IrFunction, types: readonly Type[]): IrFunction {
    const { module } = this;
    const copy = workingCopyOf(callee);
    // Debug information describes one function, and LLVM refuses a second that claims it.
    for (const instruction of instructionsOf(copy))
      instruction.attachments = instruction.attachments.filter((own) => own.name !== 'dbg');
    const code = new Emitter(module, at(at(copy.blocks, 0).instructions, 0));
    const parameters = copy.parameters.map((old, index) => {
      if (old.type === types[index]) return Object.assign(old, { attributes: stillTrue(old.attributes) });
      const parameter = { ...old, type: at(types, index), attributes: stillTrue(old.attributes), users: [] };
      replaceUses(old, code.cast('addrspacecast', parameter, old.type));
      return parameter;
    });
    const spaces = types.flatMap(
      (type) => addressSpaceFacts.get(spaceOf(type) ?? -1)?.name.replace(' ', '_') ?? [],
    );
    const own = module.unusedName([callee.name, ...spaces].join('_'));
    const summary = module.summaries.get(callee.name);
    if (summary) module.summaries.set(own, summary);
    if (module.linked.has(callee.name)) module.linked.add(own);
    const attributes = new Map([...callee.attributes].filter(([key]) => key !== 'comdat'));
    const type = functionType(callee.type.result, types);
    const resultAttributes = stillTrue(callee.resultAttributes);
    return {
      ...copy,
      name: own,
      type,
      parameters,
      attributes,
      resultAttributes,
      linkage: 'internal',
      qualifiers: [],
      attachments: [],
    };
  }

  private withSpecificResult(fn: IrFunction): IrFunction {
    const returns =
      fn.type.result === pointerType(AddressSpace.Generic)
        ? fn.blocks.map(endOf).filter(({ opcode }) => opcode === 'ret')
        : [];
    const sources = returns.flatMap((exit) => specificSourceOf(firstOf(exit)) ?? []);
    const [first] = sources;
    if (!first || sources.length < returns.length || sources.some(({ type }) => type !== first.type))
      return fn;
    returns.forEach((exit, index) => setOperand(exit, 0, at(sources, index)));
    return this.module.adopt({ ...fn, type: functionType(first.type, fn.type.parameters) }).fn;
  }
}

export const specializeForSpaces: ModulePass = {
  kind: 'module',
  name,
  summary: 'Carries address spaces across calls, by copying the callee for the spaces of its arguments.',
  run(module) {
    const specializer = new Specializer(module);
    for (const caller of calleesFirst(module).reverse()) {
      const context = module.open(caller);
      if (context) specializer.visit(context, 0);
    }
    return specializer.changed;
  },
};
