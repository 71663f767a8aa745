import type { SimpleLoop } from '../../analysis/loop-nests';
import { endOf, incomingFrom, phisOf } from '../../ir/editing';
import type { Value } from '../../ir/values';
import type { FunctionContext } from '../pass';
import { Duplicator } from '../rewriting/duplication';
import { retarget, setLoopHints } from '../rewriting/edges';

/**
 * Copies the trips of a loop, each leading into the next. The last one still branches to the loop's own header,
 * whose phis do not know it. `starts` has the first value of each of those phis.
 */
export function copyTrips(
  loop: SimpleLoop,
  starts: readonly Value[],
  count: number,
  { fn, module }: FunctionContext,
): Duplicator[] {
  const { header, latch } = loop;
  const phis = phisOf(header);
  const trips: Duplicator[] = [];
  while (trips.length < count) {
    const trip = new Duplicator(fn, module);
    const previous = trips.at(-1);
    phis.forEach((phi, index) =>
      trip.values.set(phi, previous?.valueFor(incomingFrom(phi, latch)) ?? starts[index] ?? phi),
    );
    trip.copy(loop.blocks, (target) => target === header);
    trip.feedTargets((target) => target !== header);
    setLoopHints(endOf(trip.copyOf(latch)), undefined);
    if (previous) retarget(previous.copyOf(latch), header, trip.copyOf(header));
    trips.push(trip);
  }
  return trips;
}
