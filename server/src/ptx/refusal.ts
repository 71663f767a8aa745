import { errorAt, FindingError } from '../base/diagnostic';
import type { Span } from '../base/span';

export function refuse(span: Span, message: string): never {
  throw new FindingError(errorAt(span, 'unsupported-construct', message));
}
