// `npm run generate` writes this file; see "Changing it" in docs/architecture.md.
import type { Rule } from '../rule';
import { castsOfLlvm, addressSpaceCasts } from './address-space-casts';
import { addressSpaceUses } from './address-space-uses';
import { asmConstraints } from './asm-constraints';
import { barrierOperands } from './barrier-operands';
import { callSignatures } from './call-signatures';
import { divergenceMetadata } from './divergence-metadata';
import { divergentBarrier } from './divergent-barrier';
import { nvvmIntrinsicCalls, intrinsicSignatures } from './intrinsic-calls';
import { kernels } from './kernels';
import { linkage } from './linkage';
import { memoryLimits } from './memory-limits';
import { misalignedAccess } from './misaligned-access';
import { missingConvergent } from './missing-convergent';
import { misusedAttributes } from './misused-attributes';
import { orderingsOfLlvm, atomicsOnNvptx } from './orderings';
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

/** Where two rules report one code at one place, the earlier is heard: general rules first, and then by file. */
export const rules: readonly Rule[] = [
  castsOfLlvm,
  addressSpaceCasts,
  addressSpaceUses,
  asmConstraints,
  barrierOperands,
  callSignatures,
  divergenceMetadata,
  divergentBarrier,
  nvvmIntrinsicCalls,
  intrinsicSignatures,
  kernels,
  linkage,
  memoryLimits,
  misalignedAccess,
  missingConvergent,
  misusedAttributes,
  orderingsOfLlvm,
  atomicsOnNvptx,
  outOfBounds,
  pointerEscape,
  renamedSymbol,
  sharedRace,
  sharedVariables,
  ssaForm,
  storeToConstant,
  targetFeatures,
  warpOperations,
  wmmaAlignment,
  wmmaFragments,
  wmmaLeadingDimension,
].sort((left, right) => Number(!left.isGeneral) - Number(!right.isGeneral));
