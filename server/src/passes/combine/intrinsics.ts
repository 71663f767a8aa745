import { flushesSubnormals } from '../../analysis/subnormals';
import { argumentsOf, calleeName, isCall } from '../../ir/instructions';
import { falseValue } from '../../ir/matching';
import type { Rule, Rules } from './rule';

/** NVIDIA's intrinsics that mean exactly what one of LLVM's does, which the other rules know. */
const integerTwins = /^llvm\.nvvm\.(min|max|abs)\.(u?)(?:i|ll)$/;
const floatTwins: ReadonlyMap<string, string> = new Map([
  ['fma.rn', 'fma'],
  ['fabs', 'fabs'],
  ['fmin', 'minnum'],
  ['fmax', 'maxnum'],
  ['floor', 'floor'],
  ['ceil', 'ceil'],
  ['trunc', 'trunc'],
]);

const asGeneric: Rule = (call, { code, fn }) => {
  const name = isCall(call) ? calleeName(call) : undefined;
  const [first, ...others] = isCall(call) && name?.startsWith('llvm.nvvm.') ? argumentsOf(call) : [];
  if (!name || first?.type !== call.type) return undefined;
  const [, integer, unsigned] = integerTwins.exec(name) ?? [];
  if (integer === 'abs') return code.intrinsic('abs', first, falseValue);
  if (integer) return code.intrinsic(`${unsigned || 's'}${integer}`, first, ...others);
  const [, operation = '', format] = /^llvm\.nvvm\.(.*)\.([fd])$/.exec(name) ?? [];
  const twin = floatTwins.get(operation);
  return twin && (format === 'd' || !flushesSubnormals(fn))
    ? code.intrinsic(twin, first, ...others)
    : undefined;
};

export const intrinsicRules: Rules = { call: [asGeneric] };
