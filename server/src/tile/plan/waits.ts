// Groups of copies finish in order, so a wait says how many of the youngest may go on.
import { at } from '../../base/collections';
import { numberAttribute, textAttribute, type Op, type Region } from '../model/program';

/** For each stage with a copy in flight, the fewest groups that can have started since its last. */
type Ages = ReadonlyMap<number | undefined, number>;

export const isTensorCopy = (op: Op): boolean =>
  op.name === 'tile.cp_async' && textAttribute(op, 'family') === 'tma';

/** Whether a wait or barrier completes the copies of a stage. */
export function covers(op: Op, stage: number | undefined): boolean {
  return op.name === 'tile.wait_async' && !op.attributes.has('stage')
    ? true
    : stage === numberAttribute(op, 'stage');
}

function join(left: Ages, right: Ages): Ages {
  return new Map(
    [...left, ...right].map(([stage]) => [
      stage,
      Math.min(left.get(stage) ?? Infinity, right.get(stage) ?? Infinity),
    ]),
  );
}

const isSame = (left: Ages, right: Ages): boolean =>
  left.size === right.size && [...left].every(([stage, age]) => right.get(stage) === age);

/** For each wait and barrier that has a copy to wait for, how many groups may stay unfinished. Each copy is one group. */
export function planWaits(body: Region): ReadonlyMap<Op, number> {
  const waits = new Map<Op, number>();
  const entries = new Map<Op, Ages>();
  const step = (ages: Ages, op: Op): Ages => {
    if (op.name === 'if')
      return join(walk(at(op.regions, 0), ages), op.regions[1] ? walk(op.regions[1], ages) : ages);
    if (op.name === 'for') {
      // Starting from the last answer keeps nested loops from multiplying the work.
      for (let entry = join(ages, entries.get(op) ?? ages); ;) {
        const next = join(entry, walk(at(op.regions, 0), entry));
        entries.set(op, next);
        if (isSame(next, entry)) return entry;
        entry = next;
      }
    }
    if (op.name === 'tile.cp_async' && !isTensorCopy(op))
      return new Map([...ages].map(([stage, age]) => [stage, age + 1] as const)).set(
        numberAttribute(op, 'stage'),
        0,
      );
    if (op.name !== 'tile.wait_async' && op.name !== 'tile.barrier') return ages;
    const covered = [...ages].filter(([stage]) => covers(op, stage)).map(([, age]) => age);
    if (covered.length > 0) waits.set(op, Math.min(waits.get(op) ?? Infinity, ...covered));
    return new Map([...ages].filter(([stage]) => !covers(op, stage)));
  };
  const walk = ({ ops }: Region, ages: Ages): Ages => ops.reduce(step, ages);
  walk(body, new Map());
  return waits;
}
