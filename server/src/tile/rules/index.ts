import { getOrCreate } from '../../base/collections';
import type { Finding } from '../../base/diagnostic';
import { defaultGpu } from '../../target/gpus';
import { obstaclesToSplit } from '../collectives/split';
import { opsIn, type TileFunction } from '../model/program';
import { chips, type Chip } from '../targets/chips';
import { asyncCopyHazards } from './async-copies';
import { collectiveParticipation } from './collectives';
import { missingHardware, sharedMemoryLimit } from './hardware';
import { numericsPolicy } from './numerics';
import { scheduleAttributes } from './schedule';

const checked = new WeakMap<TileFunction, Map<Chip, readonly Finding[]>>();

/** All that is wrong with a function on a chip, from reading it onwards. */
export function checkFunction(fn: TileFunction, chip: Chip): readonly Finding[] {
  return getOrCreate(
    getOrCreate(checked, fn, () => new Map<Chip, readonly Finding[]>()),
    chip,
    () => {
      const ops = opsIn(fn.body);
      const findings = [
        ...fn.findings,
        ...numericsPolicy(ops),
        ...scheduleAttributes(fn, chip),
        ...missingHardware(ops, chip),
        ...sharedMemoryLimit(ops, chip),
        ...(fn.isWhole ? [...asyncCopyHazards(fn.body, ops), ...collectiveParticipation(fn, ops, chip)] : []),
      ];
      const isSound = findings.every(({ severity }) => severity !== 'error');
      return isSound ? [...findings, ...obstaclesToSplit(fn, chip)] : findings;
    },
  );
}

const usualChips = chips.filter(({ gpu }) => gpu && gpu.sm >= defaultGpu.sm);

/** For code that names no GPU: the first, from the default on, that has the most of what it needs. */
export function earliestChip(functions: readonly TileFunction[], candidates = usualChips): Chip {
  const bodies = functions.map((fn) => opsIn(fn.body));
  let best: { chip: Chip; faults: number } | undefined;
  for (const chip of candidates) {
    const faults = bodies.flatMap((ops) => [
      ...missingHardware(ops, chip),
      ...sharedMemoryLimit(ops, chip),
    ]).length;
    if (!best || faults < best.faults) best = { chip, faults };
    if (faults === 0) break;
  }
  if (!best) throw new Error('there is no default GPU');
  return best.chip;
}
