import { rangeAlignment } from '../../analysis/memory-accesses';
import { at } from '../../base/collections';
import { erase, eraseAll, replace } from '../../ir/editing';
import { statedAlignmentOf, type Instruction } from '../../ir/instructions';
import { firstOf, intrinsicFamilyOf } from '../../ir/matching';
import { instructionsOf } from '../../ir/module';
import type { Value } from '../../ir/values';
import type { FunctionContext, FunctionPass } from '../pass';
import { Emitter } from '../rewriting/emitter';
import type { Workspace } from '../workspace';
import { cutOut, filledWith, isAggregate, joined, leavesOf } from './pieces';
import { isLifetimeStart, isPromotable, promote, staticAllocasOf, type Alloca } from './promote';
import { accessesOf, mostPieces, piecesFor, piecesIn, type Piece, type Slice } from './slices';

interface Variable extends Piece {
  readonly alloca: Alloca;
}

/** Turns a load or store of a struct or array into one for each of its scalars. */
function splitAggregate(access: Instruction, module: Workspace): boolean {
  const { type } = access.opcode === 'load' ? access : firstOf(access);
  const leaves = leavesOf(type, module.layout, mostPieces);
  if (!leaves) return false;
  const code = new Emitter(module, access);
  const pointer = at(access.operands, -1);
  const align = statedAlignmentOf(access) ?? module.layout.alignOf(type);
  let whole: Value = { kind: 'poison', type };
  for (const { offset, type: own, path: indices } of leaves) {
    if (access.opcode === 'load')
      whole = code.emit({ opcode: 'insertvalue', indices }, type, [
        whole,
        code.load(own, pointer, align, offset),
      ]);
    else
      code.store(
        code.emit({ opcode: 'extractvalue', indices }, own, [firstOf(access)]),
        pointer,
        align,
        offset,
      );
  }
  replace(access, whole);
  return true;
}

/** Turns a copy within one alloca into loads and then stores, of the pieces that its source has. */
function splitOwnCopy(source: Slice, pieces: readonly Piece[], module: Workspace): void {
  const { access, offset } = source;
  const code = new Emitter(module, access);
  const parts = piecesIn(pieces, source);
  const values = parts.map((piece) =>
    code.load(piece.type, at(access.operands, 2), 1, piece.offset - offset),
  );
  parts.forEach((piece, index) =>
    code.store(at(values, index), at(access.operands, 1), 1, piece.offset - offset),
  );
  erase(access);
}

function rewrite(slice: Slice, variables: readonly Variable[], module: Workspace): void {
  const { access, offset, operand } = slice;
  const { layout } = module;
  const code = new Emitter(module, access);
  const read = ({ type, alloca }: Variable): Value => code.load(type, alloca, 1);
  const fill = (valueOf: (variable: Variable, distance: number) => Value): void =>
    variables.forEach((variable) =>
      code.store(valueOf(variable, variable.offset - offset), variable.alloca, 1),
    );
  if (access.opcode === 'load')
    return replace(access, joined(code, variables.map(read), access.type, layout));
  if (access.opcode === 'store')
    fill(({ type }, distance) => cutOut(code, firstOf(access), distance, type, layout));
  else if (intrinsicFamilyOf(access) === 'memset')
    fill(({ type }) => filledWith(code, at(access.operands, 2), type, layout));
  else {
    const other = at(access.operands, 3 - operand);
    const align = rangeAlignment(access, 3 - operand);
    if (operand === 1) fill(({ type }, distance) => code.load(type, other, align, distance));
    else for (const variable of variables) code.store(read(variable), other, align, variable.offset - offset);
  }
  erase(access);
}

/** Gives the allocas that take its place. */
function split(alloca: Alloca, module: Workspace): Alloca[] | undefined {
  const { layout } = module;
  const accesses = accessesOf(alloca, layout);
  if (!accesses) return undefined;
  const { slices, pointers } = accesses;
  const aggregates = slices.filter(({ type }) => type && isAggregate(type));
  if (aggregates.filter(({ access }) => splitAggregate(access, module)).length > 0) return [alloca];
  const pieces = piecesFor(alloca, slices, layout);
  if (!pieces) return undefined;
  const destinations = new Set(slices.filter(({ operand }) => operand === 1).map(({ access }) => access));
  const ownCopies = slices.filter(({ operand, access }) => operand === 2 && destinations.has(access));
  for (const source of ownCopies) splitOwnCopy(source, pieces, module);
  if (ownCopies.length > 0) return [alloca];

  const code = new Emitter(module, alloca);
  const variables = pieces.map((piece): Variable => {
    const own = code.insert(
      { opcode: 'alloca', allocatedType: piece.type, align: 1 },
      alloca.type,
      [],
    ) as Alloca;
    own.name = alloca.name && (pieces.length > 1 ? `${alloca.name}.${piece.offset}` : alloca.name);
    return { ...piece, alloca: own };
  });
  for (const slice of slices) rewrite(slice, piecesIn(variables, slice), module);
  for (const start of pointers.filter(isLifetimeStart))
    for (const { type, alloca: own } of variables)
      new Emitter(module, start).store({ kind: 'undef', type }, own, 1);
  eraseAll(pointers);
  return variables.map((variable) => variable.alloca);
}

/** An alloca that is only copied takes its pieces from those that it is copied from and to, so it goes last. */
function inOrder(allocas: readonly Alloca[], module: Workspace): Alloca[] {
  const isOnlyCopied = (alloca: Alloca): boolean =>
    !isPromotable(alloca) && (accessesOf(alloca, module.layout)?.slices.every(({ type }) => !type) ?? false);
  const late = new Set(allocas.filter(isOnlyCopied));
  return [...allocas.filter((alloca) => !late.has(alloca)), ...late];
}

function runRound(context: FunctionContext): boolean {
  const { module } = context;
  const pending = inOrder(staticAllocasOf(context), module);
  const promotable: Alloca[] = [];
  let changed = false;
  for (const alloca of pending) {
    const isReady = isPromotable(alloca) && !isAggregate(alloca.allocatedType);
    const parts = isReady ? undefined : split(alloca, module);
    if (isReady) promotable.push(alloca);
    else if (parts?.[0] === alloca) pending.push(alloca);
    else if (parts) promotable.push(...parts);
    changed ||= isReady || parts !== undefined;
  }
  if (promotable.length > 0) promote(context, promotable);
  return changed;
}

export const splitAllocas: FunctionPass = {
  kind: 'function',
  name: 'sroa',
  summary: 'Cuts structs and arrays on the stack into scalars, and turns those into SSA values.',
  preserves: 'control-flow',
  run(context) {
    let changed = false;
    // Promoting a pointer variable shows what is done with the alloca that it held.
    while (runRound(context)) changed = true;
    // They have done their work, and would stand in the way of every later pass.
    const markers = instructionsOf(context.fn).filter(isLifetimeStart);
    eraseAll(markers);
    return changed || markers.length > 0;
  },
};
