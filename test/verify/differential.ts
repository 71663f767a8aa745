const codesOfLlvm = new Set([
  'syntax',
  'undefined-symbol',
  'duplicate-definition',
  'type-mismatch',
  'ssa-dominance',
  'malformed-phi',
  'invalid-ir',
  'intrinsic-signature',
]);

/** These codes cover both what LLVM refuses and what only a GPU does; the message tells which. */
const messagesOfLlvm =
  /change the address space|an address space is|^a `\w+` (cannot be|that fails)|must state its|accessed atomically|^`@llvm\.nvvm\.\w*mma\S+ (takes|gives|is declared)/;

/** The errors that `opt -passes=verify` should report too. */
export function refusedByLlvm(diagnostics) {
  return diagnostics.filter(
    ({ severity, code, message }) =>
      severity === 'error' && (codesOfLlvm.has(code) || messagesOfLlvm.test(message)),
  );
}
