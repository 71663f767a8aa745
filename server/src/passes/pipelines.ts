// The table of contents of the optimizer.
import { combineInstructions } from './combine';
import { moveGenericVariables } from './gpu/generic-to-nvvm';
import { inferAddressSpaces, remarkOnGenericAccesses } from './gpu/infer-spaces';
import { copyWrittenArguments, lowerAllocas, lowerKernelArguments } from './gpu/lower-pointers';
import { markReadOnlyLoads } from './gpu/read-only-loads';
import { answerReflection } from './gpu/reflect';
import { boundRegisters } from './gpu/register-ranges';
import { specializeForSpaces } from './gpu/specialize';
import { splitOffsets } from './gpu/split-offsets';
import { vectorizeAccesses } from './gpu/vectorize';
import { deleteLoops } from './loops/delete';
import { hoistInvariants } from './loops/licm';
import { promoteLoopMemory } from './loops/promote-memory';
import { rotateLoops } from './loops/rotate';
import { simplifyLoops } from './loops/simplify';
import { reduceStrength } from './loops/strength-reduction';
import { unrollFully } from './loops/unroll-fully';
import { unrollPartly } from './loops/unroll-partly';
import { unswitchLoops } from './loops/unswitch';
import { inferAttributes } from './module/attributes';
import { eliminateDeadGlobals } from './module/global-dce';
import { optimizeGlobals } from './module/global-opt';
import { inlineFunctions } from './module/inline';
import { linkLibdevice } from './module/link';
import type { Followed, FunctionStep, Pass, Pipeline } from './pass';
import { eliminateDeadCode } from './scalar/adce';
import { correlateValues } from './scalar/correlate';
import { eliminateDeadStores } from './scalar/dse';
import { eliminateCommonValues, numberValuesAndLoads } from './scalar/gvn';
import { layOutBlocks } from './scalar/layout';
import { lowerMemcpy } from './scalar/lower-memcpy';
import { pairDivisions } from './scalar/pair-divisions';
import { promoteAllocas } from './scalar/promote';
import { reassociate } from './scalar/reassociate';
import { propagateConstants } from './scalar/sccp';
import { simplifyControlFlow } from './scalar/simplify-cfg';
import { sinkValues } from './scalar/sink';
import { splitAllocas } from './scalar/sroa';
import { threadJumps } from './scalar/thread-jumps';
import type { Level } from './workspace';

const followed = (pass: Followed['pass'], then: readonly FunctionStep[], rounds = 1): Followed => ({
  kind: 'followed',
  pass,
  then,
  rounds,
});

/** Each of the two leaves work for the other. */
const tidy: readonly FunctionStep[] = [
  combineInstructions,
  followed(simplifyControlFlow, [combineInstructions], 3),
];

/** Callees have been through this before they are inlined, so their sizes are their real ones. */
const intoSsa: readonly FunctionStep[] = [
  answerReflection,
  // Arms that reflection has ruled out must go before their calls are inlined.
  splitAllocas,
  followed(simplifyControlFlow, []),
  // A pointer to a function that was kept in a variable is a direct call now.
  followed(inlineFunctions, [simplifyControlFlow, splitAllocas]),
  copyWrittenArguments,
  boundRegisters,
  eliminateCommonValues,
  ...tidy,
  followed(splitAllocas, tidy),
];

const simplify: readonly FunctionStep[] = [
  ...intoSsa,
  followed(threadJumps, tidy, 2),
  followed(correlateValues, tidy),
  // Loads are hoisted only from loops that are known to run, which rotation shows.
  followed(rotateLoops, tidy),
  hoistInvariants,
  // Unrolling makes indices constant, which frees arrays, which can make the next loop countable.
  followed(unrollFully, [simplifyControlFlow, splitAllocas, eliminateCommonValues, ...tidy, splitAllocas], 3),
  followed(lowerMemcpy, [splitAllocas]),
  numberValuesAndLoads,
  propagateConstants,
  ...tidy,
];

const refine: readonly FunctionStep[] = [
  followed(threadJumps, tidy),
  correlateValues,
  hoistInvariants,
  followed(promoteLoopMemory, [numberValuesAndLoads]),
  followed(unswitchLoops, [simplifyControlFlow, hoistInvariants]),
  followed(eliminateDeadStores, [splitAllocas]),
  eliminateDeadCode,
  followed(deleteLoops, [eliminateDeadCode]),
  ...tidy,
];

/** A later round of inlining would undo what these say of each pointer. */
const placePointers: readonly FunctionStep[] = [lowerAllocas, lowerKernelArguments, inferAddressSpaces];

/** These shape the code for the back end, and lose the flags that the passes before them reason with. */
const lower: readonly FunctionStep[] = [
  // It follows each pointer back to its argument, which a pointer that a loop advances would hide.
  markReadOnlyLoads,
  followed(unrollPartly, [
    simplifyControlFlow,
    eliminateCommonValues,
    combineInstructions,
    numberValuesAndLoads,
  ]),
  vectorizeAccesses,
  splitOffsets,
  pairDivisions,
  combineInstructions,
  eliminateCommonValues,
  hoistInvariants,
  reduceStrength,
  combineInstructions,
  reassociate,
  hoistInvariants,
  eliminateCommonValues,
  eliminateDeadCode,
  ...tidy,
  sinkValues,
];

const finish: readonly FunctionStep[] = [layOutBlocks, remarkOnGenericAccesses];

const full: Pipeline = [
  linkLibdevice,
  eliminateDeadGlobals,
  moveGenericVariables,
  [...simplify, ...refine, inferAttributes],
  eliminateDeadGlobals,
  optimizeGlobals,
  placePointers,
  specializeForSpaces,
  [...lower, ...finish],
  eliminateDeadGlobals,
];

/** O2 and O3 differ in the limits that the passes read from the level. */
export const pipelines: Readonly<Record<Level, Pipeline>> = {
  0: [linkLibdevice],
  1: [
    linkLibdevice,
    eliminateDeadGlobals,
    moveGenericVariables,
    [...simplify, eliminateDeadCode, inferAttributes],
    [...placePointers, markReadOnlyLoads, ...tidy, ...finish],
    eliminateDeadGlobals,
  ],
  2: full,
  3: full,
};

export const checkingPipeline: Pipeline = [
  eliminateDeadGlobals,
  [...simplify, inferAttributes],
  eliminateDeadGlobals,
];

/** What libdevice needs even at O0, since its arms for other GPUs would not assemble. */
export const libraryCleanup: readonly FunctionStep[] = [
  answerReflection,
  splitAllocas,
  ...tidy,
  layOutBlocks,
];

function passesIn(steps: readonly (Pass | Followed | readonly FunctionStep[])[]): Pass[] {
  return steps.flatMap((step) =>
    !('kind' in step)
      ? passesIn(step)
      : step.kind === 'followed'
        ? [step.pass, ...passesIn(step.then)]
        : [step],
  );
}

export const allPasses: readonly Pass[] = [...new Set([...passesIn(full), promoteAllocas, simplifyLoops])];
