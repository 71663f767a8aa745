// The rules that depend on the GPU.
import { errorAt, type Finding, type Fix } from '../../base/diagnostic';
import { storedBitsOf } from '../model/elements';
import { productOf, wholeTile } from '../model/operations';
import { resultOf, textAttribute, type Op } from '../model/program';
import { countOf } from '../model/types';
import type { Chip, Refusal } from '../targets/chips';
import { changeTo, removeAttribute } from '../model/fixes';

function refusalOf(op: Op, chip: Chip): Refusal | undefined {
  if (op.name === 'tile.cp_async')
    return textAttribute(op, 'family') === 'tma' ? chip.tensorCopyRefusal : undefined;
  const product = productOf(op);
  return product && chip.refuseProduct(product);
}

function fixFor(op: Op, { blamesFamily, suggests }: Refusal, chip: Chip): Fix | undefined {
  const place = op.places.get('family');
  const product = productOf(op);
  if (suggests && product && !chip.refuseProduct({ ...product, family: suggests }))
    return changeTo(place, `"${suggests}"`);
  return blamesFamily ? removeAttribute('family', place) : undefined;
}

export function missingHardware(ops: readonly Op[], chip: Chip): Finding[] {
  return ops.flatMap((op) => {
    const refusal = refusalOf(op, chip);
    if (!refusal) return [];
    return { ...errorAt(op.span, refusal.code, refusal.message), fix: fixFor(op, refusal, chip) };
  });
}

export function sharedMemoryLimit(ops: readonly Op[], chip: Chip): Finding[] {
  let bytes = 0;
  for (const op of ops) {
    const tile = op.name === 'tile.alloc_shared' && wholeTile(resultOf(op).type);
    if (!tile) continue;
    bytes += Math.ceil((countOf(tile.shape) * storedBitsOf(tile.element)) / 8);
    if (bytes <= chip.sharedBytes) continue;
    const message = `this takes the block to ${bytes} bytes of shared memory, and ${chip.name} gives it at most ${chip.sharedBytes}`;
    return [errorAt(op.span, 'shared-memory-limit', message)];
  }
  return [];
}
