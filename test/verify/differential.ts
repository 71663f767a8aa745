import { spawnSync } from 'node:child_process';
import { openDocument } from '../../server/src/engine';
import { mutate, seeded } from './mutations';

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

/** Mutates valid files, and asks both `opt` and the verifier about each result. */
export async function compareWithOpt(opt, texts, count, seed) {
  const random = seeded(seed);
  const result = { refused: 0, missed: [], falseErrors: [] };
  for (let round = 0; round < count; round++) {
    const { text, description } = mutate(texts[random(texts.length)], random);
    const { status, stderr } = spawnSync(opt, ['-passes=verify', '-disable-output'], {
      input: text,
      encoding: 'utf8',
      timeout: 20_000,
    });
    const [error] = refusedByLlvm((await openDocument(text)).diagnostics());
    if (status !== 0) result.refused++;
    if (status !== 0 && !error) result.missed.push(`${description}: ${stderr.split('\n')[0]}`);
    if (status === 0 && error) result.falseErrors.push(`${description}: ${error.message}`);
  }
  return result;
}
