import { assertAssembles } from '../ptx/harness';
import { needsTool } from '../tools';
import { kernelWith } from './harness';

/** Requires that ptxas takes each body, all in one run. */
export function assertAllAssemble(
  context: Mocha.Context,
  arch: string,
  before: string,
  bodies: readonly string[],
): void {
  const kernels = bodies.map((body, index) => {
    const whole = kernelWith(body, before)
      .replace('sm_120a', arch)
      .replace('entry test', `entry test${index}`);
    return index === 0 ? whole : whole.slice(whole.indexOf('.visible .entry'));
  });
  assertAssembles(needsTool(context, 'ptxas'), kernels.join('\n'), arch);
}
