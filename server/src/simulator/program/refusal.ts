import { errorAt, FindingError } from '../../base/diagnostic';
import type { RuleCode } from '../../base/rule-codes';
import type { Span } from '../../base/span';

/** Abandons the loading of a program. */
export function refuseAt(span: Span, code: RuleCode, message: string): never {
  throw new FindingError(errorAt(span, code, message));
}
