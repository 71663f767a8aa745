import type { Operation } from '../program/routine';
import { settleBarrier, settleClusterBarrier, settleWarpAtBarrier } from './barriers';
import { settleCollectives } from './collectives';
import { leaveFrame, type Frame } from './frame';
import { allLanes, countBits, maskText, type LaneMask } from './lanes';
import type { Strand, Warp } from './warp';

/** After this many turns, lanes in an endless-looking loop let the rest of their warp run. */
const mostSplitTurns = 200;

/** Holds `strand` at an operation for the whole warp, until the other lanes come. */
function gather(warp: Warp, strand: Strand, operation: Operation, mask: LaneMask): void {
  const { machine } = warp;
  if (warp.live !== allLanes || mask !== strand.mask) {
    const present = maskText(mask === strand.mask ? warp.live : mask);
    machine.fault(
      'divergent-warp-op',
      `${operation.name} needs all 32 lanes, but ${warp.name} brings only ${present}`,
    );
  }
  strand.pc = operation.pc;
  strand.wait = { kind: 'gather', operation };
  warp.absorbInto(strand);
  if (strand.mask === allLanes) strand.wait = undefined;
}

/** Runs until the lanes branch, wait or meet others. This is the simulator's inner loop. */
function runStrand(warp: Warp, strand: Strand): void {
  const { machine } = warp;
  const { frame, mask: lanes } = strand;
  const { operations } = frame.routine;
  const threads = countBits(lanes);
  const meetingPc = warp.strands.length > 1 ? warp.meetingPc(strand) : -1;
  let { pc } = strand;
  do {
    const operation = operations[pc++] as Operation;
    const { guard, counts } = operation;
    const mask = guard ? lanes & frame.predicate(guard) : lanes;
    machine.operation = operation;
    if (operation.needsWholeWarp && mask !== allLanes && mask !== 0)
      return gather(warp, strand, operation, mask);
    machine.steps += operation.cost;
    counts.warpInstructions++;
    counts.threadInstructions += threads;
    if (mask === 0) continue;
    if (operation.isControl) {
      strand.pc = pc;
      return operation.execute(frame, mask);
    }
    operation.execute(frame, mask);
  } while (pc !== meetingPc);
  strand.pc = pc;
}

/** Runs a warp until the machine has taken `lastStep` steps, or all its lanes wait. Says whether any ran. */
export function runTurn(warp: Warp, lastStep: number): boolean {
  const { machine } = warp;
  for (const strand of warp.strands) if (strand.wait?.kind === 'doze') strand.wait = undefined;
  warp.splitTurns = warp.strands.length > 1 ? warp.splitTurns + 1 : 0;
  if (warp.splitTurns % mostSplitTurns === mostSplitTurns - 1) {
    const hog = warp.nextStrand();
    if (hog && warp.strands.some((other) => other !== hog && !other.wait)) {
      hog.wait = { kind: 'doze', changes: machine.changes };
    }
  }
  let ran = false;
  while (machine.steps < lastStep) {
    const strand = warp.nextStrand();
    if (!strand) break;
    runStrand(warp, strand);
    ran = true;
  }
  return ran;
}

/** Ends threads. Nobody waits for a thread that has exited. */
export function exitLanes(frame: Frame, mask: LaneMask): void {
  const { warp } = frame;
  const { block } = warp;
  const strand = warp.strandOf(mask);
  warp.strands = warp.strands.filter((other) => other !== strand);
  for (let open: Frame | undefined = frame; open; open = open.site?.caller) leaveFrame(open, mask);
  warp.copies.finishAll(mask);
  warp.live &= ~mask;
  if (warp.live === 0) {
    block.liveWarps--;
    block.barriers.forEach((_, id) => settleBarrier(block, id));
  } else {
    settleCollectives(warp);
    settleWarpAtBarrier(warp);
  }
  settleClusterBarrier(block.cluster);
}
