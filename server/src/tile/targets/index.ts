import { getOrCreate } from '../../base/collections';
import { amdTarget } from './amd';
import type { Chip } from './chips';
import { intelTarget } from './intel';
import { nvidiaTarget } from './nvidia';
import type { Target } from './target';

const targets = new Map<Chip, Target>();

export function targetOf(chip: Chip): Target {
  return getOrCreate(targets, chip, () =>
    chip.gpu ? nvidiaTarget(chip, chip.gpu) : chip.library === 'RCCL' ? amdTarget(chip) : intelTarget(chip),
  );
}
