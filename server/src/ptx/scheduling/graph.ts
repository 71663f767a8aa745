import { getOrCreate } from '../../base/collections';
import { resultsOf, usesOf, type MachineInstruction, type Register } from '../machine';

/** An instruction in the dependence graph of its region. */
export interface Node {
  readonly instruction: MachineInstruction;
  /** Its place in the order so far. */
  readonly index: number;
  readonly uses: readonly Register[];
  readonly results: readonly Register[];
  readonly latency: number;
  readonly predecessors: Set<Node>;
  readonly successors: Set<Node>;
  /** The longest chain of latencies from the region's start to it, and from it to the end. */
  depth: number;
  height: number;
}

/** Only their order of size matters: ptxas knows the true cycles. The first row that matches holds. */
const latencies: readonly (readonly [RegExp, number])[] = [
  [/^ld\.(param|const)\./, 2],
  [/^(ld|atom)\..*\bshared\b|^ldmatrix\./, 6],
  [/^(ld|atom|tex)\./, 40],
  [/^(div|rem|sqrt|rcp)\./, 12],
  [/^(w?mma|sin|cos|ex2|lg2|rsqrt|tanh)\.|\.f64$/, 4],
];
const knownLatencies = new Map<string, number>();
const findLatency = (opcode: string): number => latencies.find(([kind]) => kind.test(opcode))?.[1] ?? 1;

/**
 * Nothing moves across these. Barriers, waits, clocks, calls and inline asm order more than their operands show,
 * such as the registers that an asynchronous instruction is still writing.
 */
export function isBoundary({ opcode, effects, verbatim }: MachineInstruction): boolean {
  return verbatim !== undefined || (effects === 'write' && !/^(st|atom)\./.test(opcode));
}

function order(first: Node | undefined, second: Node): void {
  if (!first || first === second) return;
  first.successors.add(second);
  second.predecessors.add(first);
}

/** Registers need not be in SSA form. All of memory counts as one more register. */
export function dependenceGraph(instructions: readonly MachineInstruction[]): Node[] {
  type Place = Register | 'memory';
  const [writers, readers] = [new Map<Place, Node>(), new Map<Place, Node[]>()];
  const nodes = instructions.map((instruction, index) => {
    const node: Node = {
      instruction,
      index,
      uses: usesOf(instruction),
      results: resultsOf(instruction),
      latency: getOrCreate(knownLatencies, instruction.opcode, findLatency),
      predecessors: new Set(),
      successors: new Set(),
      depth: 0,
      height: 0,
    };
    const read = (place: Place): void => {
      order(writers.get(place), node);
      getOrCreate(readers, place, () => []).push(node);
    };
    const write = (place: Place): void => {
      order(writers.get(place), node);
      for (const reader of readers.get(place) ?? []) order(reader, node);
      readers.delete(place);
      writers.set(place, node);
    };
    node.uses.forEach(read);
    node.results.forEach(write);
    if (instruction.effects !== 'none') (instruction.effects === 'read' ? read : write)('memory');
    for (const before of node.predecessors) node.depth = Math.max(node.depth, before.depth + before.latency);
    return node;
  });
  for (const node of nodes.toReversed()) {
    for (const after of node.successors) node.height = Math.max(node.height, after.height);
    node.height += node.latency;
  }
  return nodes;
}
