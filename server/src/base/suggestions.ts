import { distance } from 'fastest-levenshtein';

/** The one candidate that a name is most likely a misspelling of. A tie suggests nothing. */
export function closestTo(name: string, candidates: Iterable<string>, mostEdits: number): string | undefined {
  let best: string | undefined;
  let least = mostEdits + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) > least) continue;
    const edits = distance(name, candidate);
    if (edits < least) [best, least] = [candidate, edits];
    else if (edits === least) best = undefined;
  }
  return best;
}
