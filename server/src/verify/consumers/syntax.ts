// Finds the constructs of a text that only some releases of LLVM read.
import { getOrCreate } from '../../base/collections';
import type { Span } from '../../base/span';
import { isNewerFloatLiteral, isPrintedDecimal, parseFloatLiteral } from '../../ir/float-literals';
import { impliedByFast } from '../../ir/reader/keywords';
import { floatWidths, type FloatFormat } from '../../ir/types';
import { childOfKind, type SyntaxNode } from '../../syntax/nodes';
import type { Section } from '../../syntax/section';
import { datedConstructs } from './releases';

/** The first use of a construct in a section. */
export interface Use {
  readonly key: string;
  readonly span: Span;
  count: number;
}

const fixedKeys: Readonly<Record<string, string>> = {
  pointer_type: 'ptr',
  splat_constant: 'splat',
  target_type: 'target-type:',
  record_name: 'debug-record:',
};

const opcodeOf = (node: SyntaxNode): string | undefined => childOfKind(node, 'opcode')?.text;

function keyOfWord({ text }: SyntaxNode, parent: SyntaxNode): string {
  if (parent.kind === 'attribute') return datedConstructs.has(`${text}()`) ? `${text}()` : text;
  if (text === 'byval' || text === 'sret') return `untyped-${text}:`;
  const opcode = opcodeOf(parent);
  if (parent.kind === 'cast' && (text === 'fast' || impliedByFast.has(text))) return 'fast-math-cast:';
  return datedConstructs.has(`${opcode}.${text}`) ? `${opcode}.${text}` : text;
}

function isRounded(text: string, parent: SyntaxNode): boolean {
  const type = isPrintedDecimal(text) ? childOfKind(parent, 'simple_type')?.text : undefined;
  return (
    type !== undefined &&
    type in floatWidths &&
    parseFloatLiteral(text, type as FloatFormat)?.isExact === false
  );
}

function keyOf(node: SyntaxNode, parent: SyntaxNode): string | undefined {
  const { kind, text } = node;
  switch (kind) {
    case 'word':
      return keyOfWord(node, parent);
    case 'opcode':
      return parent.kind === 'constant_expression' && text !== 'ptrtoaddr' ? `const.${text}` : text;
    case 'simple_type':
    case 'simple_constant':
      return text;
    case 'hex_integer':
    case 'number':
      return isNewerFloatLiteral(text)
        ? 'float-literal:'
        : isRounded(text, parent)
          ? 'rounded-decimal:'
          : undefined;
    case 'foreign_constant':
      return /^\w+/.exec(text)?.[0];
    case 'metadata_name':
      return parent.kind === 'specialized_node' ? text : undefined;
    case 'label':
      if (parent.kind === 'attribute') return text.slice(0, -1);
      return parent.kind === 'specialized_node'
        ? `${childOfKind(parent, 'metadata_name')?.text.slice(1)}.${text.slice(0, -1)}`
        : undefined;
    case 'local_name':
      return parent.kind === 'parameter' && /^%\d+$/.test(text) ? 'numbered-parameter:' : undefined;
    case 'alignment':
      return /^(atomicrmw|cmpxchg)$/.test(opcodeOf(parent) ?? '') ? 'atomic-align:' : undefined;
    default:
      return fixedKeys[kind];
  }
}

function collect(section: Section): Use[] {
  const uses = new Map<string, Use>();
  const note = (key: string, start: number, end: number): void => {
    getOrCreate(uses, key, () => ({ key, span: { anchor: section, start, end }, count: 0 })).count++;
  };
  for (const { base, node: root } of section.statements()) {
    const pending: [SyntaxNode, SyntaxNode][] = [[root, root]];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [node, parent] = next;
      const key = keyOf(node, parent);
      if (key && datedConstructs.has(key)) note(key, base + node.start, base + node.end);
      for (const child of node.children.toReversed()) pending.push([child, node]);
    }
  }
  if (section.text.includes('/*'))
    for (const { 0: text, index } of section.text.matchAll(/"[^"]*"|;.*|\/\*[^]*?(?:\*\/|$)/g))
      if (text.startsWith('/')) note('block-comment:', index, index + 2);
  return [...uses.values()];
}

const usesBySection = new WeakMap<Section, readonly Use[]>();

export function datedSyntaxIn(section: Section): readonly Use[] {
  return getOrCreate(usesBySection, section, collect);
}

const descriptions: Readonly<Record<string, string>> = {
  ptr: 'the opaque pointer type `ptr`',
  'atomic-align:': '`align` on `atomicrmw` or `cmpxchg`',
  'block-comment:': 'a `/* */` comment',
  'debug-record:': 'a `#dbg_` record',
  'fast-math-cast:': 'a fast-math flag on a cast',
  'float-literal:': 'a float written as `f0x…`, `+inf`, `+qnan` or `0x1.0p0`',
  'rounded-decimal:': 'a decimal that its type cannot hold exactly',
  'numbered-parameter:': 'a number as the name of a parameter',
  'target-type:': 'a `target` type',
  'undeclared-intrinsic:': 'a call of an intrinsic that is not declared',
  'untyped-byval:': '`byval` without a type',
  'untyped-sret:': '`sret` without a type',
};

export function describeConstruct(key: string): string {
  const [owner = '', part] = key.split('.');
  if (part === undefined) return descriptions[key] ?? `\`${key.replace('()', '(…)')}\``;
  if (owner === 'const') return `\`${part}\` as a constant expression`;
  return owner.startsWith('DI') ? `the field \`${part}\` of \`!${owner}\`` : `\`${owner} ${part}\``;
}
