import type { Span } from '../base/span';
import { refuse } from './refusal';

/** ptxas reads `.align` as 32 bits, and LLVM allows one power of two more. */
export const greatestAlignment = 2 ** 31;

export function checkAlignment(align: number, span: Span): void {
  if (align > greatestAlignment)
    refuse(span, `PTX cannot align memory to more than ${greatestAlignment} bytes`);
}
