import { at } from '../../base/collections';
import type { SyntaxNode } from '../../syntax/nodes';

/** Steps through the children of a node. */
export class Children {
  private index = 0;

  constructor(readonly parent: SyntaxNode) {}

  /** That of the next child, or '' at the end. */
  get kind(): string {
    return this.parent.children[this.index]?.kind ?? '';
  }

  get isAtType(): boolean {
    return this.kind.endsWith('_type');
  }

  /** A child that the grammar guarantees. */
  next(): SyntaxNode {
    return at(this.parent.children, this.index++);
  }

  take(kind: string): SyntaxNode | undefined {
    return this.kind === kind ? this.next() : undefined;
  }

  takeWhile(wanted: (kind: string) => boolean): SyntaxNode[] {
    const taken = [];
    while (this.kind && wanted(this.kind)) taken.push(this.next());
    return taken;
  }

  takeAll(kind: string): SyntaxNode[] {
    return this.takeWhile((next) => next === kind);
  }

  rest(): SyntaxNode[] {
    return this.takeWhile(() => true);
  }
}
