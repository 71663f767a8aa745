import { allIntrinsics } from '../../server/src/target/intrinsics';
import type { Intrinsic } from '../../server/src/target/intrinsics/intrinsic';
import { needsTool } from '../tools';
import { assertAssembles, compile } from './harness';
import { callerOf, gpuFor } from './intrinsic-calls';

describe('the PTX forms of the intrinsic table', () => {
  // Each group is its own module, so that no other entry raises its `.target` or `.version`.
  const groups = new Map<string, Intrinsic[]>();
  for (const intrinsic of allIntrinsics().filter(({ ptx }) => ptx)) {
    const isSecondGroup = intrinsic.name.endsWith('.cg2');
    const key = `${gpuFor(intrinsic)?.name} ${intrinsic.requires?.ptx ?? ''} ${isSecondGroup ? 'in pairs of blocks' : ''}`;
    groups.set(key, [...(groups.get(key) ?? []), intrinsic]);
  }

  for (const [key, intrinsics] of groups) {
    it(`assemble for ${key.trim()}`, async function () {
      const ptxas = needsTool(this, 'ptxas');
      this.timeout(120_000);
      const [arch = ''] = key.split(' ');
      const callers = intrinsics.flatMap((intrinsic, index) => [
        callerOf(intrinsic, `withParameters${index}`, 'parameters'),
        callerOf(intrinsic, `withConstants${index}`, 'constants'),
      ]);
      assertAssembles(
        ptxas,
        await compile(callers.join(''), arch),
        parseInt(arch.slice(3)) < 75 ? 'sm_75' : arch,
      );
    });
  }
});
