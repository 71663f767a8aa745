// The package's main entry loads its parts in a way that a bundler cannot follow.
import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import { errorAt, FindingError } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { textAnchor } from '../../base/text-anchor';
import type { JsonPath } from './launch';

const deepestNesting = 64;
const options = { allowTrailingComma: true };

function refuse(text: string, start: number, length: number, message: string): never {
  const span = { anchor: textAnchor(text), start, end: start + length };
  throw new FindingError(errorAt(span, 'invalid-launch', message));
}

/** Throws at the first fault, before the recursive parser can run out of stack. */
function checkSyntax(text: string): void {
  let depth = 0;
  const open = (offset: number): void => {
    if (++depth > deepestNesting) refuse(text, offset, 1, 'the launch file is nested too deeply');
  };
  const close = (): void => void depth--;
  const onError = (error: ParseError['error'], offset: number, length: number): void => {
    const reason = printParseErrorCode(error).replace(/(?<=.)[A-Z]/g, ' $&');
    refuse(text, offset, length, `the launch file is not valid JSON: ${reason.toLowerCase()}`);
  };
  visit(
    text,
    { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close, onError },
    options,
  );
}

/** Reads JSON that may hold comments and trailing commas. Throws `FindingError`. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    checkSyntax(text);
    return parse(text, [], options);
  }
}

/** The place of the value at `path`: a literal, or the bracket that opens it. */
export function spanOfPath(text: string, path: JsonPath): Span {
  let span: Span = { anchor: textAnchor(text), start: 0, end: 0 };
  const consider = (
    start: number,
    length: number,
    _line: number,
    _column: number,
    pathHere: () => JsonPath,
  ): void => {
    const here = pathHere();
    if (here.length > deepestNesting) throw new RangeError('nested too deeply');
    if (here.every((step, index) => step === path[index])) span = { ...span, start, end: start + length };
  };
  try {
    visit(
      text,
      {
        onObjectBegin: consider,
        onArrayBegin: consider,
        onLiteralValue: (_, ...place) => consider(...place),
      },
      options,
    );
  } catch (error) {
    // Endless nesting leaves the nearest place found so far.
    if (!(error instanceof RangeError)) throw error;
  }
  return span;
}
