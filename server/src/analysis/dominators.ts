import { at, getOrCreate } from '../base/collections';

/** By Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". On a reversed graph it gives post-dominators. */
export class DominatorTree<T> {
  private readonly indices: ReadonlyMap<T, number>;
  private readonly parents: Int32Array;
  /** Each subtree is an interval of this numbering. */
  private readonly firsts: Int32Array;
  private readonly sizes: Int32Array;

  /** `order` is a reverse postorder from the root. */
  constructor(
    readonly order: readonly T[],
    private readonly predecessors: (node: T) => readonly T[],
  ) {
    this.indices = new Map(order.map((node, index) => [node, index]));
    this.parents = this.findParents();
    this.sizes = new Int32Array(order.length).fill(1);
    for (let index = order.length - 1; index > 0; index--) {
      const parent = at(this.parents, index);
      this.sizes[parent] = at(this.sizes, parent) + at(this.sizes, index);
    }
    this.firsts = new Int32Array(order.length);
    const used = new Int32Array(order.length).fill(1);
    for (let index = 1; index < order.length; index++) {
      const parent = at(this.parents, index);
      this.firsts[index] = at(this.firsts, parent) + at(used, parent);
      used[parent] = at(used, parent) + at(this.sizes, index);
    }
  }

  /** Whether the root leads to it. */
  has(node: T): boolean {
    return this.indices.has(node);
  }

  /** Its immediate dominator. */
  parentOf(node: T): T | undefined {
    const index = this.indices.get(node);
    return index ? this.order[at(this.parents, index)] : undefined;
  }

  /** A node dominates itself. */
  dominates(dominator: T, node: T): boolean {
    const upper = this.indices.get(dominator);
    const lower = this.indices.get(node);
    if (upper === undefined || lower === undefined) return false;
    const distance = at(this.firsts, lower) - at(this.firsts, upper);
    return distance >= 0 && distance < at(this.sizes, upper);
  }

  /** The nodes, each subtree in one run that starts with its root. */
  preorder(): T[] {
    const nodes = new Array<T>(this.order.length);
    this.order.forEach((node, index) => (nodes[at(this.firsts, index)] = node));
    return nodes;
  }

  /** For each node, where its dominance ends. */
  frontiers(): Map<T, Set<T>> {
    const frontiers = new Map<T, Set<T>>();
    for (const join of this.order) {
      const parent = this.parentOf(join);
      for (const predecessor of this.predecessors(join)) {
        let node: T | undefined = this.has(predecessor) ? predecessor : undefined;
        for (; node !== undefined && node !== parent; node = this.parentOf(node)) {
          const frontier = getOrCreate(frontiers, node, () => new Set<T>());
          if (frontier.has(join)) break;
          frontier.add(join);
        }
      }
    }
    return frontiers;
  }

  private findParents(): Int32Array {
    const parents = new Int32Array(this.order.length).fill(-1).fill(0, 0, 1);
    // Latest first, so that a join of many paths climbs the tree once, not once for each.
    const incoming = this.order.map((node) =>
      this.predecessors(node)
        .flatMap((predecessor) => this.indices.get(predecessor) ?? [])
        .sort((left, right) => right - left),
    );
    const commonAncestor = (left: number, right: number): number => {
      while (left !== right) {
        if (left > right) left = at(parents, left);
        else right = at(parents, right);
      }
      return left;
    };
    for (let changed = true; changed;) {
      changed = false;
      for (let index = 1; index < parents.length; index++) {
        const parent = at(incoming, index)
          .filter((predecessor) => at(parents, predecessor) >= 0)
          .reduce(commonAncestor);
        changed ||= parent !== parents[index];
        parents[index] = parent;
      }
    }
    return parents;
  }
}
