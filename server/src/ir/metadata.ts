import type { Value } from './values';

export type Metadata =
  | { readonly kind: 'reference'; readonly id: string }
  | { readonly kind: 'string'; readonly value: string }
  | { readonly kind: 'value'; readonly value: Value }
  /** `null`, a number, a plain string, or flags such as `DIFlagPrivate | DIFlagPrototyped`, as written. */
  | { readonly kind: 'literal'; readonly text: string }
  | MetadataNode;

export interface MetadataNode {
  readonly kind: 'node';
  /** `DILocation` and the like; empty for a tuple. */
  readonly tag: string;
  readonly distinct: boolean;
  readonly fields: readonly MetadataField[];
}

export interface MetadataField {
  readonly name: string | undefined;
  readonly value: Metadata;
}

/** `!dbg !7` on an instruction, function or variable. */
export interface Attachment {
  readonly name: string;
  readonly value: Metadata;
}

/** `#dbg_value(…)` and its like. */
export interface DebugRecord {
  readonly name: string;
  readonly operands: readonly Metadata[];
}

/** Whatever can look up `!7`, such as a module. */
export interface MetadataSource {
  readonly metadata: (id: string) => Metadata | undefined;
}

export function nodeOf(source: MetadataSource, metadata: Metadata | undefined): MetadataNode | undefined {
  const node = metadata?.kind === 'reference' ? source.metadata(metadata.id) : metadata;
  return node?.kind === 'node' ? node : undefined;
}

export function elementsOf(source: MetadataSource, metadata: Metadata | undefined): Metadata[] {
  return nodeOf(source, metadata)?.fields.map((field) => field.value) ?? [];
}

export function tupleOf(elements: readonly Metadata[], distinct = false): MetadataNode {
  return { kind: 'node', tag: '', distinct, fields: elements.map((value) => ({ name: undefined, value })) };
}

export function attached(
  { attachments }: { readonly attachments: readonly Attachment[] },
  name: string,
): Metadata | undefined {
  for (const attachment of attachments) if (attachment.name === name) return attachment.value;
  return undefined;
}
