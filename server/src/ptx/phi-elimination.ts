import type { Span } from '../base/span';
import { coalesce, type Coalescing } from './coalescing';
import {
  forEachRegister,
  move,
  renameOperand,
  retarget,
  successorsOf,
  type Copy,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Operand,
  type Register,
  type Scalar,
} from './machine';
import { sequentialize } from './parallel-copies';

interface PlacedCopy extends Copy {
  readonly origin: Span;
}

type Rename = Coalescing['rename'];

function movesFor(fn: MachineFunction, copies: readonly PlacedCopy[]): MachineInstruction[] {
  return sequentialize(fn, copies).map(({ to, from, origin }) => move(to, from, origin));
}

function renameCopy(to: Copy['to'], from: Scalar, origin: Span, rename: Rename): PlacedCopy {
  return { to: rename(to), from: from.kind === 'register' ? rename(from) : from, origin };
}

function renameBlock(fn: MachineFunction, block: MachineBlock, rename: Rename): void {
  const renamed = (operand: Operand): Operand => renameOperand(operand, rename);
  const instructions: MachineInstruction[] = [];
  let isChanged: boolean;
  const inspect = (register: Register): unknown => (isChanged ||= rename(register) !== register);
  for (const instruction of block.instructions) {
    const { opcode, results, operands, effects, origin, verbatim, ties } = instruction;
    isChanged = ties !== undefined;
    forEachRegister(results, inspect);
    forEachRegister(operands, inspect);
    if (!isChanged) {
      instructions.push(instruction);
      continue;
    }
    const copies = ties?.map(({ to, from }) => renameCopy(to, from, origin, rename));
    if (copies) instructions.push(...movesFor(fn, copies));
    instructions.push({
      opcode,
      results: results.map(renamed),
      operands: [...operands.map(renamed), ...(copies ?? []).map(({ to }) => to)],
      effects,
      origin,
      verbatim: verbatim?.map((piece) => (typeof piece === 'string' ? piece : renamed(piece))),
    });
  }
  block.instructions = instructions;
  const { terminator } = block;
  if (terminator.kind === 'branch')
    block.terminator = { ...terminator, condition: rename(terminator.condition) };
}

/** With those that copy a register to itself. */
function copiesOnEdge(from: MachineBlock, to: MachineBlock, rename: Rename): PlacedCopy[] {
  return to.phis.flatMap(({ result, inputs, origin }) => {
    const input = inputs.get(from);
    return input ? [renameCopy(result, input, origin, rename)] : [];
  });
}

/** Whether the copies of one edge can stand before the branch, where the other edge runs them too. */
function canPrecedeBranch(
  block: MachineBlock,
  target: MachineBlock,
  { rename, liveness }: Coalescing,
): boolean {
  if (block.terminator.kind !== 'branch') return true;
  const { condition, ifTrue, ifFalse } = block.terminator;
  const other = target === ifTrue ? ifFalse : ifTrue;
  const needed = new Set<Scalar>([
    condition,
    ...(liveness.liveIn.get(other) ?? []).map(rename),
    ...copiesOnEdge(block, other, rename).map(({ from }) => from),
  ]);
  return copiesOnEdge(block, target, rename).every(({ to, from }) => to === from || !needed.has(to));
}

/** Gives the blocks that it had to put on critical edges. */
function placeCopies(fn: MachineFunction, block: MachineBlock, coalescing: Coalescing): MachineBlock[] {
  const edges = successorsOf(block)
    .map((target) => ({ target, moves: movesFor(fn, copiesOnEdge(block, target, coalescing.rename)) }))
    .filter(({ moves }) => moves.length > 0);
  const inPlace = edges.find(({ target }) => canPrecedeBranch(block, target, coalescing));
  if (inPlace) block.instructions = block.instructions.concat(inPlace.moves);
  return edges
    .filter((edge) => edge !== inPlace)
    .map(({ target, moves }) => {
      const terminator = { kind: 'jump', target, origin: block.terminator.origin } as const;
      const middle: MachineBlock = { name: undefined, phis: [], instructions: moves, terminator };
      retarget(block, (old) => (old === target ? middle : old));
      return middle;
    });
}

/** Takes a function out of SSA form: phis and ties become moves, as few as coalescing allows. */
export function eliminatePhis(fn: MachineFunction): void {
  const hasTies = (block: MachineBlock): boolean => block.instructions.some(({ ties }) => ties?.length);
  if (!fn.blocks.some((block) => block.phis.length > 0 || hasTies(block))) return;
  const coalescing = coalesce(fn);
  for (const block of fn.blocks) renameBlock(fn, block, coalescing.rename);
  fn.blocks = fn.blocks.flatMap((block) => [block, ...placeCopies(fn, block, coalescing)]);
  for (const block of fn.blocks) block.phis = [];
}
