/** The catalogue of rule codes. Scripts depend on them, so a code is never renamed or removed. */
export const ruleSummaries = {
  syntax: 'The text cannot be read.',
  'undefined-symbol': 'A name is used but never defined.',
  'duplicate-definition': 'A name is defined twice.',
  'type-mismatch': 'An operand does not have the type that its instruction needs.',
  'ssa-dominance': 'A value is used on a path that does not define it.',
  'malformed-phi': 'A phi does not match the predecessors of its block.',

  'invalid-address-space': 'An address space is used for something that it cannot hold.',
  'invalid-addrspacecast': 'A pointer is converted between address spaces that do not convert.',
  'store-to-constant': 'Kernels cannot write constant memory.',
  'shared-pointer-escape': 'A shared address is kept where it outlives its block.',
  'shared-initializer': 'Shared memory cannot have an initial value.',
  'invalid-atomic': 'An atomic operation works on memory that has none.',

  'divergent-barrier': 'Only some threads of a block reach a barrier.',
  'wmma-ldm': 'The leading dimension of a WMMA load or store is too small or misaligned.',

  'unsupported-on-target': 'The chosen GPU lacks an operation.',
  'unsupported-construct': 'Warplens cannot translate a construct.',
  'input-limit': 'The input is past a limit of size or nesting.',
  'internal-error': 'Warplens itself failed.',
} as const;

export type RuleCode = keyof typeof ruleSummaries;
