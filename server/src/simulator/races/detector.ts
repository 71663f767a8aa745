// Checks each access to shared or global memory against the earlier ones in its shadow cells.
import { warpSize } from '../machine/lanes';
import type { Warp } from '../machine/warp';
import type { Region } from '../memory/region';
import type { Operation } from '../program/routine';
import { groupBits } from './clock';
import { isOrdered } from './ordering';
import { reportHazard, reportRace, reportUnwritten, type Touch } from './reports';
import { cellFields, pageMask, recordFields, wordsInCell } from './shadow';

const { write: writeRecord, read: readRecord, otherRead: otherReadRecord, pendingCopy } = cellFields;
const { time: timeField, operation: operationField } = recordFields;

function isRecordOrdered(cells: Int32Array, record: number, warp: Warp, lane: number): boolean {
  const time = cells[record + timeField] as number;
  return time === 0 || isOrdered(cells[record] as number, time, warp, lane);
}

function keep(cells: Int32Array, record: number, warp: Warp, lane: number, operation: Operation): void {
  cells[record] = warp.firstThread + lane;
  cells[record + timeField] = warp.machine.time;
  cells[record + operationField] = operation.id;
}

/** Reports two unordered accesses, unless they may overlap. */
function conflict(cells: Int32Array, record: number, earlierWrites: boolean, later: Touch): void {
  const { warp, operation } = later;
  const thread = cells[record] as number;
  const earlier = warp.machine.program.operationAt(cells[record + operationField] as number);
  if (earlier.scope !== 'none' && operation.scope !== 'none') {
    if (thread >> groupBits.block === warp.block.serial) return;
    if (earlier.scope === 'device' && operation.scope === 'device') return;
  }
  // A compare-and-swap loop starts from a plain read, and corrects it if it was stale.
  if (earlierWrites ? earlier.isCompareAndSwap && !later.writes : operation.isCompareAndSwap) return;
  reportRace(later, { thread, operation: earlier, writes: earlierWrites });
}

/** 0 for one thread, 1 for one warp, 2 for one block, else 3. */
function distanceBetween(left: number, right: number): number {
  const bits = left ^ right;
  return bits >> groupBits.block ? 3 : bits >> groupBits.warp ? 2 : bits ? 1 : 0;
}

/**
 * Of the reads that nothing orders, a cell keeps the two that are farthest apart. A writer that has
 * synchronized with only its own warp or block must then be unordered with one of them.
 */
function keepRead(cells: Int32Array, cell: number, warp: Warp, lane: number, operation: Operation): void {
  const first = cell + readRecord;
  const second = cell + otherReadRecord;
  if (isRecordOrdered(cells, first, warp, lane)) return keep(cells, first, warp, lane, operation);
  const anchor = cells[first] as number;
  if (
    distanceBetween(anchor, warp.firstThread + lane) >= distanceBetween(anchor, cells[second] as number) ||
    isRecordOrdered(cells, second, warp, lane)
  ) {
    keep(cells, second, warp, lane, operation);
  }
}

/** Here and below, an access is aligned to its size, which is a power of two. */
export function checkRead(warp: Warp, lane: number, region: Region, offset: number, size: number): void {
  const { machine } = warp;
  if (!region.shadow) return;
  const { operation } = machine;
  const { cells, cellBits } = region.shadow.pageFor(offset, size, region.block ?? machine);
  const start = ((offset & pageMask) >> cellBits) * wordsInCell;
  const end = start + (size >> cellBits) * wordsInCell;
  let isWritten = false;
  for (let cell = start; cell < end; cell += wordsInCell) {
    const copy = cells[cell + pendingCopy] as number;
    if (copy !== 0) return reportHazard({ warp, lane, operation, region, offset, writes: false }, copy - 1);
    const time = cells[cell + writeRecord + timeField] as number;
    if (time !== 0) {
      isWritten = true;
      if (!isOrdered(cells[cell + writeRecord] as number, time, warp, lane)) {
        conflict(cells, cell + writeRecord, true, { warp, lane, operation, region, offset, writes: false });
      }
    }
    keepRead(cells, cell, warp, lane, operation);
  }
  // A read that is partly written is most often a struct with padding.
  if (!isWritten && region.block) reportUnwritten({ warp, lane, operation, region, offset, writes: false });
}

/** A read is over once its lane has taken part in a shuffle or vote with the whole warp. */
function isReadOver(cells: Int32Array, record: number, warp: Warp, lane: number): boolean {
  if (isRecordOrdered(cells, record, warp, lane)) return true;
  const isSameWarp = ((cells[record] as number) ^ warp.firstThread) < warpSize;
  return isSameWarp && (cells[record + timeField] as number) <= warp.exchangeTime;
}

/** An asynchronous copy is checked twice: when it starts, and when its data lands. */
export type WriteKind = 'store' | 'copy-start' | 'copy-end';

/** `changes` is false if the memory already holds the value: two writes of one value are no race. */
export function checkWrite(
  warp: Warp,
  lane: number,
  region: Region,
  offset: number,
  size: number,
  changes: boolean,
  kind: WriteKind = 'store',
  operation: Operation = warp.machine.operation,
): void {
  const { machine } = warp;
  if (!region.shadow) return;
  if (changes && kind !== 'copy-start') machine.changes++;
  const { cells, cellBits } = region.shadow.pageFor(offset, size, region.block ?? machine);
  const start = ((offset & pageMask) >> cellBits) * wordsInCell;
  const end = start + (size >> cellBits) * wordsInCell;
  for (let cell = start; cell < end; cell += wordsInCell) {
    const copy = cells[cell + pendingCopy] as number;
    if (copy !== 0 && kind === 'store')
      reportHazard({ warp, lane, operation, region, offset, writes: true }, copy - 1);
    if (changes && !isRecordOrdered(cells, cell + writeRecord, warp, lane)) {
      conflict(cells, cell + writeRecord, true, { warp, lane, operation, region, offset, writes: true });
    }
    for (
      let record = cell + readRecord;
      record <= cell + otherReadRecord;
      record += otherReadRecord - readRecord
    ) {
      if (isReadOver(cells, record, warp, lane)) continue;
      conflict(cells, record, false, { warp, lane, operation, region, offset, writes: true });
    }
    if (kind !== 'store') cells[cell + pendingCopy] = kind === 'copy-start' ? operation.id + 1 : 0;
    if (kind !== 'copy-start') keep(cells, cell + writeRecord, warp, lane, operation);
  }
}
