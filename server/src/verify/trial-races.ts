// Without `reqntid`, an address made of `ntid` or `tid.y` is unknown. Such a kernel is tried in ordinary blocks.
import { controlFlowOf } from '../analysis/control-flow';
import { someThreads } from '../analysis/threads/active-threads';
import { invocationWithLaunch } from '../analysis/threads/invocation';
import { launchOfShape } from '../analysis/threads/launch';
import { findPhases, type Phases } from '../analysis/threads/phases';
import { isExact } from '../analysis/threads/value';
import { getOrCreate } from '../base/collections';
import { accessedPointer, type Instruction } from '../ir/instructions';
import { isKernel, type Dimensions } from '../ir/module';
import { solePointee } from './pointers';
import { findRaces, type Race, type Scene } from './races';

export interface TrialRace extends Race {
  readonly shape: Dimensions;
}

/** The first of each is one warp, where a warp barrier is enough. */
// prettier-ignore
const rows: readonly Dimensions[] = [[32, 1, 1], [64, 1, 1], [256, 1, 1]];
// prettier-ignore
const tiles: readonly Dimensions[] = [[8, 4, 1], [32, 8, 1], [16, 16, 1]];

interface Uses {
  reads: boolean;
  writes: boolean;
  isVague: boolean;
}

/** A trial is dear, so it needs a variable that is read and written in one phase, at some address that is not known. */
function isWorthTrying(phases: Phases, { invocation, program }: Scene): boolean {
  const { loops } = program.get(controlFlowOf, invocation.fn);
  const phasesOf = (access: Instruction, own: number): number[] => [
    own,
    // The start of a trip continues the end of the one before.
    ...loops
      .loopsAround(access.parent)
      .filter(({ header }) => phases.atStart.get(header)?.block === own)
      .flatMap((loop) => loop.header.predecessors.filter((block) => loops.contains(loop, block)))
      .flatMap((latch) => phases.atEnd.get(latch)?.block ?? []),
  ];
  const byObject = new Map<unknown, Map<number, Uses>>();
  for (const [access, { block }] of phases.before) {
    const operand = accessedPointer(access);
    const pointer = operand && invocation.valueAt(operand, access);
    if (!pointer) continue;
    const byPhase = getOrCreate(byObject, solePointee(pointer)?.object, () => new Map<number, Uses>());
    for (const phase of phasesOf(access, block)) {
      const uses = getOrCreate(byPhase, phase, () => ({ reads: false, writes: false, isVague: false }));
      uses[access.opcode === 'load' ? 'reads' : 'writes'] = true;
      uses.isVague ||= !isExact(pointer);
      if (uses.reads && uses.writes && uses.isVague) return true;
    }
  }
  return false;
}

/** Threads that write one address, or share what was meant as a slot of their own, show only that the block is wrong. */
function isConvincing({ earlier, later }: Race): boolean {
  const isOwnSlot =
    earlier.pointer.offset === later.pointer.offset && later.pointer.lanes?.equals(earlier.pointer.lanes);
  return earlier.writes !== later.writes && !isOwnSlot;
}

function racesInBlock(shape: Dimensions, accesses: readonly Instruction[], root: Scene): TrialRace[] {
  const { program } = root;
  const invocation = invocationWithLaunch(root.invocation.fn, launchOfShape(shape), program);
  const scene: Scene = {
    invocation,
    program,
    activeIn: (block) => invocation.activeIn(block) ?? someThreads,
  };
  const reached = accesses.filter(({ parent }) => invocation.activeIn(parent));
  return findRaces(findPhases(invocation, program, new Set(reached)), scene)
    .filter(isConvincing)
    .map((race) => ({ ...race, shape }));
}

/** The races of those variables that have one in every block tried. */
export function findTrialRaces(phases: Phases, root: Scene): TrialRace[] {
  const { fn, launch } = root.invocation;
  if (launch.shape || !isKernel(fn) || !isWorthTrying(phases, root)) return [];
  const accesses = [...phases.before.keys()];
  let races: TrialRace[] | undefined;
  for (const shape of launch.isOrdered ? rows : tiles) {
    if (races?.length === 0 || shape[0] * shape[1] > launch.threads) break;
    const suspects = races?.map(({ later }) => later.object);
    races = racesInBlock(shape, accesses, root).filter(
      ({ later }) => suspects?.includes(later.object) ?? true,
    );
  }
  return races ?? [];
}
