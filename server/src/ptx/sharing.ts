import { dominatorsOf, loopsOf, type NumberedLoop } from '../analysis/numbered-flow';
import { at } from '../base/collections';
import { pureResultOf, substitute } from './definitions';
import { forEachRegister, successorsOf, type MachineFunction, type Operand, type Register } from './machine';

/** The steps that selection adds to the IR's own, so that the optimizer could not share or hoist them. */
const addedStep = /^(cvta\.|mov\.|mul\.wide\.|shl\.b64|cvt\.[su]\d+\.[su]\d+$)/;

function keyOf(operand: Operand): string | undefined {
  if (operand.kind === 'register') return `%${operand.id}`;
  if (operand.kind === 'immediate') return String(operand.bits);
  // A special register may change.
  return operand.kind === 'name' && !operand.text.startsWith('%') ? operand.text : undefined;
}

function contains(loop: NumberedLoop, inner: NumberedLoop | undefined): boolean {
  let around = inner;
  while (around && around.depth > loop.depth) around = around.parent;
  return around === loop;
}

/** Computes each conversion and scaled index once on any path, and before the loops that do not change it. */
export function shareSteps(fn: MachineFunction): void {
  const { blocks } = fn;
  if (blocks.length === 1) return;
  const numbers = new Map(blocks.map((block, index) => [block, index]));
  const flow = blocks.map((block) => ({
    steps: [],
    successors: successorsOf(block).map((next) => numbers.get(next) ?? 0),
  }));
  const dominators = dominatorsOf(flow);
  const loops = loopsOf(flow, dominators);
  const homes = new Int32Array(fn.registerCount);
  const available = new Map<string, Register>();
  const substitutes = new Map<Register, Register>();

  const homeFor = (operands: readonly Operand[], start: number): number => {
    let home = start;
    for (let loop = loops[home]; loop; loop = loops[home]) {
      const around = loop;
      const varies = operands.some(
        (operand) => operand.kind === 'register' && contains(around, loops[at(homes, operand.id)]),
      );
      const before = dominators.parentOf(loop.header);
      // The block before a loop may be the exit of another, where the step would run on every trip.
      const outside = before === undefined ? undefined : loops[before];
      if (varies || before === undefined || (outside && !contains(outside, loop))) break;
      home = before;
    }
    return home;
  };

  for (const number of dominators.preorder()) {
    const block = at(blocks, number);
    const settle = ({ id }: Register): unknown => (homes[id] = number);
    for (const { result } of block.phis) settle(result);
    block.instructions = block.instructions.filter((instruction) => {
      forEachRegister(instruction.results, settle);
      const result = pureResultOf(instruction);
      if (!result || !addedStep.test(instruction.opcode)) return true;
      const operands = instruction.operands.map((operand) =>
        operand.kind === 'register' ? (substitutes.get(operand) ?? operand) : operand,
      );
      const keys = operands.map(keyOf);
      if (keys.includes(undefined)) return true;
      const key = `${instruction.opcode} ${keys.join(' ')}`;
      const known = available.get(key);
      if (known && dominators.dominates(at(homes, known.id), number)) {
        substitutes.set(result, known);
        return false;
      }
      available.set(key, result);
      const home = (homes[result.id] = homeFor(operands, number));
      if (home !== number) at(blocks, home).instructions.push(instruction);
      return home === number;
    });
  }
  substitute(fn, substitutes);
}
