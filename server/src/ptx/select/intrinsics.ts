import { reflected } from '../../analysis/reflection';
import { at } from '../../base/collections';
import { argumentsOf, type Call } from '../../ir/instructions';
import { spaceOf } from '../../ir/types';
import { isConstant, type Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import { intrinsicNamed } from '../../target/intrinsics';
import { immediate } from '../machine';
import { opaqueKindOf } from '../variables';
import { dynamicStack } from './accesses';
import { castPointer, convertAddress, locationOf, pointerTo, pointerWidth } from './addresses';
import { extend } from './bits';
import { funnelShift } from './integer-intrinsics';
import type { Lowering, NamedLowering } from './lowering';
import { selectMaskedLoad, selectMaskedStore } from './masked-accesses';
import { mathLowerings } from './math-intrinsics';
import { load } from './memory';
import { selectRangeIntrinsic } from './memory-ranges';
import { scalingLowerings } from './scaling-intrinsics';
import type { Selected, Selection } from './selection';
import { checkedArguments, selectFromTable } from './table-intrinsics';
import { copyList, startList } from './variadic';
import { zeroParts } from './vectors';
import { arithmetic, constantLane, resize } from './wide-integers';

const { Generic, Global, Local } = AddressSpace;

function operand(code: Selection, call: Call, index: number): Value {
  return argumentsOf(call)[index] ?? code.refuse('this call has too few operands for its intrinsic');
}

/** For an intrinsic without a result, which has at least `count` operands. */
function statement(count: number, lower: (code: Selection, call: Call) => void): Lowering {
  return (code, call) => {
    operand(code, call, count - 1);
    lower(code, call);
    return { parts: [] };
  };
}

function all(names: string, lowering: Lowering): NamedLowering[] {
  return names.split(' ').map((name) => [name, lowering]);
}

export const selectReflect: Lowering = (code, call) => {
  const answer = reflected(operand(code, call, 0), code.unit.module, code.sm);
  if (answer === undefined) return code.refuse('__nvvm_reflect needs a constant string');
  return { parts: constantLane(code.laneBits(call.type), answer) };
};

const loadInvariant: Lowering = (code, call) => {
  const [pointer, align] = [operand(code, call, 0), operand(code, call, 1)];
  let location = locationOf(code, pointer, (space) => space === Global);
  if (location.space !== Global) {
    location = {
      space: Global,
      base: convertAddress(code, code.scalarOf(pointer), location.space, Global),
      offset: 0,
    };
  }
  const stated = align.kind === 'integer' ? Math.max(1, Number(align.value)) : 1;
  return { parts: load(code, call.type, { location, align: stated, isInvariant: true }) };
};

const maskPointer: Lowering = (code, call) => {
  const [pointer, mask] = [operand(code, call, 0), operand(code, call, 1)];
  const bits = code.laneBits(call.type);
  return code.mapLanes(call.type, [pointer, mask], (lanes) =>
    arithmetic(
      code,
      'and',
      at(lanes, 0),
      resize(code, at(lanes, 1), code.laneBits(mask.type), bits, false),
      bits,
    ),
  );
};

const saveStack: Lowering = (code, call) => {
  code.require(dynamicStack, 'llvm.stacksave');
  const saved = code.register(64);
  code.emit('stacksave.u64', [saved], []);
  const base = extend(code, saved, 64, false, pointerWidth(code, Local));
  return pointerTo(code, { space: Local, base, offset: 0 }, spaceOf(call.type) ?? Generic);
};

function restoreStack(code: Selection, call: Call): void {
  code.require(dynamicStack, 'llvm.stackrestore');
  const pointer = operand(code, call, 0);
  const saved = convertAddress(code, code.scalarOf(pointer), spaceOf(pointer.type) ?? Generic, Local);
  code.emit('stackrestore.u64', [], [code.inRegister(extend(code, saved, saved.width, false, 64))]);
}

const imageHandle: Lowering = (code, call) => {
  const pointer = argumentsOf(call).at(-1);
  const variable = pointer?.kind === 'global' ? code.unit.module.globals.get(pointer.name) : undefined;
  if (variable?.kind !== 'variable' || !opaqueKindOf(variable))
    return code.refuse('a handle needs a texture or surface variable');
  return { parts: [code.compute('mov.u64', 64, code.nameOf(variable))] };
};

function rotate(isLeft: boolean): Lowering {
  return (code, call) => {
    const value = code.partsOf(operand(code, call, 0));
    const amount = resize(code, code.partsOf(operand(code, call, 1)), 32, 64, false);
    return { parts: funnelShift(code, isLeft, [value, value, amount], 64) };
  };
}

/** The size of an object is unknown: 0 as a lower bound, and -1 as an upper one. */
const objectSize: Lowering = (code, call) => {
  const wantsLeast = operand(code, call, 1);
  return {
    parts: constantLane(code.laneBits(call.type), wantsLeast.kind === 'integer' && wantsLeast.value ? 0 : -1),
  };
};

const pointerCasts = ['global', 'shared', 'constant', 'local', 'param']
  .flatMap((space) => [`nvvm.ptr.gen.to.${space}`, `nvvm.ptr.${space}.to.gen`])
  .join(' ');

/** The intrinsics whose PTX depends on more than a form in the table can say, by the name after `llvm.`. */
const lowerings: ReadonlyMap<string, Lowering> = new Map([
  ...mathLowerings,
  ...scalingLowerings,
  ...all(
    'expect expect.with.probability annotation ptr.annotation ssa.copy arithmetic.fence launder.invariant.group strip.invariant.group nvvm.move.ptr',
    (code, call) => code.selected(operand(code, call, 0)),
  ),
  ...['memcpy', 'memcpy.inline', 'memmove', 'memset', 'memset.inline'].map((name): NamedLowering => [
    name,
    statement(4, (code, call) => selectRangeIntrinsic(code, call, name)),
  ]),
  ...all('masked.load masked.gather', selectMaskedLoad),
  ...all('masked.store masked.scatter', selectMaskedStore),
  ...all(pointerCasts, (code, call) => castPointer(code, operand(code, call, 0), call.type)),
  ...['ldg', 'ldu'].flatMap((name) =>
    all(`nvvm.${name}.global.i nvvm.${name}.global.f nvvm.${name}.global.p`, loadInvariant),
  ),
  ...all('nvvm.texsurf.handle nvvm.texsurf.handle.internal', imageHandle),
  ['nvvm.reflect', selectReflect],
  ['nvvm.rotate.b64', rotate(true)],
  ['nvvm.rotate.right.b64', rotate(false)],
  ['ptrmask', maskPointer],
  ['objectsize', objectSize],
  ['is.constant', (code, call) => ({ parts: [immediate(1, Number(isConstant(operand(code, call, 0))))] })],
  ['stacksave', saveStack],
  ['stackrestore', statement(1, restoreStack)],
  ['va_start', statement(1, (code, call) => startList(code, operand(code, call, 0)))],
  ['va_copy', statement(2, (code, call) => copyList(code, operand(code, call, 0), operand(code, call, 1)))],
]);

export function selectIntrinsic(code: Selection, call: Call, calledName: string): Selected {
  const intrinsic =
    intrinsicNamed(calledName) ??
    code.refuse(`${calledName} is not an intrinsic that Warplens can translate`);
  const { name, effects, requires, signature } = intrinsic;
  if (effects === 'marker') return { parts: zeroParts(code, call.type) };
  if (requires) code.require(requires, name);
  const lower = lowerings.get(name.slice('llvm.'.length));
  if (!lower) return { parts: selectFromTable(code, call, intrinsic) };
  // LLVM's own intrinsics and the cached loads take types of any size, which their lowerings check.
  if (signature && name.startsWith('llvm.nvvm.') && lower !== loadInvariant)
    checkedArguments(code, call, name, signature);
  const selected = lower(code, call);
  const widths = (registers: readonly { width: number }[]): string =>
    registers.map(({ width }) => width).join();
  if (widths(selected.parts) !== widths(code.shapesOf(call.type)))
    code.refuse(`${name} cannot give a result of type ${call.type.text}`);
  return selected;
}
