import { at } from '../../base/collections';

/** A block, or the point where the lanes that go round a loop meet before they return to its header. */
interface LayoutItem {
  readonly kind: 'block' | 'latch';
  readonly block: number;
}

/** Loops nested deeper still run rightly, but their lanes may meet later. */
const deepestLoop = 64;

function reversePostorder(successors: readonly (readonly number[])[]): number[] {
  const order: number[] = [];
  const visited = new Set([0]);
  const path = [{ block: 0, next: 0 }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const successor = at(successors, top.block)[top.next++];
    if (successor === undefined) {
      order.push(top.block);
      path.pop();
    } else if (!visited.has(successor)) {
      visited.add(successor);
      path.push({ block: successor, next: 0 });
    }
  }
  return order.reverse();
}

/** Kosaraju's strongly connected components, in topological order. Both `order` and each component are in reverse postorder. */
function componentsOf(order: readonly number[], predecessors: readonly (readonly number[])[]): number[][] {
  const unassigned = new Set(order);
  const componentOf = new Map<number, number[]>();
  const components: number[][] = [];
  for (const block of order) {
    if (unassigned.delete(block)) {
      const component: number[] = [];
      components.push(component);
      const flooded = [block];
      for (const member of flooded) {
        componentOf.set(member, component);
        for (const before of at(predecessors, member)) if (unassigned.delete(before)) flooded.push(before);
      }
    }
    componentOf.get(block)?.push(block);
  }
  return components;
}

/**
 * Orders the reachable blocks so that each loop is in one piece, and all other edges go forward (Bourdoncle's weak
 * topological order). Running the earliest lanes first then reconverges a warp as soon as possible, whatever
 * order the compiler printed the blocks in.
 */
export function layOut(successors: readonly (readonly number[])[]): LayoutItem[] {
  const predecessors = successors.map((): number[] => []);
  successors.forEach((targets, block) => targets.forEach((target) => at(predecessors, target).push(block)));
  const items: LayoutItem[] = [];
  const place = (order: readonly number[], depth: number): void => {
    for (const [header = 0, ...body] of componentsOf(order, predecessors)) {
      items.push({ kind: 'block', block: header });
      if (body.length === 0 && !at(successors, header).includes(header)) continue;
      if (depth < deepestLoop) place(body, depth + 1);
      else for (const block of body) items.push({ kind: 'block', block });
      items.push({ kind: 'latch', block: header });
    }
  };
  place(reversePostorder(successors), 0);
  return items;
}
