import { getOrCreate } from '../../base/collections';
import { unitsOf, type Register } from '../machine';
import type { Interference } from './interference';
import type { Tuple } from './tuples';

/** What is given its place in one piece: a register or a tuple, with all that were coalesced into it. */
interface Node {
  readonly units: number;
  readonly offsets: Map<Register, number>;
  readonly neighbours: Set<Node>;
  /** The most units that its neighbours can deny it. */
  degree: number;
}

interface ColouringProblem {
  readonly interference: Interference;
  readonly tuples: ReadonlyMap<Register, Tuple>;
  readonly budget: number;
  /** Infinite for a register whose range cannot be made shorter. */
  readonly spillCost: (register: Register) => number;
}

type Colouring =
  /** The first unit of each register. */
  | { readonly places: ReadonlyMap<Register, number> }
  /** If there is nothing to spill, the budget is too small for some instruction. */
  | { readonly spills: ReadonlySet<Register> };

/** Nodes are aligned to their size, so a small neighbour can deny a whole quad. */
const denied = (node: Node, neighbour: Node): number => Math.max(node.units, neighbour.units);

/** Chaitin's method with Briggs's optimistic select and conservative coalescing, for nodes of several sizes. */
class Graph {
  private readonly nodeOf = new Map<Register, Node>();

  constructor(private readonly problem: ColouringProblem) {
    const { interference, tuples } = problem;
    const ofTuple = new Map<Tuple, Node>();
    const newNode = ({ units, offsets }: Tuple): Node => ({
      units,
      offsets: new Map(offsets),
      neighbours: new Set(),
      degree: 0,
    });
    for (const register of interference.neighbours.keys()) {
      const tuple = tuples.get(register) ?? { units: unitsOf(register), offsets: new Map([[register, 0]]) };
      this.nodeOf.set(register, getOrCreate(ofTuple, tuple, newNode));
    }
    for (const [register, others] of interference.neighbours) {
      for (const other of others) this.connect(this.node(register), this.node(other));
    }
  }

  private node(register: Register): Node {
    const node = this.nodeOf.get(register);
    if (!node) throw new RangeError(`register ${register.id} is not in the graph`);
    return node;
  }

  private connect(left: Node, right: Node): void {
    if (left === right || left.neighbours.has(right)) return;
    left.neighbours.add(right);
    right.neighbours.add(left);
    left.degree += denied(left, right);
    right.degree += denied(left, right);
  }

  private room({ units }: Node): number {
    return this.problem.budget - (this.problem.budget % units);
  }

  private isEasy(node: Node): boolean {
    return node.degree < this.room(node);
  }

  /** Merges a lone register into the other end of a move, where too few hard neighbours remain to block the result. */
  coalesce(): void {
    const { interference, tuples, spillCost } = this.problem;
    const isLone = (node: Node): boolean => ![...node.offsets.keys()].some((member) => tuples.has(member));
    for (const { to, from } of interference.copies) {
      if (spillCost(to) === Infinity || spillCost(from) === Infinity) continue;
      const [anchor, other] = isLone(this.node(from)) ? [to, from] : [from, to];
      const [kept, merged] = [this.node(anchor), this.node(other)];
      if (kept === merged || kept.neighbours.has(merged) || !isLone(merged)) continue;
      let hard = 0;
      for (const neighbour of new Set([...kept.neighbours, ...merged.neighbours]))
        if (!this.isEasy(neighbour)) hard += denied(kept, neighbour);
      if (hard >= this.room(kept)) continue;
      for (const member of merged.offsets.keys()) {
        kept.offsets.set(member, kept.offsets.get(anchor) ?? 0);
        this.nodeOf.set(member, kept);
      }
      for (const neighbour of merged.neighbours) {
        neighbour.neighbours.delete(merged);
        neighbour.degree -= denied(neighbour, merged);
        this.connect(kept, neighbour);
      }
    }
  }

  private spillable({ offsets }: Node): Register[] {
    return [...offsets.keys()].filter((member) => this.problem.spillCost(member) < Infinity);
  }

  private cheapestFirst(nodes: Iterable<Node>): Node[] {
    const priced = [...nodes].map((node) => {
      const cost = this.spillable(node).reduce((sum, member) => sum + this.problem.spillCost(member), 0);
      return { node, price: cost > 0 ? cost / (node.degree + 1) : Number.MAX_VALUE };
    });
    return priced.sort((left, right) => left.price - right.price).map(({ node }) => node);
  }

  /** In the order of colouring: each node is easy among those before it, or is a candidate for spilling. */
  simplify(): Node[] {
    const nodes = new Set(this.nodeOf.values());
    const candidates = this.cheapestFirst(nodes).reverse();
    // Small nodes go first, and so are coloured last: they fill the gaps that large ones leave.
    const easy = [...nodes]
      .filter((node) => this.isEasy(node))
      .sort((left, right) => right.units - left.units);
    const removed = new Set<Node>();
    for (let node; (node = easy.pop() ?? candidates.pop());) {
      if (removed.has(node)) continue;
      removed.add(node);
      for (const neighbour of node.neighbours) {
        const wasEasy = this.isEasy(neighbour);
        if (!removed.has(neighbour)) neighbour.degree -= denied(neighbour, node);
        if (!wasEasy && this.isEasy(neighbour)) easy.push(neighbour);
      }
    }
    return [...removed].reverse();
  }

  /** The members of a tuple have ranges of their own, so each avoids only its own neighbours. */
  private firstFit(node: Node, places: ReadonlyMap<Register, number>): number | undefined {
    const blocked = new Set<number>();
    for (const [member, offset] of node.offsets) {
      for (const other of this.problem.interference.neighbours.get(member) ?? []) {
        const place = places.get(other);
        if (place === undefined) continue;
        for (let unit = place - unitsOf(member) + 1; unit < place + unitsOf(other); unit++)
          blocked.add(unit - offset);
      }
    }
    for (let start = 0; start < this.room(node); start += node.units) if (!blocked.has(start)) return start;
    return undefined;
  }

  select(order: readonly Node[]): Colouring {
    const places = new Map<Register, number>();
    const failed: Node[] = [];
    for (const node of order) {
      const start = this.firstFit(node, places);
      if (start === undefined) failed.push(node);
      else for (const [member, offset] of node.offsets) places.set(member, start + offset);
    }
    if (failed.length === 0) return { places };
    const canSpill = (node: Node): boolean => this.spillable(node).length > 0;
    const victims = failed.flatMap((node) =>
      canSpill(node)
        ? [node]
        : this.cheapestFirst([...node.neighbours].filter(canSpill)).slice(0, node.units),
    );
    return { spills: new Set(victims.flatMap((node) => this.spillable(node))) };
  }
}

export function colour(problem: ColouringProblem): Colouring {
  const graph = new Graph(problem);
  graph.coalesce();
  return graph.select(graph.simplify());
}
