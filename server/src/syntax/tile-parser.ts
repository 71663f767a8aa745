import { Language, Parser, type Tree } from 'web-tree-sitter';
import { inputLimits } from '../base/limits';
import type { BrokenNode, SyntaxNode, SyntaxProblem } from './nodes';

const noChildren: readonly SyntaxNode[] = [];
const closers: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}', '<': '>' };

let parser: Parser | undefined;

/** Must follow `loadParser`, which starts tree-sitter. */
export async function loadTileParser(grammar: Uint8Array): Promise<void> {
  parser = new Parser().setLanguage(await Language.load(grammar));
}

function tokensOf(tree: Tree, text: string): SyntaxNode[] {
  const tokens: SyntaxNode[] = [];
  const cursor = tree.walk();
  for (let isDone = !cursor.gotoFirstChild(); !isDone;) {
    while (cursor.nodeType !== 'punctuation' && cursor.gotoFirstChild());
    const { nodeType: kind, startIndex: start, endIndex: end } = cursor;
    if (kind !== 'comment')
      tokens.push({ kind, start, end, text: text.slice(start, end), children: noChildren });
    while (!isDone && !cursor.gotoNextSibling()) isDone = !cursor.gotoParent();
  }
  cursor.delete();
  return tokens;
}

const marks =
  /\/\/[^\r\n]*|"(?:[^"\\\r\n]|\\.)*"|->|(?<!\w)<-|[<>]=|[%^][-\w$.]|[@#!][\w$.]|@(?=")|[\w$.]+|([^-+*=:,?|\s])/gu;

/** The grammar asks only for known tokens and balanced brackets, so one of these two is at fault. */
function firstProblem(text: string): SyntaxProblem | undefined {
  const open: { mark: string; index: number }[] = [];
  const problem = (index: number, mark: string, message: string): SyntaxProblem => ({
    code: 'syntax',
    start: index,
    end: index + mark.length,
    message,
  });
  const unclosed = ({ mark, index }: (typeof open)[number]): SyntaxProblem =>
    problem(index, mark, `this \`${mark}\` has no \`${closers[mark]}\``);
  for (const { 1: mark, index } of text.matchAll(marks)) {
    if (mark === undefined) continue;
    const last = open.at(-1);
    if (closers[mark]) {
      if (open.push({ mark, index }) <= inputLimits.nesting) continue;
      return {
        ...problem(index, mark, `this is nested more than ${inputLimits.nesting} deep`),
        code: 'input-limit',
      };
    } else if (last && closers[last.mark] === mark) open.pop();
    else if (last && open.some((bracket) => closers[bracket.mark] === mark)) return unclosed(last);
    else if (mark === '"') return problem(index, mark, 'this string has no closing quote');
    else if ('%@#!^'.includes(mark)) return problem(index, mark, `expected a name after \`${mark}\``);
    else return problem(index, mark, `unexpected \`${mark}\``);
  }
  const last = open.at(-1);
  return last && unclosed(last);
}

/** The tokens of a piece of Tile IR, brackets included, or one broken node. */
export function parseTilePiece(text: string): readonly SyntaxNode[] {
  if (!parser) throw new Error('the parser is not loaded yet');
  let problem = text.length > inputLimits.nesting ? firstProblem(text) : undefined;
  if (!problem) {
    const tree = parser.parse(text, null, { progressCallback: ({ hasError }) => hasError });
    const tokens = tree && !tree.rootNode.hasError ? tokensOf(tree, text) : undefined;
    tree?.delete();
    if (tokens) return tokens;
    parser.reset();
  }
  problem ??= firstProblem(text) ?? {
    code: 'syntax',
    start: 0,
    end: text.length,
    message: 'this cannot be read',
  };
  const broken: BrokenNode = {
    kind: 'broken',
    start: 0,
    end: text.length,
    text,
    children: noChildren,
    problem,
  };
  return [broken];
}
