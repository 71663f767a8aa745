import { barriersIn, type Barrier } from '../../analysis/barriers';
import { constantOf } from '../../analysis/threads/value';
import { warpSize } from '../../analysis/threads/variance';
import { errorAt } from '../../base/diagnostic';
import { roundUp } from '../../ir/layout';
import type { Value } from '../../ir/values';
import { barrierCount } from '../../target/limits';
import type { InvocationContext, Rule } from '../rule';

function describeProblem(
  barrier: Barrier,
  known: (value: Value | undefined) => number | undefined,
  threads: number,
): string | undefined {
  const [id = 0, count] = [known(barrier.id), known(barrier.count)];
  if (id < 0 || id >= barrierCount)
    return `a block has the barriers 0 to ${barrierCount - 1}; there is no barrier ${id}`;
  if (count === undefined) return undefined;
  if (count % warpSize !== 0)
    return `a barrier counts whole warps, so its count must be a multiple of ${warpSize}, not ${count}`;
  if (count === 0 && !barrier.waits)
    return 'an arrival must name how many threads the barrier is for, and cannot name 0';
  if (count >= 0 && count <= roundUp(threads, warpSize)) return undefined;
  return `this barrier waits for ${count >>> 0} threads, but the block has at most ${threads}, so it never opens`;
}

export const barrierOperands: Rule = {
  checkInvocation({ invocation, calls, report }: InvocationContext): void {
    for (const call of calls) {
      for (const barrier of barriersIn(call)) {
        const problem = describeProblem(
          barrier,
          (value) => value && constantOf(invocation.valueAt(value, call)),
          invocation.launch.threads,
        );
        if (problem) report({ ...errorAt(call.span, 'invalid-barrier', problem), dependsOnCaller: true });
      }
    }
  },
};
