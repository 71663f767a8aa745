import { FindingError, type Finding, type Note, type Severity } from '../../base/diagnostic';
import type { RuleCode } from '../../base/rule-codes';
import { coordinatesIn, type Dimensions, type Launch } from '../launch/launch';
import { Request } from '../memory/request';
import type { Program } from '../program/program';
import type { Operation } from '../program/routine';
import { emptyClock, type Clock } from '../races/clock';

export const machineLimits = {
  /** Registers, stacks and the records of the race detector. */
  memoryBytes: 2 ** 30,
  findings: 100,
  outputCharacters: 2 ** 23,
} as const;

export function noteAt(operation: Operation, message: string): Note {
  return { span: operation.instruction.span, message };
}

export function findingAt(
  operation: Operation,
  code: RuleCode,
  message: string,
  related: readonly Note[] = [],
  severity: Severity = 'error',
): Finding {
  return { code, severity, span: operation.instruction.span, message, related };
}

/** The state that all threads of a run share. */
export class Machine {
  /** The one that is executing. */
  operation: Operation;
  steps = 0;
  /** Stamps accesses; each synchronization moves it on. */
  time = 1;
  /** Counts changes to memory that another thread could be waiting for. */
  changes = 0;
  /** The stores that bulk copies and `wgmma` can see. */
  proxyFenced: Clock = emptyClock;
  memoryBytes = 0;
  heapBytes = 0;
  stdout = '';
  /** The lane that goes first in an atomic or a call to the library. */
  leadingLane = 0;
  /** The coordinates of each block, by its serial. */
  readonly startedBlocks: Dimensions[] = [];
  readonly request = new Request();
  /** By a key that stands for the cause, so that each is reported once. */
  readonly findings = new Map<string, Finding>();
  /** The keys, by `pairKey`, of operations whose conflict needs no second look. */
  readonly settledPairs = new Set<number>();

  constructor(
    readonly program: Program,
    readonly launch: Launch,
    readonly clusterSize: Dimensions,
  ) {
    this.operation = program.operationAt(0);
  }

  /** Gives a time that is at or after every access so far, and before every later one. */
  tick(): number {
    if (this.time === 2 ** 31 - 1) this.fault('input-limit', 'the run is too long to check for races');
    return this.time++;
  }

  reserveMemory(bytes: number): void {
    this.memoryBytes += bytes;
    if (bytes <= 0 || this.memoryBytes <= machineLimits.memoryBytes) return;
    const limit = machineLimits.memoryBytes / 2 ** 20;
    this.fault(
      'input-limit',
      `the run needs more than the simulator's ${limit} MiB; make the launch smaller`,
    );
  }

  /** Ends the run, at the operation that is executing. */
  fault(code: RuleCode, message: string, related?: readonly Note[]): never {
    throw new FindingError(findingAt(this.operation, code, message, related));
  }

  /** Records a finding after which the run can go on. */
  report(key: string, finding: Finding): void {
    if (!this.findings.has(key) && this.findings.size < machineLimits.findings)
      this.findings.set(key, finding);
  }

  blockName(serial: number): string {
    return `block (${this.startedBlocks[serial]?.join(',')})`;
  }

  /** `thread` is a warp's `firstThread` plus a lane. */
  threadName(thread: number): string {
    const coordinates = coordinatesIn(this.launch.block, thread & 1023);
    return `thread (${coordinates.join(',')}) of ${this.blockName(thread >> 10)}`;
  }
}
