import type { Rule } from '../rule';
import { addressSpaceCasts, castsOfLlvm } from './address-space-casts';
import { addressSpaceUses } from './address-space-uses';
import { divergentBarrier } from './divergent-barrier';
import { sharedVariables } from './shared-variables';
import { ssaForm } from './ssa-form';
import { storeToConstant } from './store-to-constant';
import { wmmaLeadingDimension } from './wmma-ldm';

export const rules: readonly Rule[] = [
  ssaForm,
  castsOfLlvm,
  addressSpaceUses,
  addressSpaceCasts,
  storeToConstant,
  sharedVariables,
  divergentBarrier,
  wmmaLeadingDimension,
];
