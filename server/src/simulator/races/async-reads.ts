// Bulk copies and `wgmma` read shared memory through the "async proxy": at any time before their wait, and
// past the path by which ordinary stores go.
import type { Warp } from '../machine/warp';
import type { Region } from '../memory/region';
import type { Operation } from '../program/routine';
import { timeOf } from './clock';
import { checkRead, keepRead } from './detector';
import { reportOverwrite, reportUnfenced } from './reports';
import { cellFields, pageMask, recordFields, wordsInCell } from './shadow';

export const chunkBytes = 16;

/** A read of aligned chunks that has begun, and may go on until `land`. */
export class AsyncRead {
  isPending = true;
  private readonly operation: Operation;
  private readonly startTime: number;

  constructor(
    private readonly warp: Warp,
    private readonly lane: number,
    private readonly region: Region,
    private readonly chunks: readonly number[],
  ) {
    const { machine } = warp;
    this.operation = machine.operation;
    machine.reserveMemory(this.size);
    for (const offset of chunks) checkRead(warp, lane, region, offset, chunkBytes, false);
    this.eachCell((cells, cell, offset) => {
      const [thread, time, writer] = this.lastWrite(cells, cell);
      // Triton passes the data of `cp.async` to `wgmma` with no fence, so only stores need one.
      if (time <= timeOf(machine.proxyFenced, thread) || writer.instruction.opcode === 'cp') return;
      if (cells[cell + cellFields.pendingCopy] !== 0) return;
      reportUnfenced(
        { warp, lane, operation: this.operation, region, offset, writes: false },
        thread,
        writer,
      );
    });
    this.startTime = machine.tick();
  }

  /** Later writes must come after this moment of `lane` in `warp`. */
  land(warp = this.warp, lane = this.lane): void {
    if (!this.isPending) return;
    this.isPending = false;
    const { operation, region } = this;
    warp.machine.reserveMemory(-this.size);
    this.eachCell((cells, cell, offset) => {
      const copy = cells[cell + cellFields.pendingCopy] as number;
      const [, time, writer] = this.lastWrite(cells, cell);
      if (copy === 0 && time <= this.startTime) return keepRead(cells, cell, warp, lane, operation);
      const culprit = copy === 0 ? writer : warp.machine.program.operationAt(copy - 1);
      reportOverwrite({ warp, lane, operation, region, offset, writes: false }, culprit);
    });
  }

  /** A rough count of its own bytes. */
  private get size(): number {
    return 200 + 8 * this.chunks.length;
  }

  private lastWrite(cells: Int32Array, cell: number): [thread: number, time: number, writer: Operation] {
    const field = (index: number): number => cells[cell + cellFields.write + index] as number;
    const writer = this.warp.machine.program.operationAt(field(recordFields.operation));
    return [field(recordFields.thread), field(recordFields.time), writer];
  }

  private eachCell(visit: (cells: Int32Array, cell: number, offset: number) => void): void {
    const { shadow, block } = this.region;
    if (!shadow || !block) return;
    for (const offset of this.chunks) {
      const { cells, cellBits } = shadow.pageFor(offset, chunkBytes, block);
      const first = (offset & pageMask) >> cellBits;
      for (let index = 0; index < chunkBytes >> cellBits; index++)
        visit(cells, (first + index) * wordsInCell, offset + (index << cellBits));
    }
  }
}
