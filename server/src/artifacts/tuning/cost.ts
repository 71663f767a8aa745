// A rough count of the cycles that one multiprocessor would spend on a launch. The weights are not fitted to any GPU.
import type { Counts } from '../../simulator/counts';
import type { Candidate } from './model';

const schedulers = 4;
/** A scheduler is kept busy by this many warps. */
const warpsToHideArithmetic = 2;
const memoryLatency = 400;
/** The requests that a warp has under way, for each stage of its pipeline. */
const requestsInFlight = 4;

export function costOf(counts: Counts, activeWarps: number, stages: number): number {
  const issuing = counts.warpInstructions / Math.min(schedulers, activeWarps / warpsToHideArithmetic);
  const moving = counts.globalSectors + counts.sharedRequests + counts.bankConflicts;
  const waiting = (counts.globalRequests * memoryLatency) / (activeWarps * requestsInFlight * stages);
  return Math.max(1, Math.round(issuing + moving + waiting));
}

/** The simulator does not see spills, so whatever spills less comes first. */
export const compareCandidates = (left: Candidate, right: Candidate): number =>
  left.spillBytes - right.spillBytes || left.cost - right.cost;

/** A smaller gain means nothing in so rough a model. */
const leastGain = 0.02;

export const isClearlyBetter = (candidate: Candidate, than: Candidate): boolean =>
  compareCandidates({ ...candidate, cost: candidate.cost / (1 - leastGain) }, than) < 0;
