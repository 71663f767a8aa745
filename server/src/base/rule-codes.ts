/** The catalogue of rule codes. Scripts depend on them, so a code is never renamed or removed. */
export const ruleSummaries = {
  syntax: 'The text cannot be read.',
  'undefined-symbol': 'A name is used but never defined.',
  'duplicate-definition': 'A name is defined twice.',
  'type-mismatch': 'An operand does not have the type that its instruction needs.',
  'ssa-dominance': 'A value is used on a path that does not define it.',
  'invalid-ir': 'An attribute, linkage or other construct is used where LLVM forbids it.',
  'malformed-phi': 'A phi does not match the predecessors of its block.',

  'invalid-address-space': 'An address space is used for something that it cannot hold.',
  'invalid-addrspacecast': 'A pointer is converted between address spaces that do not convert.',
  'store-to-constant': 'Kernels cannot write constant memory.',
  'shared-pointer-escape': 'A shared address is kept where it outlives its block.',
  'shared-initializer': 'Shared memory cannot have an initial value.',
  'shared-memory-limit': 'A kernel has more static shared memory than a block can.',
  'invalid-atomic': 'An atomic operation has a memory, type, ordering or scope that it cannot have.',
  'misaligned-access': 'An address is not a multiple of the alignment that its access needs.',
  'out-of-bounds': 'An access falls outside the memory that it may touch.',

  'divergent-barrier': 'Only some threads of a block reach a barrier.',
  'divergent-warp-op': 'Only some of the lanes that a warp operation needs reach it.',
  'invalid-member-mask': 'A member mask leaves out a lane that executes the operation.',
  'invalid-barrier': 'A barrier has a wrong number or count, or was never initialized.',
  'invalid-fence': 'A fence has an ordering or scope that does not exist.',
  'missing-convergent': 'Code that synchronizes is not marked `convergent`, so an optimizer may copy it.',
  'divergence-metadata': 'The optional `!divergent` marks state something false.',
  'shared-race': 'Two threads touch one shared address with nothing to order them.',
  'async-copy-hazard': 'Data is used before its asynchronous copy has been waited for.',
  'wmma-ldm': 'The leading dimension of a WMMA load or store is too small or misaligned.',
  'wmma-alignment': 'The pointer of a WMMA load or store is misaligned, or differs between lanes.',
  'wmma-fragment': 'A matrix fragment does not fit the operation that it is given to.',

  'tile-shape': 'The shape of a tile does not fit its op, or is no power of two.',
  'numerics-policy': 'A matrix multiply sums in a type that its inputs or their policy do not allow.',
  'backend-gap': 'Tile IR is valid, but cannot be lowered for the target.',
  'collective-participation': 'Some ranks of a group do not make a collective call.',

  'bank-conflict': 'Lanes of a warp want different words of one bank of shared memory.',
  'uncoalesced-access': 'A warp touches far more sectors of global memory than its data needs.',
  'generic-access': 'A compiled access goes through a generic address.',
  'accidental-f64': 'A float is widened, computed on and narrowed again.',
  'local-array': 'An index that is known only at run time keeps an array in local memory.',
  'narrow-offset': 'A 32-bit product of a block index and a size becomes an address.',
  'ptxas-note': 'ptxas says that it had to give up speed.',
  'register-spill': 'A kernel has more live values than registers.',

  'uninitialized-read': 'A run read shared memory that no thread had written.',
  'global-race': 'In a run, two threads touched one global address with nothing to order them.',
  deadlock: 'In a run, every thread waits for something that cannot happen.',
  'step-limit': 'A run used up its budget of instructions.',
  trap: 'A run executed a trap, or failed an assertion.',
  'invalid-launch': 'A launch file cannot be read, or does not fit its kernel.',

  'unknown-intrinsic': 'No compiler knows an intrinsic of this name.',
  'intrinsic-signature': 'An intrinsic is called with the wrong operands or result.',
  'invalid-kernel': 'A kernel cannot be assembled or launched as it is declared.',
  'consumer-mismatch': 'The chosen libNVVM or LLVM cannot read or compile a construct.',
  'renamed-symbol': 'An exported name is not legal in PTX, and changes.',
  'unsupported-on-target': 'The chosen GPU lacks an operation.',
  'unsupported-construct': 'Warplens cannot translate a construct.',
  'input-limit': 'The input is past a limit of size or nesting.',
  'internal-error': 'Warplens itself failed.',
} as const;

export type RuleCode = keyof typeof ruleSummaries;

export function isRuleCode(text: string): text is RuleCode {
  return Object.hasOwn(ruleSummaries, text);
}
