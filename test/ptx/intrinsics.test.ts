import assert from 'node:assert/strict';
import { allIntrinsics } from '../../server/src/target/intrinsics';
import type { Intrinsic } from '../../server/src/target/intrinsics/intrinsic';
import { callerOf, gpuFor, sampleCall } from '../target/sample-calls';
import { needsTool } from '../tools';
import { assertAssembles, compile } from './harness';

describe('the PTX forms of the intrinsic table', () => {
  // Each group is its own module, so that no other entry raises its `.target` or `.version`.
  const groups = new Map<string, Intrinsic[]>();
  for (const intrinsic of allIntrinsics().filter(({ ptx }) => ptx)) {
    const isSecondGroup = /\.cg2|cta_group::<\d+:!/.test(`${intrinsic.name} ${intrinsic.ptx}`);
    const key = `${gpuFor(intrinsic)?.name} ${intrinsic.requires?.ptx ?? ''} ${isSecondGroup ? 'in pairs of blocks' : ''}`;
    groups.set(key, [...(groups.get(key) ?? []), intrinsic]);
  }

  for (const [key, intrinsics] of groups) {
    it(`assemble for ${key.trim()}`, async function () {
      const ptxas = needsTool(this, 'ptxas');
      this.timeout(120_000);
      const [arch = ''] = key.split(' ');
      const callers = intrinsics.flatMap((intrinsic, index) =>
        (['parameters', 'constants'] as const).map((operands) => {
          assert.ok(intrinsic.signature, intrinsic.name);
          return callerOf(sampleCall(intrinsic, intrinsic.signature, operands), `${operands}${index}`);
        }),
      );
      assertAssembles(
        ptxas,
        await compile(callers.join(''), arch),
        parseInt(arch.slice(3)) < 75 ? 'sm_75' : arch,
      );
    });
  }
});
