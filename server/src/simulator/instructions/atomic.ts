import type { PtxType } from '../../assembly/types';
import { at } from '../../base/collections';
import { numberFormats } from '../../base/number-formats';
import { maximumNumber, minimumNumber, sumToOdd } from '../floats/arithmetic';
import { floatReader, floatWriter, isDouble } from '../floats/encoding';
import type { Frame } from '../machine/frame';
import { wordsInSlot, type Slot } from '../machine/registers';
import { deedOf } from '../memory/faults';
import type { Region } from '../memory/region';
import { accessOf } from '../memory/request';
import type { Decoder } from '../program/decoder';
import type { Execute } from '../program/routine';
import { checkRead, checkWrite } from '../races/detector';
import { acquire, publish } from '../races/ordering';
import { halfTypes } from './float';
import { bitTypes, eachLaneInTurn, readLong, type InstructionTable } from './lanewise';
import { cacheHints, loadPiece, noteStores, scopeNames, storePiece } from './load-store';
import { spaceNames } from './move';

/** Puts in `result` what the memory that holds `old` should become. */
type Update = (frame: Frame, lane: number, result: Slot, old: Slot, operand: Slot, region: Region) => void;

const integerUpdates: Readonly<Record<string, (old: bigint, operand: bigint) => bigint>> = {
  add: (old, operand) => old + operand,
  and: (old, operand) => old & operand,
  or: (old, operand) => old | operand,
  xor: (old, operand) => old ^ operand,
  min: (old, operand) => (old < operand ? old : operand),
  max: (old, operand) => (old > operand ? old : operand),
  inc: (old, limit) => (old >= limit ? 0n : old + 1n),
  dec: (old, limit) => (old === 0n || old > limit ? limit : old - 1n),
};

function updateOf(decoder: Decoder, type: PtxType): Update {
  if (type.kind !== 'float') {
    const combine = decoder.choose(integerUpdates);
    return (frame, lane, result, old, operand) =>
      frame.setLong(
        result,
        lane,
        combine(readLong(frame, old, lane, type), readLong(frame, operand, lane, type)),
      );
  }
  decoder.has('noftz');
  const add = isDouble(type) ? (a: number, b: number): number => a + b : sumToOdd;
  const combine = decoder.choose({ add, min: minimumNumber, max: maximumNumber });
  const formOf = (flushes: boolean): Update => {
    const [read, write] = [
      floatReader(type, flushes),
      floatWriter(type, { rounding: 'nearest-even', flushes }),
    ];
    return (frame, lane, result, old, operand) => {
      const part = (index: number): number =>
        combine(read(frame, old, lane, index), read(frame, operand, lane, index));
      write(frame, result, lane, part(0), type.count === 2 ? part(1) : 0);
    };
  };
  // The ISA: an f32 atomic flushes subnormals in global memory, and keeps them in shared memory.
  const [inGlobal, inShared] = [formOf(type.format === numberFormats.f32), formOf(false)];
  return (frame, lane, result, old, operand, region) =>
    (region.block ? inShared : inGlobal)(frame, lane, result, old, operand, region);
}

function atomic(decoder: Decoder): Execute {
  const { operation, storage } = decoder;
  const returns = decoder.opcode === 'atom';
  const order = decoder.oneOf(['relaxed', 'acquire', 'release', 'acq_rel']);
  const publication = { releases: order === 'release' || order === 'acq_rel', modifies: true };
  operation.scope = decoder.lookUp(scopeNames) ?? 'device';
  const space = decoder.lookUp(spaceNames);
  const count = decoder.lookUp({ v2: 2, v4: 4, v8: 8 }) ?? 1;
  const swap = returns ? decoder.oneOf(['exch', 'cas']) : undefined;
  operation.isCompareAndSwap = swap === 'cas';
  const type = decoder.type(swap ? `${bitTypes} b128` : `b32 b64 u32 u64 s32 s64 f32 f64 ${halfTypes}`);
  const update = swap ? undefined : updateOf(decoder, type);
  const first = Number(returns);
  decoder.expectOperands(first + 2 + Number(swap === 'cas') + Number(decoder.has('L2::cache_hint')));
  decoder.ignore(cacheHints);

  const size = (count * type.bits) / 8;
  if (size > 16) decoder.unknown();
  const bytes = Math.min(type.bits, 64) / 8;
  const split = (slots: Slot[]): Slot[] =>
    slots.flatMap((slot) => (type.bits > 64 ? [slot, slot + wordsInSlot] : slot));
  const [address, access] = [decoder.address(first, space), accessOf(space, size, true)];
  const targets = returns ? split(decoder.targets(0, type, count)) : [];
  const operands = split(decoder.sources(first + 1, type, count));
  const replacements = swap === 'cas' ? split(decoder.sources(first + 2, type, count)) : operands;
  const olds = operands.map((_, index) => storage.scratch(1 + index));
  const result = storage.scratch(0);

  const run = eachLaneInTurn((frame, lane) => {
    const { warp } = frame;
    const { machine } = warp;
    const [region, offset] = [machine.request.region(lane), machine.request.offset(lane)];
    if (!region.shadow)
      machine.fault(
        'invalid-atomic',
        `${deedOf(warp, lane, access)} atomically in ${region.name}, which has no atomics`,
      );
    if (returns) acquire(warp, lane, region, offset);
    checkRead(warp, lane, region, offset, size);
    olds.forEach((old, index) => loadPiece(frame, old, lane, region, offset + index * bytes, bytes, false));
    const matches = (old: Slot, index: number): boolean =>
      BigInt.asUintN(8 * bytes, frame.long(old, lane) ^ frame.long(at(operands, index), lane)) === 0n;
    let changes = false;
    if (swap !== 'cas' || olds.every(matches)) {
      for (const [index, operand] of replacements.entries()) {
        update?.(frame, lane, result, at(olds, index), operand, region);
        changes =
          storePiece(frame, update ? result : operand, lane, region, offset + index * bytes, bytes) ||
          changes;
      }
      checkWrite(warp, lane, region, offset, size, changes);
      publish(warp, lane, region, offset, publication);
    }
    if (returns && !changes) warp.polling.notePoll(lane, { operation, region, offset });
    targets.forEach((target, index) =>
      frame.setPair(target, lane, frame.int(at(olds, index), lane), frame.high(at(olds, index), lane)),
    );
  });
  return (frame, mask) => {
    frame.warp.machine.request.resolve(frame, mask, address, access);
    noteStores(frame, mask);
    run(frame, mask);
  };
}

export const atomicInstructions: InstructionTable = { atom: atomic, red: atomic };
