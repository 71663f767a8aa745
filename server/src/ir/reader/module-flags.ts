import { errorAt, type Finding } from '../../base/diagnostic';
import { isTypeKind, type SyntaxNode } from '../../syntax/nodes';
import { spanOf, type Entity } from './entities';
import type { Symbols } from './symbols';

const requireBehaviour = '3';

function describeProblem({ kind, children }: SyntaxNode, seen: Set<string>): string | undefined {
  const parts = children.filter((child) => !isTypeKind(child.kind) && child.kind !== 'distinct');
  const [behaviour, key] = parts;
  if (
    kind !== 'metadata_tuple' ||
    parts.length !== 3 ||
    !/^[1-8]$/.test(behaviour?.text ?? '') ||
    key?.kind !== 'metadata_string'
  ) {
    return 'a module flag is `!{i32 BEHAVIOUR, !"NAME", VALUE}`, with a behaviour from 1 to 8';
  }
  if (behaviour?.text === requireBehaviour) return undefined;
  if (seen.has(key.text)) return `the module flag ${key.text.slice(1)} is given twice`;
  seen.add(key.text);
  return undefined;
}

export function checkModuleFlags(entities: readonly Entity[], symbols: Symbols): Finding[] {
  const seen = new Set<string>();
  return entities
    .filter(({ symbol }) => symbol === '!llvm.module.flags')
    .flatMap((list) =>
      (list.node.children[1]?.children ?? []).flatMap((reference) => {
        const flag = symbols.definition(reference.text)?.node.children[1];
        const problem = flag && describeProblem(flag, seen);
        return problem ? errorAt(spanOf(list.section, list, reference), 'invalid-ir', problem) : [];
      }),
    );
}
