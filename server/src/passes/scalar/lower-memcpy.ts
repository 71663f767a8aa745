import { rangeAlignment } from '../../analysis/memory-accesses';
import { alignmentOfOffset } from '../../analysis/memory/addresses';
import { isRangeIntrinsic, usesOfPointer } from '../../analysis/memory/pointer-uses';
import { at } from '../../base/collections';
import { erase, isErased, replace } from '../../ir/editing';
import type { Instruction } from '../../ir/instructions';
import { definedBy, integerOf, intrinsicFamilyOf } from '../../ir/matching';
import { instructionsOf } from '../../ir/module';
import { i32, integerType, vectorType, type Type } from '../../ir/types';
import { constantOffsetOf, fixedContentOf } from '../folding/loads';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';
import { filledWith } from './pieces';

const mostAccesses = 16;

/** A table that is copied to the stack and then only read can be read where it is. */
function readInPlace(copy: Instruction, size: number, { module }: FunctionContext): boolean {
  const alloca = definedBy(copy.operands[1], 'alloca');
  const { base, offset } = constantOffsetOf(at(copy.operands, 2), module.layout);
  const table =
    base.kind === 'global' && fixedContentOf(base, module) ? module.globals.get(base.name) : undefined;
  if (!alloca || table?.kind !== 'variable' || offset !== 0 || alloca.operands.length > 0) return false;
  if (size !== module.layout.sizeOf(alloca.allocatedType) || (table.align ?? 1) < (alloca.align ?? 1))
    return false;
  const { escapes, writers } = usesOfPointer(alloca, module);
  const hasMarker = alloca.users.some((user) => intrinsicFamilyOf(user) === 'lifetime');
  if (escapes || hasMarker || writers.length !== 1) return false;
  erase(copy);
  replace(alloca, new Emitter(module, alloca).cast('addrspacecast', base, alloca.type));
  return true;
}

function unitsOf(size: number, align: number): { offset: number; type: Type }[] | undefined {
  const units = [];
  for (let offset = 0; offset < size;) {
    if (units.length === mostAccesses) return undefined;
    const bytes = Math.min(16, alignmentOfOffset(align, offset), 2 ** Math.floor(Math.log2(size - offset)));
    units.push({ offset, type: bytes > 4 ? vectorType(bytes / 4, i32) : integerType(8 * bytes) });
    offset += bytes;
  }
  return units;
}

function lower(call: Instruction, context: FunctionContext): boolean {
  const { module } = context;
  const size = Number(integerOf(call.operands[3]) ?? -1);
  if (size < 0 || integerOf(call.operands.at(-1)) !== 0n) return false;
  const isFill = intrinsicFamilyOf(call) === 'memset';
  if (!isFill && readInPlace(call, size, context)) return true;
  const to = at(call.operands, 1);
  const from = at(call.operands, 2);
  const toAlign = rangeAlignment(call, 1);
  const fromAlign = isFill ? 16 : rangeAlignment(call, 2);
  const units = unitsOf(size, Math.min(toAlign, fromAlign));
  if (!units) return false;
  const code = new Emitter(module, call);
  const values = units.map(({ offset, type }) => {
    if (!isFill) return code.load(type, from, fromAlign, offset);
    if (type.kind !== 'vector') return filledWith(code, from, type, module.layout);
    return code.vector(type, Array(type.length).fill(filledWith(code, from, i32, module.layout)));
  });
  units.forEach(({ offset }, index) => code.store(at(values, index), to, toAlign, offset));
  erase(call);
  return true;
}

export const lowerMemcpy: FunctionPass = {
  kind: 'function',
  name: 'lower-memcpy',
  summary: 'Turns short copies and fills into loads and stores, and reads constant tables in place.',
  preserves: 'control-flow',
  run: (context) =>
    instructionsOf(context.fn).filter(
      (call) => isRangeIntrinsic(call) && !isErased(call) && lower(call, context),
    ).length > 0,
};
