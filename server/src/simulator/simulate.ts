import type { PtxInstruction, PtxModule } from '../assembly/model';
import { FindingError, type Finding } from '../base/diagnostic';
import type { RuleCode } from '../base/rule-codes';
import type { Counts } from './counts';
import { readElements, type ElementType } from './launch/elements';
import { fitLaunch } from './launch/fit';
import { ownBuffer, type Launch } from './launch/launch';
import { Machine } from './machine/machine';
import { runGrid, type Schedule } from './machine/scheduler';
import { Program } from './program/program';
import { refuseAt } from './program/refusal';

export interface BufferResult {
  /** The argument's place in the launch's `args`. */
  readonly index: number;
  /** Whose it is, if the kernel spans ranks. */
  readonly rank?: number;
  readonly type: ElementType;
  /** As in a launch file: 64-bit integers and non-finite floats are strings. */
  readonly values: readonly (number | string)[];
}

export interface Outcome {
  readonly completed: boolean;
  readonly buffers: readonly BufferResult[];
  /** The same buffers as bytes, by argument. */
  readonly memory: ReadonlyMap<number, Uint8Array>;
  readonly stdout: string;
  readonly findings: readonly Finding[];
  /** The instructions that ran. */
  readonly executed: readonly { readonly instruction: PtxInstruction; readonly counts: Counts }[];
}

const brokenSynchronization: readonly RuleCode[] = ['divergent-barrier', 'invalid-member-mask'];
const consequences: readonly RuleCode[] = ['shared-race', 'global-race', 'uninitialized-read'];

/** One cause gets one code: a broken barrier explains the races that it should have prevented. */
function withoutConsequences(findings: readonly Finding[]): readonly Finding[] {
  const isExplained = findings.some(
    ({ code, severity }) => severity === 'error' && brokenSynchronization.includes(code),
  );
  return isExplained ? findings.filter(({ code }) => !consequences.includes(code)) : findings;
}

/**
 * Runs a launch. A fault of the run is part of the outcome. If nothing can run, it throws `LaunchError` for a
 * launch that does not fit, or `FindingError` for PTX that it cannot load.
 */
export function simulate(module: PtxModule, launch: Launch, schedule: Schedule): Outcome {
  const { kernel, cluster } = fitLaunch(module, launch);
  if (module.addressSize !== 64) {
    refuseAt(kernel.span, 'unsupported-construct', 'the simulator runs only PTX with .address_size 64');
  }
  const program = new Program(module, kernel, launch);
  const machine = new Machine(program, launch, cluster);
  const stoppers: Finding[] = [];
  try {
    runGrid(machine, schedule);
  } catch (error) {
    if (!(error instanceof FindingError)) throw error;
    stoppers.push(error.finding);
  }
  return {
    completed: stoppers.length === 0,
    buffers: launch.args.flatMap((argument, index) => {
      const [region, type] = [program.buffers.get(index), ownBuffer(argument)?.type];
      if (!region || !type) return [];
      return { index, type, values: readElements(type, region.bytes.subarray(0, region.size)) };
    }),
    memory: new Map([...program.buffers].map(([index, { bytes, size }]) => [index, bytes.subarray(0, size)])),
    stdout: machine.stdout,
    findings: withoutConsequences([...machine.findings.values(), ...stoppers]),
    executed: program.operations.filter(({ cost, counts }) => cost > 0 && counts.warpInstructions > 0),
  };
}
