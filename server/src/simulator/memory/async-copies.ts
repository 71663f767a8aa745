import { firstLane, nextLane, warpSize, type LaneMask } from '../machine/lanes';
import type { Warp } from '../machine/warp';
import type { Operation } from '../program/routine';
import { checkWrite, type WriteKind } from '../races/detector';
import type { Region } from './region';

const widestPiece = 16;
/** A rough size of a `Copy` without its data. */
const copyBytes = 300;

/** Work that is done only when a thread waits for it. */
export interface Pending {
  readonly isPending: boolean;
  land(): void;
}

/** A copy whose source has been read, and whose data lands only when it is waited for. */
export class Copy implements Pending {
  isPending = true;
  private readonly operation: Operation;

  constructor(
    private readonly warp: Warp,
    private readonly lane: number,
    private readonly target: Region,
    private readonly offset: number,
    private readonly data: Uint8Array,
  ) {
    this.operation = warp.machine.operation;
    warp.machine.reserveMemory(copyBytes + data.length);
    warp.polling.interactions++;
    this.check('copy-start');
  }

  land(): void {
    if (!this.isPending) return;
    this.isPending = false;
    this.check('copy-end');
    this.target.bytes.set(this.data, this.offset);
    this.warp.machine.reserveMemory(-copyBytes - this.data.length);
  }

  private check(kind: WriteKind): void {
    const { warp, lane, target, offset, data, operation } = this;
    const size = Math.min(data.length & -data.length, widestPiece);
    for (let start = 0; start < data.length; start += size) {
      let changes = false;
      for (let byte = start; byte < start + size; byte++)
        changes ||= target.bytes[offset + byte] !== data[byte];
      checkWrite(warp, lane, target, offset + start, size, changes, kind, operation);
    }
  }
}

/** The copies of one thread that complete by groups. */
class CopyGroups {
  /** Oldest first. */
  private copies: { readonly copy: Pending; readonly group: number }[] = [];
  private openGroup = 0;

  add(copy: Pending): void {
    this.copies.push({ copy, group: this.openGroup });
  }

  commit(): void {
    this.openGroup++;
  }

  /** Lands all but the latest `pending` groups. */
  wait(pending: number): void {
    const kept = this.copies.findIndex(({ group }) => group >= this.openGroup - pending);
    for (const { copy } of this.copies.splice(0, kept < 0 ? Infinity : kept)) copy.land();
  }

  /** Every copy so far, for an mbarrier to land. They still count in their groups. */
  outstanding(): Pending[] {
    this.copies = this.copies.filter(({ copy }) => copy.isPending);
    return this.copies.map(({ copy }) => copy);
  }
}

/** `cp.async` and `cp.async.bulk` have separate groups, and the reads of the latter can be waited for alone. */
const queues = ['plain', 'bulk-reads', 'bulk'] as const;
export type Queue = (typeof queues)[number];

/** The outstanding copies of a warp's threads. */
export class AsyncCopies {
  private readonly groups: (CopyGroups | undefined)[] = [];

  of(lane: number, queue: Queue): CopyGroups {
    return (this.groups[queues.length * lane + queues.indexOf(queue)] ??= new CopyGroups());
  }

  /** The copies of threads that exit still complete. */
  finishAll(mask: LaneMask): void {
    if (this.groups.length === 0) return;
    for (let lane = firstLane(mask); lane < warpSize; lane = nextLane(mask, lane)) {
      for (const groups of this.groups.slice(queues.length * lane, queues.length * (lane + 1))) {
        for (const copy of groups?.outstanding() ?? []) copy.land();
      }
    }
  }
}
