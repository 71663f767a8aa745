import type { Atomicity, Ordering } from '../../ir/instructions';
import type { Builder } from './builder';

/** A scope of the whole block is the narrowest that PTX has. */
const scopes: ReadonlyMap<string, string> = new Map([
  ['', 'sys'],
  ['device', 'gpu'],
  ['cluster', 'cluster'],
  ['block', 'cta'],
  ['singlethread', 'cta'],
]);

function scopeOf(code: Builder, { scope = '' }: Atomicity): string {
  // Where there are no clusters, the whole GPU includes every thread that could be meant.
  if (scope === 'cluster' && code.sm < 90) return 'gpu';
  return scopes.get(scope) ?? code.refuse(`PTX has no scope "${scope}"`);
}

const acquires = (ordering: Ordering): boolean => ['acquire', 'acq_rel', 'seq_cst'].includes(ordering);
const releases = (ordering: Ordering): boolean => ['release', 'acq_rel', 'seq_cst'].includes(ordering);

export function strongest(first: Ordering, second: Ordering): Ordering {
  if (first === 'seq_cst' || second === 'seq_cst') return 'seq_cst';
  if (!acquires(second)) return first;
  return releases(first) ? 'acq_rel' : 'acquire';
}

export function fence(code: Builder, atomicity: Atomicity): void {
  const scope = scopeOf(code, atomicity);
  const strength = atomicity.ordering === 'seq_cst' ? 'sc' : 'acq_rel';
  code.emit(
    code.sm >= 70 ? `fence.${strength}.${scope}` : `membar.${scope === 'gpu' ? 'gl' : scope}`,
    [],
    [],
  );
}

/** The modifiers of an access that is atomic but orders nothing. */
export function relaxedSemantics(code: Builder, atomicity: Atomicity): string {
  return code.sm >= 70 ? `.relaxed.${scopeOf(code, atomicity)}` : '.volatile';
}

/** Puts the fences around an atomic access, and hands it the modifiers for its ordering and scope. */
export function ordered<T>(
  code: Builder,
  atomicity: Atomicity,
  kind: 'ld' | 'st' | 'atom',
  access: (semantics: string) => T,
): T {
  const { ordering } = atomicity;
  const scope = scopeOf(code, atomicity);
  if (code.sm >= 70) {
    if (ordering === 'seq_cst') fence(code, atomicity);
    const sequential = kind === 'st' ? 'release' : 'acquire';
    const strength =
      ordering === 'seq_cst' ? sequential : acquires(ordering) || releases(ordering) ? ordering : 'relaxed';
    return access(`.${strength}.${scope}`);
  }
  if (releases(ordering)) fence(code, atomicity);
  const result = access(kind !== 'atom' ? '.volatile' : code.sm >= 60 ? `.${scope}` : '');
  if (acquires(ordering) && kind !== 'st') fence(code, atomicity);
  return result;
}
