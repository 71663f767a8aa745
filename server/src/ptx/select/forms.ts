import { getOrCreate } from '../../base/collections';
import type { OperandList } from '../machine';

/** An operand in the PTX form of an intrinsic; `Intrinsic.ptx` describes the notation. */
export type FormOperand =
  | { readonly kind: 'arguments'; readonly first: number; readonly last: number }
  | { readonly kind: 'result'; readonly member: number | undefined }
  | { readonly kind: 'temporary' | 'literal'; readonly text: string }
  | { readonly kind: 'list'; readonly style: OperandList['style']; readonly items: readonly FormOperand[] };

interface FormInstruction {
  readonly opcode: string;
  readonly operands: readonly FormOperand[];
}

function readWord(text: string): FormOperand {
  if (text.includes('|')) return { kind: 'list', style: '|', items: text.split('|').map(readWord) };
  const [, first, last = first] = /^\$(\d+)(?:\.\.(\d+))?$/.exec(text) ?? [];
  if (first) return { kind: 'arguments', first: Number(first), last: Number(last) };
  if (text.startsWith('$d'))
    return { kind: 'result', member: text === '$d' ? undefined : Number(text.slice(2)) };
  return { kind: text.startsWith('$') ? 'temporary' : 'literal', text };
}

/** Consumes tokens up to the bracket that closes the list. */
function readOperands(tokens: string[]): FormOperand[] {
  const operands: FormOperand[] = [];
  for (let token = tokens.shift(); token && token !== '}' && token !== ']'; token = tokens.shift()) {
    const style = token === '{' ? '{}' : token === '[' ? '[]' : undefined;
    operands.push(style ? { kind: 'list', style, items: readOperands(tokens) } : readWord(token));
  }
  return operands;
}

const cache = new Map<string, readonly FormInstruction[]>();

/** Reads a form whose `<…>` parts are filled in. */
export function readForm(text: string): readonly FormInstruction[] {
  return getOrCreate(cache, text, () =>
    text.split(';').flatMap((instruction) => {
      const [opcode, ...tokens] = instruction.match(/[{}[\]]|[^\s,{}[\]]+/g) ?? [];
      return opcode ? [{ opcode, operands: readOperands(tokens) }] : [];
    }),
  );
}
