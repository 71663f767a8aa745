// Before LLVM 20, kernels and their launch bounds were listed in `!nvvm.annotations`.
import { getOrCreate } from '../../base/collections';
import type { SyntaxNode } from '../../syntax/nodes';
import type { Attribute, Attributes } from '../attributes';
import { nameOf } from './context';

const withAxis = /^(maxntid|reqntid|cluster_dim)_?([xyz])$/;
const otherKeys = /^(kernel|maxnreg|minctasm|maxclusterrank|managed|texture|surface|sampler)$/;

function firstGlobalIn(node: SyntaxNode): SyntaxNode | undefined {
  return node.kind === 'global_name' ? node : node.children.map(firstGlobalIn).find(Boolean);
}

function annotate(attributes: Map<string, Attribute>, key: string, value: string): void {
  const [, bound, axis = ''] = withAxis.exec(key) ?? [];
  if (bound) {
    const sizes = attributes.get(`nvvm.${bound}`)?.value?.split(',') ?? [];
    sizes['xyz'.indexOf(axis)] = value;
    attributes.set(`nvvm.${bound}`, { quoted: true, value: Array.from(sizes, (size) => size ?? '1').join() });
  } else if (key === 'align') {
    // The high half is the parameter, counted from 1 with 0 for the result; the low half is its alignment.
    attributes.set(`nvvm.align.${Number(value) >> 16}`, {
      quoted: true,
      value: String(Number(value) & 0xffff),
    });
  } else if (key === 'cluster_max_blocks') annotate(attributes, 'maxclusterrank', value);
  else if (otherKeys.test(key) && value !== '0') attributes.set(`nvvm.${key}`, { quoted: true, value });
}

/** By the name of each global, its annotations as the attributes `nvvm.KEY`. */
export function readAnnotations(tuples: readonly SyntaxNode[]): Map<string, Attributes> {
  const annotations = new Map<string, Map<string, Attribute>>();
  for (const { children } of tuples) {
    const subject = children[1] && firstGlobalIn(children[1]);
    if (!subject) continue;
    const attributes = getOrCreate(annotations, nameOf(subject), () => new Map<string, Attribute>());
    children.forEach((key, index) => {
      const value = children[index + 2];
      if (key.kind === 'metadata_string' && value?.kind === 'number') {
        annotate(attributes, key.text.slice(2, -1), value.text);
      }
    });
  }
  return annotations;
}
