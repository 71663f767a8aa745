// Compilers write the same few statements over and over, with other names and numbers. With those blanked
// out, a statement is a shape, and one parse of a shape gives the trees of all that have it.
import type { SyntaxNode } from './nodes';

/** Each is a whole token of grammars/llvm, or its end, and any other of its kind would parse the same. */
const blanks = new RegExp(
  [
    String.raw`[%@](?:\d+|[-a-zA-Z$._][-\w$.]*)`,
    String.raw`![-\w$.\\]+`,
    String.raw`(?<=[ ([<])-?\d+(?=[ ,)\]>]|$)`,
    String.raw`"[^"]*"`,
    String.raw`;[^\r\n]*`,
    String.raw`^[-\w$.]+(?=:)`,
  ].join('|'),
  'g',
);

function fillerFor(firstCharacter: string): string {
  switch (firstCharacter) {
    case '%':
      return '%0';
    case '@':
      return '@0';
    case '!':
      return '!0';
    case '"':
      return '""';
    case ';':
      return ';';
    default:
      return '0';
  }
}

export interface Shaped {
  readonly shape: string;
  /** For each blank, where it ends in the shape, and then where it ends in the text. */
  readonly ends: readonly number[];
}

export function shapeOf(text: string): Shaped {
  const ends: number[] = [];
  // A quote or semicolon means nothing inside a block comment or a summary.
  if (text.includes('/*') || text.includes('^')) return { shape: text, ends };
  let shape = '';
  let copied = 0;
  for (let blank; (blank = blanks.exec(text));) {
    shape += text.slice(copied, blank.index) + fillerFor(text.charAt(blank.index));
    copied = blanks.lastIndex;
    ends.push(shape.length, copied);
  }
  return { shape: shape + text.slice(copied), ends };
}

/** Turns the trees of a shape into those of a text that has it. */
export function fillIn(trees: readonly SyntaxNode[], { ends }: Shaped, text: string): SyntaxNode[] {
  let passed = 0;
  let shift = 0;
  // Offsets come in ascending order.
  const inText = (offset: number): number => {
    for (; passed < ends.length && (ends[passed] ?? 0) <= offset; passed += 2)
      shift = (ends[passed + 1] ?? 0) - (ends[passed] ?? 0);
    return offset + shift;
  };
  const fill = (node: SyntaxNode): SyntaxNode => {
    const start = inText(node.start);
    const passedBefore = passed;
    const children = node.children.length > 0 ? node.children.map(fill) : node.children;
    const end = inText(node.end);
    const own = passed === passedBefore ? node.text : text.slice(start, end);
    return { kind: node.kind, start, end, text: own, children };
  };
  return trees.map(fill);
}
