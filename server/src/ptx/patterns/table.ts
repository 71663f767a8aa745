import { arithmeticPatterns } from './arithmetic';
import { bitFieldPatterns } from './bit-fields';
import { choicePatterns } from './choices';
import type { Pattern } from './pattern';

/** `cvta.to` is defined only for an address in that space, so a round trip cancels in either direction. */
const conversionPatterns: readonly Pattern[] = [
  { from: 'cvta.to.<space>.u64(cvta.<space>.u64(a))', to: 'a' },
  { from: 'cvta.<space>.u64(cvta.to.<space>.u64(a))', to: 'a' },
  { from: 'cvta.to.<space>.u64(add.s64(cvta.<space>.u64(a), #k))', to: 'add.s64(a, #k)' },
  { from: 'cvta.<space>.u64(add.s64(cvta.to.<space>.u64(a), #k))', to: 'add.s64(a, #k)' },
];

export const patterns: readonly Pattern[] = [
  ...arithmeticPatterns,
  ...bitFieldPatterns,
  ...choicePatterns,
  ...conversionPatterns,
];
