/**
 * A named node of grammars/llvm, copied out of wasm. Its offsets are relative to the piece of text that was
 * parsed, so equal lines share one tree wherever they stand.
 */
export interface SyntaxNode {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
  readonly children: readonly SyntaxNode[];
}

export interface SyntaxProblem {
  readonly code: 'syntax' | 'input-limit';
  readonly start: number;
  readonly end: number;
  readonly message: string;
}

/** Text that does not parse. */
export interface BrokenNode extends SyntaxNode {
  readonly kind: 'broken';
  readonly problem: SyntaxProblem;
}

export function isBroken(node: SyntaxNode): node is BrokenNode {
  return node.kind === 'broken';
}

const typeKinds: ReadonlySet<string> = new Set([
  'integer_type',
  'simple_type',
  'named_type',
  'pointer_type',
  'typed_pointer_type',
  'vector_type',
  'array_type',
  'struct_type',
  'packed_struct_type',
  'function_type',
  'target_type',
]);

/** Of grammars/llvm. */
export function isTypeKind(kind: string): boolean {
  return typeKinds.has(kind);
}

/** A top-level node, and where its piece of text starts in its section. */
export interface Statement {
  readonly base: number;
  readonly node: SyntaxNode;
}

export function childOfKind(node: SyntaxNode, kind: string): SyntaxNode | undefined {
  return node.children.find((child) => child.kind === kind);
}

/** The innermost node that holds an offset, or ends at it. */
export function nodeAt(root: SyntaxNode, offset: number): SyntaxNode {
  for (let node = root; ;) {
    const inner = node.children.findLast((child) => child.start <= offset && offset <= child.end);
    if (!inner) return node;
    node = inner;
  }
}
