import { getOrCreate } from '../../base/collections';
import type { Chip } from './chips';
import { nvidiaTarget } from './nvidia';
import type { Target } from './target';

const targets = new Map<Chip, Target>();

/** Undefined for a chip that code can be checked for, but not lowered to. */
export function targetOf(chip: Chip): Target | undefined {
  const { gpu } = chip;
  return gpu && getOrCreate(targets, chip, () => nvidiaTarget(chip, gpu));
}
