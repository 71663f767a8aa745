import { numbersOf } from '../ir/attributes';
import type { IrFunction } from '../ir/module';
import { refuse } from './refusal';
import type { Target } from './target';

const directivesByAttribute = {
  reqntid: '.reqntid',
  maxntid: '.maxntid',
  minctasm: '.minnctapersm',
  maxnreg: '.maxnreg',
  cluster_dim: '.reqnctapercluster',
  maxclusterrank: '.maxclusterrank',
};

const exclusivePairs = [
  ['reqntid', 'maxntid'],
  ['cluster_dim', 'maxclusterrank'],
] as const;

/** The directives between a kernel's parameters and its body. */
export function launchBounds(target: Target, { attributes, span }: IrFunction): string[] {
  const stated = new Map<string, string>();
  for (const [name, directive] of Object.entries(directivesByAttribute)) {
    const numbers = numbersOf(attributes, `nvvm.${name}`);
    if (numbers && name === 'cluster_dim') {
      target.require({ sm: 90 }, '"nvvm.cluster_dim"', span);
      stated.set('explicitcluster', '.explicitcluster');
    }
    // A bound that starts with 0 is left to the launch.
    if (!numbers || numbers[0] === 0) continue;
    if (numbers.includes(0)) refuse(span, `PTX does not allow a size of 0 in ${name}`);
    stated.set(name, `${directive} ${numbers.join(', ')}`);
  }
  // Like llc, this drops a mere limit on clusters where there are none.
  if (target.gpu.sm < 90) stated.delete('maxclusterrank');
  for (const [first, second] of exclusivePairs) {
    if (stated.has(first) && stated.has(second))
      refuse(span, `PTX does not allow both ${first} and ${second} on one kernel`);
  }
  return [...stated.values()];
}
