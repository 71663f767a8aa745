import type { Frame } from '../machine/frame';
import { firstLane, hasLane, lanesOf, nextLane, warpSize } from '../machine/lanes';
import { Copy } from '../memory/async-copies';
import { clusterRankShift, type Region, type Space } from '../memory/region';
import { accessOf, type Access, type Address } from '../memory/request';
import { countTraffic } from '../memory/traffic';
import { b32, type Decoder } from '../program/decoder';
import type { Execute } from '../program/routine';
import { checkRead } from '../races/detector';
import { viewOfLanes } from '../races/ordering';
import { eachLane } from './lanewise';
import { cacheHints } from './load-store';
import { barrierOperand, barrierSpace } from './memory-barrier';
import { spaceNames } from './move';

const bulkPiece = 16;

/** Reads `length` bytes at a lane's located address into `data`, and leaves the rest zero. */
function readSource({ warp }: Frame, lane: number, data: Uint8Array, length: number): void {
  const { request } = warp.machine;
  const [region, offset] = [request.region(lane), request.offset(lane)];
  const piece = length & -length;
  for (let start = 0; start < length; start += piece) checkRead(warp, lane, region, offset + start, piece);
  data.set(region.bytes.subarray(offset, offset + length));
}

/** The optional fourth operand: how many bytes to read, or a predicate that says to read none. */
function sourceLength(
  decoder: Decoder,
  size: number,
  isGiven: boolean,
): (frame: Frame, lane: number) => number {
  if (!isGiven) return () => size;
  const operand = decoder.operand(3);
  const symbol = operand.kind === 'name' ? decoder.symbol(operand.name) : undefined;
  if (symbol?.kind === 'variable' && symbol.type === 'pred') {
    const ignores = decoder.predicate(operand);
    return (frame, lane) => (hasLane(frame.predicate(ignores), lane) ? 0 : size);
  }
  const length = decoder.source(operand, b32);
  return (frame, lane) => Math.min(frame.uint(length, lane), size);
}

function copy(decoder: Decoder): Execute {
  const spaces = [decoder.lookUp(spaceNames), decoder.lookUp(spaceNames)];
  if (spaces.join() !== 'shared,global') decoder.unknown();
  const plainCount = decoder.has('L2::cache_hint') ? 4 : 3;
  decoder.ignore(cacheHints);
  decoder.expectOperands(plainCount, plainCount + 1);
  const [target, source, size] = [
    decoder.address(0, 'shared'),
    decoder.address(1, 'global'),
    decoder.integer(2),
  ];
  if (![4, 8, 16].includes(size)) decoder.expected('a size of 4, 8 or 16');
  const lengthOf = sourceLength(decoder, size, decoder.operands.length > plainCount);
  const writing = accessOf('shared', size, true);
  return (frame, mask) => {
    const { warp } = frame;
    const { request, operation } = warp.machine;
    const data = new Uint8Array(warpSize * size);
    const dataOf = (lane: number): Uint8Array => data.subarray(lane * size, (lane + 1) * size);
    let readers = 0;
    for (let lane = firstLane(mask); lane < warpSize; lane = nextLane(mask, lane)) {
      const length = lengthOf(frame, lane);
      if (length === 0) continue;
      request.resolveLane(frame, lane, source, accessOf('global', length, false, size));
      readSource(frame, lane, dataOf(lane), length);
      readers |= 1 << lane;
    }
    countTraffic(request, readers, size, operation.counts);
    request.resolve(frame, mask, target, writing);
    for (let lane = firstLane(mask); lane < warpSize; lane = nextLane(mask, lane)) {
      warp.copies
        .of(lane, false)
        .add(new Copy(warp, lane, request.region(lane), request.offset(lane), dataOf(lane)));
    }
  };
}

function arriveWhenCopied(decoder: Decoder): Execute {
  if (!decoder.has('arrive')) decoder.unknown();
  const addsArrival = !decoder.has('noinc');
  decoder.type('b64');
  decoder.expectOperands(1);
  const locate = barrierOperand(decoder, 0, barrierSpace(decoder));
  return eachLane((frame, lane) => {
    const { warp } = frame;
    const { barrier } = locate(frame, lane);
    const copies = warp.copies.of(lane, false).outstanding();
    if (addsArrival) barrier.signal(-1, 0);
    barrier.defer(() => {
      for (const each of copies) each.land();
      barrier.signal(1, 0, viewOfLanes(warp, 1 << lane));
    });
  });
}

/** Checks every piece of a long access, and gives the place of the first. */
function locateRun(
  frame: Frame,
  lane: number,
  address: Address,
  access: Access,
  size: number,
  visit?: (start: number) => void,
): [Region, number] {
  const { request } = frame.warp.machine;
  for (let start = size - bulkPiece; start >= 0; start -= bulkPiece) {
    request.resolveLane(frame, lane, address, access, start);
    visit?.(start);
  }
  return [request.region(lane), request.offset(lane)];
}

function bulkCopy(decoder: Decoder): Execute {
  const spaceOf = (): Space => decoder.choose(spaceNames);
  const [targetSpace, sourceSpace] = [spaceOf(), spaceOf()];
  const signals = decoder.choose({ 'mbarrier::complete_tx::bytes': true, bulk_group: false });
  const multicasts = signals && decoder.has('multicast::cluster');
  decoder.expectOperands(3 + Number(signals) + Number(multicasts) + Number(decoder.has('L2::cache_hint')));
  const [target, source, length] = [
    decoder.address(0, targetSpace),
    decoder.address(1, sourceSpace),
    decoder.source(2, b32),
  ];
  const locate = signals ? barrierOperand(decoder, 3, 'shared') : undefined;
  const receivers = multicasts ? decoder.source(4, { ...b32, bits: 16 }) : undefined;
  return eachLane((frame, lane) => {
    const { warp } = frame;
    const { machine } = warp;
    const size = frame.uint(length, lane);
    if (size % bulkPiece !== 0)
      machine.fault('misaligned-access', `a bulk copy's size must be a multiple of 16, not ${size}`);
    if (size >> clusterRankShift !== 0)
      machine.fault('out-of-bounds', `a bulk copy of ${size} bytes cannot fit in shared memory`);
    if (size === 0) return;
    const data = new Uint8Array(size);
    locateRun(frame, lane, source, accessOf(sourceSpace, bulkPiece, false), size, (start) =>
      readSource(frame, lane, data.subarray(start), bulkPiece),
    );
    const [region, offset] = locateRun(frame, lane, target, accessOf(targetSpace, bulkPiece, true), size);
    if (!locate) return warp.copies.of(lane, true).add(new Copy(warp, lane, region, offset, data));
    const signalled = locate(frame, lane);
    const ranks = receivers === undefined ? undefined : lanesOf(frame.int(receivers, lane) & 0xffff);
    for (const block of ranks?.map((rank) => warp.block.cluster.blocks[rank]) ?? [region.block]) {
      const barrier = ranks ? block?.memoryBarriers.get(signalled.offset) : signalled.barrier;
      if (!block || !barrier)
        return machine.fault('invalid-barrier', 'a bulk copy goes to a block that lacks its mbarrier');
      const pending = new Copy(warp, lane, block.shared, offset, data);
      barrier.defer(() => {
        pending.land();
        barrier.signal(0, -size, viewOfLanes(warp, 1 << lane));
      });
    }
  });
}

function waitForGroups(decoder: Decoder, isBulk: boolean): Execute {
  if (isBulk) decoder.has('read');
  decoder.expectOperands(1);
  const pending = decoder.integer(0);
  return eachLane(({ warp }, lane) => warp.copies.of(lane, isBulk).wait(pending));
}

export function asyncCopy(decoder: Decoder): Execute {
  if (!decoder.has('async')) decoder.unknown();
  if (decoder.has('mbarrier')) return arriveWhenCopied(decoder);
  const isBulk = decoder.has('bulk');
  if (decoder.has('tensor') || decoder.has('reduce')) decoder.unknown();
  if (decoder.has('wait_group')) return waitForGroups(decoder, isBulk);
  if (isBulk && decoder.has('prefetch')) {
    decoder.ignore(/^(L2|global|L2::cache_hint)$/);
    return () => undefined;
  }
  const grouping = decoder.oneOf(['commit_group', 'wait_all']);
  if (!grouping) return isBulk ? bulkCopy(decoder) : copy(decoder);
  decoder.expectOperands(0);
  return eachLane(({ warp }, lane) => {
    const groups = warp.copies.of(lane, isBulk);
    groups.commit();
    if (grouping === 'wait_all') groups.wait(0);
  });
}
