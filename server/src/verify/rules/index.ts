import type { Rule } from '../rule';
import { addressSpaceCasts, castsOfLlvm } from './address-space-casts';
import { addressSpaceUses } from './address-space-uses';
import { asmConstraints } from './asm-constraints';
import { attributes } from './attributes';
import { barrierOperands } from './barrier-operands';
import { callSignatures } from './call-signatures';
import { divergenceMetadata } from './divergence-metadata';
import { divergentBarrier } from './divergent-barrier';
import { intrinsicSignatures, nvvmIntrinsicCalls } from './intrinsic-calls';
import { kernels } from './kernels';
import { linkage } from './linkage';
import { memoryLimits } from './memory-limits';
import { misalignedAccess } from './misaligned-access';
import { missingConvergent } from './missing-convergent';
import { atomicsOnNvptx, orderingsOfLlvm } from './orderings';
import { outOfBounds } from './out-of-bounds';
import { pointerEscape } from './pointer-escape';
import { renamedSymbol } from './renamed-symbol';
import { sharedRace } from './shared-race';
import { sharedVariables } from './shared-variables';
import { ssaForm } from './ssa-form';
import { storeToConstant } from './store-to-constant';
import { targetFeatures } from './target-features';
import { warpOperations } from './warp-operations';
import { wmmaAlignment } from './wmma-alignment';
import { wmmaFragments } from './wmma-fragment';
import { wmmaLeadingDimension } from './wmma-ldm';

/** Where two rules report one code at one place, the earlier is heard. */
export const rules: readonly Rule[] = [
  // Well-formed IR
  ssaForm,
  linkage,
  attributes,
  asmConstraints,
  castsOfLlvm,
  orderingsOfLlvm,
  intrinsicSignatures,

  // Memory
  addressSpaceUses,
  addressSpaceCasts,
  storeToConstant,
  sharedVariables,
  pointerEscape,
  memoryLimits,
  misalignedAccess,
  outOfBounds,

  // Synchronization
  barrierOperands,
  divergentBarrier,
  warpOperations,
  missingConvergent,
  divergenceMetadata,
  atomicsOnNvptx,
  sharedRace,

  // Tensor cores
  wmmaLeadingDimension,
  wmmaAlignment,
  wmmaFragments,

  // Target
  callSignatures,
  nvvmIntrinsicCalls,
  targetFeatures,
  kernels,
  renamedSymbol,
];
