import { typeNamed, type PtxType } from '../../assembly/types';
import { at } from '../../base/collections';
import { volumeOf } from '../launch/launch';
import { allLanes } from '../machine/lanes';
import { wordsInSlot, type Slot } from '../machine/registers';
import {
  clusterRankShift,
  firstGlobalWindow,
  kernelParameterStart,
  windows,
  type Space,
} from '../memory/region';
import { b32, type Decoder } from '../program/decoder';
import type { Execute } from '../program/routine';
import { bitTypes, eachLane, integerTypes, slotsOf, type InstructionTable } from './lanewise';

export const spaceNames: Readonly<Record<string, Space>> = {
  global: 'global',
  shared: 'shared',
  'shared::cta': 'shared',
  'shared::cluster': 'shared',
  local: 'local',
  const: 'const',
  param: 'param',
  'param::entry': 'param',
  'param::func': 'param',
};

/** Time passes by one for each warp instruction. Each entry divides it. */
const clocks = new Map([
  ...['%clock', '%clock64', '%globaltimer', '%globaltimer_lo'].map((name) => [name, 1] as const),
  ...['%clock_hi', '%globaltimer_hi'].map((name) => [name, 2 ** 32] as const),
]);

function copy(targets: readonly Slot[], sources: readonly Slot[]): Execute {
  const [target = 0, source = 0] = [targets[0], sources[0]];
  if (targets.length === 1) {
    const some = eachLane((frame, lane) =>
      frame.setPair(target, lane, frame.int(source, lane), frame.high(source, lane)),
    );
    return (frame, mask) => (mask === allLanes ? frame.copySlot(target, source) : some(frame, mask));
  }
  return eachLane((frame, lane) => {
    const values = sources.map((slot) => frame.long(slot, lane));
    targets.forEach((slot, index) => frame.setLong(slot, lane, at(values, index)));
  });
}

function pack(decoder: Decoder, type: PtxType, part: PtxType, count: number): Execute {
  const [target, parts] = [decoder.target(0, type), decoder.sources(1, part, count)];
  if (part.bits === 64) return copy([target, target + wordsInSlot], parts);
  if (type.bits > 64) decoder.unknown();
  const field = -1 >>> (32 - part.bits);
  return eachLane((frame, lane) => {
    let [low, high] = [0, 0];
    for (let index = 0; index < count; index++) {
      const shifted = (frame.int(parts[index] as Slot, lane) & field) << (index * part.bits);
      if (index * part.bits < 32) low |= shifted;
      else high |= shifted;
    }
    frame.setPair(target, lane, low, high);
  });
}

function unpack(decoder: Decoder, type: PtxType, part: PtxType, count: number): Execute {
  const [parts, source] = [decoder.targets(0, part, count), decoder.source(1, type)];
  if (part.bits === 64) return copy(parts, [source, source + wordsInSlot]);
  if (type.bits > 64) decoder.unknown();
  return eachLane((frame, lane) => {
    const low = frame.int(source, lane);
    const high = frame.high(source, lane);
    for (let index = 0; index < count; index++) {
      frame.setInt(parts[index] as Slot, lane, (index * part.bits < 32 ? low : high) >> (index * part.bits));
    }
  });
}

function movePredicate(decoder: Decoder): Execute {
  const [target, operand] = [decoder.predicateTarget(0), decoder.operand(1)];
  if (operand.kind === 'name' && operand.name === '%is_explicit_cluster') {
    return (frame, mask) =>
      frame.setPredicate(target, mask, volumeOf(frame.warp.machine.clusterSize) > 1 ? mask : 0);
  }
  const source = decoder.predicate(operand);
  return (frame, mask) => frame.setPredicate(target, mask, frame.predicate(source));
}

function move(decoder: Decoder): Execute {
  decoder.expectOperands(2);
  const vectorLength = decoder.lookUp({ v2: 2, v4: 4 });
  const type = decoder.type(`pred ${bitTypes} b128 ${integerTypes} f32 f64`);
  if (type.kind === 'predicate') return movePredicate(decoder);
  if (vectorLength)
    return copy(decoder.targets(0, type, vectorLength), decoder.sources(1, type, vectorLength));
  const [targetCount, sourceCount] = [decoder.elements(0).length, decoder.elements(1).length];
  const count = Math.max(targetCount, sourceCount);
  if (count > 1) {
    if (![2, 4].includes(count) || type.bits < 8 * count) decoder.expected('a vector of 2 or 4 whole bytes');
    return (sourceCount > 1 ? pack : unpack)(decoder, type, typeNamed(`b${type.bits / count}`), count);
  }
  const [target = 0] = decoder.targets(0, type, 1);
  const operand = decoder.operand(1);
  const period = operand.kind === 'name' ? clocks.get(operand.name) : undefined;
  if (period) {
    return eachLane((frame, lane) => {
      frame.warp.polling.interactions++;
      frame.setLong(target, lane, BigInt(Math.floor(frame.warp.machine.steps / period)));
    });
  }
  const [source = 0] = decoder.sources(1, type, 1);
  return type.bits > 64
    ? copy([target, target + wordsInSlot], [source, source + wordsInSlot])
    : copy([target], [source]);
}

/** An address of another space stays outside this one, so using it faults. */
function convertAddress(decoder: Decoder): Execute {
  const direction = decoder.has('to') ? -1 : 1;
  const space = decoder.choose(spaceNames);
  const type = decoder.type('u64');
  const [target, a] = slotsOf(decoder, type, [type]);
  const shift = space === 'global' ? 0 : direction * windows[space];
  return eachLane((frame, lane) =>
    frame.setPair(target, lane, frame.int(a, lane), frame.high(a, lane) + shift),
  );
}

function testSpace(decoder: Decoder): Execute {
  const spansCluster = decoder.has('shared::cluster');
  const space = spansCluster ? 'shared' : decoder.choose(spaceNames);
  decoder.expectOperands(2);
  const [target, a] = [decoder.predicateTarget(0), decoder.source(1, typeNamed('u64'))];
  return eachLane((frame, lane) => {
    const [low, high] = [frame.int(a, lane), frame.high(a, lane)];
    // The ISA puts the window of kernel parameters inside the global one.
    let isInside =
      space === 'global' ? high >= firstGlobalWindow || high === windows.param : high === windows[space];
    if (space === 'shared' && !spansCluster)
      isInside &&= [0, frame.warp.block.rank + 1].includes(low >> clusterRankShift);
    if (space === 'param') isInside &&= low >= kernelParameterStart;
    frame.setPredicate(target, 1 << lane, -isInside);
  });
}

function mapToBlock(decoder: Decoder): Execute {
  decoder.has('shared::cluster');
  const type = decoder.type('u32 u64');
  const [target, a, rank] = slotsOf(decoder, type, [type, b32]);
  return eachLane((frame, lane) => {
    const offset = frame.int(a, lane) & ((1 << clusterRankShift) - 1);
    frame.setPair(
      target,
      lane,
      offset | (Math.min(frame.uint(rank, lane) + 1, 127) << clusterRankShift),
      frame.high(a, lane),
    );
  });
}

function rankOfAddress(decoder: Decoder): Execute {
  decoder.has('shared::cluster');
  const [target, a] = slotsOf(decoder, b32, [decoder.type('u32 u64')]);
  return eachLane((frame, lane) => {
    frame.setInt(target, lane, (frame.int(a, lane) >> clusterRankShift || frame.warp.block.rank + 1) - 1);
  });
}

function allocate(decoder: Decoder): Execute {
  const type = decoder.type('u32 u64');
  decoder.has('local');
  decoder.expectOperands(2, 3);
  const [target, size] = [decoder.target(0, type), decoder.source(1, type)];
  const align = decoder.operands.length === 3 ? Math.max(8, decoder.integer(2)) : 8;
  return eachLane((frame, lane) => {
    const bytes = frame.uint(size, lane) + (type.bits === 64 ? 2 ** 32 * (frame.high(size, lane) >>> 0) : 0);
    frame.setPair(target, lane, frame.warp.stack.push(lane, bytes, align), 0);
  });
}

export const moveInstructions: InstructionTable = {
  mov: move,
  cvta: convertAddress,
  isspacep: testSpace,
  mapa: mapToBlock,
  getctarank: rankOfAddress,
  alloca: allocate,
  stacksave(decoder) {
    const [target] = slotsOf(decoder, decoder.type('u32 u64'), []);
    return eachLane((frame, lane) => frame.setPair(target, lane, frame.warp.stack.top(lane), 0));
  },
  stackrestore(decoder) {
    decoder.expectOperands(1);
    const top = decoder.source(0, decoder.type('u32 u64'));
    return eachLane((frame, lane) => frame.warp.stack.setTop(lane, frame.int(top, lane)));
  },
};
