// How the reader says that something is wrong, or not its own.
import { errorAt, FindingError, type Fix } from '../../base/diagnostic';
import type { RuleCode } from '../../base/rule-codes';
import type { Span } from '../../base/span';
import { closestTo } from '../../base/suggestions';
import type { Token } from '../../syntax/tile-statements';
import { changeTo } from '../model/fixes';

/** Thrown at text that is valid MLIR, but of neither dialect. */
export class Foreign extends Error {
  constructor(
    readonly span: Span,
    readonly what: string,
    /** The end of the message. */
    readonly advice = '',
  ) {
    super(what);
  }
}

export function fail(span: Span, code: RuleCode, message: string, fix?: Fix): never {
  throw new FindingError({ ...errorAt(span, code, message), fix });
}

export const quoted = (text: string): string => `\`${text.length > 60 ? `${text.slice(0, 60)}…` : text}\``;

/** The end of a message about a wrong name, and its fix. */
interface Suggestion {
  readonly advice: string;
  readonly fix?: Fix;
}

export const didYouMean = (span: Span, meant: string): Suggestion => ({
  advice: `; did you mean \`${meant}\`?`,
  fix: changeTo(span, meant),
});

export function suggestion(token: Token, candidates: Iterable<string>): Suggestion {
  const meant = closestTo(token.text, candidates, token.text.length > 4 ? 2 : 1);
  return meant ? didYouMean(token, meant) : { advice: '' };
}
