import { at } from '../../base/collections';
import { isTypeKind, type SyntaxNode } from '../../syntax/nodes';

const none: readonly SyntaxNode[] = [];

/** Steps through the children of a node. */
export class Children {
  /** That of the next child, or '' at the end. */
  kind = '';
  private index = 0;

  constructor(readonly parent: SyntaxNode) {
    this.moveTo(0);
  }

  get isAtType(): boolean {
    return isTypeKind(this.kind);
  }

  /** A child that the grammar guarantees. */
  next(): SyntaxNode {
    const child = at(this.parent.children, this.index);
    this.moveTo(this.index + 1);
    return child;
  }

  take(kind: string): SyntaxNode | undefined {
    return this.kind === kind ? this.next() : undefined;
  }

  takeWhile(wanted: (kind: string) => boolean): SyntaxNode[] {
    const taken = [];
    while (this.kind && wanted(this.kind)) taken.push(this.next());
    return taken;
  }

  takeAll(kind: string): readonly SyntaxNode[] {
    return this.kind === kind ? this.takeWhile((next) => next === kind) : none;
  }

  rest(): SyntaxNode[] {
    return this.takeWhile(() => true);
  }

  private moveTo(index: number): void {
    const { children } = this.parent;
    this.index = index;
    this.kind = index < children.length ? at(children, index).kind : '';
  }
}
