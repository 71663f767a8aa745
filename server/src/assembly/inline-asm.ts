/** An instruction in the template of inline asm. Its operands stay text, since they hold `$0` and the like. */
export interface AsmInstruction {
  /** With its modifiers, such as `bar.sync` or `atom.global.add.u32`. */
  readonly opcode: string;
  readonly operands: readonly string[];
  /** It has a guard, or the template branches, so a thread may pass it by. */
  readonly isConditional: boolean;
}

const comments = /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/g;
const operand = /(?:\{[^{}]*\}|\[[^[\]]*\]|[^,])+/g;
const statement = /^(?:[\s{}]|[\w$%]+:(?!:))*(@!?[\w$%]+\s+)?([a-z][\w.:]*)\s*([^]*)$/;

/** How many registers an operand such as `{$0, $1}` holds; nothing if it has no braces. */
export function vectorLength(text: string | undefined): number | undefined {
  return text?.startsWith('{') ? text.split(',').length : undefined;
}

/** The instructions of a template, without its declarations and labels. What is no instruction is passed over. */
export function asmInstructions(template: string): AsmInstruction[] {
  const matches = template
    .replace(comments, ' ')
    .replace(/\$\{(\d+)(?::\w+)?\}/g, '$$$1')
    .replace(/\$\{:\w+\}/g, '')
    .split(';')
    .flatMap((text) => [statement.exec(text)].filter((match) => match !== null));
  const branches = matches.some((match) => /^(bra|brx|ret|exit)\b/.test(match[2] ?? ''));
  return matches.map(([, guard, opcode = '', operands = '']) => ({
    opcode,
    operands: (operands.match(operand) ?? []).map((text) => text.trim()).filter(Boolean),
    isConditional: branches || guard !== undefined,
  }));
}
