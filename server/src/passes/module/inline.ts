import { referencesOf } from '../../analysis/references';
import { flushesSubnormals } from '../../analysis/subnormals';
import { at, getOrCreate } from '../../base/collections';
import { argumentsOf, calleeName, isCall, type Call } from '../../ir/instructions';
import { isModuleLocal, instructionsOf, isKernel, type IrFunction } from '../../ir/module';
import { isConstant } from '../../ir/values';
import { constantOffsetOf, isReplaceable } from '../folding/loads';
import type { FunctionContext, FunctionPass } from '../pass';
import { sizeOfBlocks } from '../rewriting/costs';
import { mayCopy } from '../rewriting/duplication';
import { removeUnreachable } from '../rewriting/edges';
import type { Workspace } from '../workspace';
import { inlineCall } from './inline-call';

const name = 'inline';
/** By level. A call on a GPU passes everything through memory and hides address spaces, so these are high. */
const mostSize = [0, 60, 500, 600];
/** For each argument that is a constant or points into the caller's stack. */
const argumentBonus = 40;
/** A local function with one call is moved, not copied. */
const mostSizeToMove = 5000;
/** Chains of functions that each call the next twice would otherwise grow without end. */
const mostCallerSize = 40000;

interface Callee {
  readonly size: number;
  /** Why no call of it can be inlined. */
  readonly obstacle: string | undefined;
}

function obstacleIn(callee: IrFunction, module: Workspace): string | undefined {
  if (callee.attributes.has('noinline')) return 'it is marked `noinline`';
  if (isKernel(callee)) return 'it is a kernel';
  if (isReplaceable(callee)) return 'the linker may replace it';
  if (callee.type.variadic) return 'it is variadic';
  if (!module.isOpen(callee))
    return callee.attributes.has('optnone') ? 'it is marked `optnone`' : 'it is recursive';
  for (const instruction of instructionsOf(callee)) {
    if (isCall(instruction) && calleeName(instruction) === callee.name) return 'it is recursive';
    if (!mayCopy(instruction, module)) return 'it has a `noduplicate` call';
    const isFixed = instruction.parent === callee.blocks[0] && instruction.operands.every(isConstant);
    if (instruction.opcode === 'alloca' && !isFixed) return 'it has an alloca of a size that varies';
  }
  return undefined;
}

function isCalledOnce(callee: IrFunction, module: Workspace): boolean {
  if (!isModuleLocal(callee) || module.linked.has(callee.name)) return false;
  let calls = 0;
  for (const global of module.source.globals.values())
    calls += referencesOf(global).calls.get(callee.name) ?? 0;
  return calls === 1;
}

function limitFor(call: Call, { settings, layout }: Workspace): number {
  const helps = argumentsOf(call).filter((argument) => {
    const { base } = constantOffsetOf(argument, layout);
    return isConstant(argument) || (base.kind === 'instruction' && base.opcode === 'alloca');
  });
  return at(mostSize, settings.level) + argumentBonus * helps.length;
}

function inlineCalls(caller: FunctionContext): boolean {
  const { fn, module } = caller;
  const callees = new Map<IrFunction, Callee>();
  let size: number | undefined;
  let changed = false;
  // From the last call back, so that splitting a block moves each instruction once.
  for (const call of instructionsOf(fn).filter(isCall).reverse()) {
    const callee = module.functionNamed(calleeName(call));
    if (!callee || callee.blocks.length === 0) continue;
    const own = getOrCreate(callees, callee, () => ({
      size: sizeOfBlocks(callee.blocks),
      obstacle: obstacleIn(callee, module),
    }));
    const isLibrary = module.linked.has(callee.name);
    const isWanted = callee.attributes.has('alwaysinline') || call.attributes.has('alwaysinline');
    const limit = limitFor(call, module);
    size ??= sizeOfBlocks(fn.blocks);
    let reason = own.obstacle;
    if (callee === fn) reason = 'it is recursive';
    else if (call.attributes.has('noinline')) reason ??= 'the call is marked `noinline`';
    else if (callee.type !== call.functionType || call.bundles.length > 0)
      reason ??= 'the call does not match its type';
    else if (!isLibrary && !isWanted && flushesSubnormals(callee) !== flushesSubnormals(fn))
      reason ??= 'it treats subnormal floats differently';
    else if (own.size > 8 && size + own.size > mostCallerSize) reason ??= 'this function has grown too large';
    else if (!isWanted && own.size > limit && !(own.size <= mostSizeToMove && isCalledOnce(callee, module)))
      reason ??= `its ${own.size} instructions are more than the limit of ${limit}`;
    const context = reason === undefined ? module.open(callee.name) : undefined;
    if (reason !== undefined) module.remark(name, caller, call, `not inlined because ${reason}`);
    if (!context) continue;
    if (!isWanted && !isLibrary) module.remark(name, caller, call, 'inlined');
    inlineCall(call, context, caller);
    size += own.size;
    changed = true;
  }
  if (changed) removeUnreachable(fn);
  return changed;
}

export const inlineFunctions: FunctionPass = {
  kind: 'function',
  name,
  summary: 'Replaces a call by the body of its callee, where that is small or asks for it.',
  preserves: 'nothing',
  run: inlineCalls,
};
