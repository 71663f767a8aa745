import { at } from '../../base/collections';
import type { SyntaxNode } from '../../syntax/nodes';
import type { Attachment, Metadata, MetadataField } from '../metadata';
import { unquoteString } from '../names';
import type { Type } from '../types';
import { Children } from './children';
import { nameOf, type ReadContext } from './context';
import { readValueType } from './types';
import { readConstant } from './values';

/** Reads a value that metadata wraps. Inside a function, it also knows the local names. */
export type WrappedValueReader = (node: SyntaxNode, type: Type) => Metadata;

function readReference(context: ReadContext, node: SyntaxNode): Metadata {
  const id = node.text.slice(1);
  if (!context.scope.hasMetadata(id)) context.reportUndefined(node.text, context.span(node));
  return { kind: 'reference', id };
}

export function readMetadata(
  context: ReadContext,
  children: Children,
  readWrapped?: WrappedValueReader,
): Metadata {
  if (children.isAtType) {
    const type = readValueType(context, children.next());
    const node = children.next();
    return readWrapped?.(node, type) ?? { kind: 'value', value: readConstant(context, node, type) };
  }
  const node = children.next();
  switch (node.kind) {
    case 'metadata_name':
      return readReference(context, node);
    case 'metadata_string':
      return { kind: 'string', value: unquoteString(node.text.slice(1)) };
    case 'metadata_tuple':
    case 'specialized_node':
      return readNode(context, node, readWrapped);
    default:
      return { kind: 'literal', text: node.text };
  }
}

export function readNode(context: ReadContext, node: SyntaxNode, readWrapped?: WrappedValueReader): Metadata {
  const children = new Children(node);
  const distinct = children.take('distinct') !== undefined;
  const tag = node.kind === 'specialized_node' ? children.next().text.slice(1) : '';
  const fields: MetadataField[] = [];
  while (children.kind) {
    const name = children.take('label')?.text.slice(0, -1);
    fields.push({ name, value: readMetadata(context, children, readWrapped) });
  }
  return { kind: 'node', tag, distinct, fields };
}

export function readAttachment(context: ReadContext, node: SyntaxNode): Attachment {
  const children = new Children(node);
  return { name: children.next().text.slice(1), value: readMetadata(context, children) };
}

/** Finds undefined names in a node without building it, for most of a module's metadata is never read. */
export function checkMetadataNames(context: ReadContext, node: SyntaxNode): void {
  const tagIndex = node.kind === 'specialized_node' ? Number(at(node.children, 0).kind === 'distinct') : -1;
  node.children.forEach((child, index) => {
    if (child.kind === 'metadata_name') {
      if (index !== tagIndex) readReference(context, child);
    } else if (child.kind === 'global_name' && context.scope.spaceOfGlobal(nameOf(child)) === undefined) {
      context.reportUndefined(child.text, context.span(child));
    } else if (child.children.length > 0) checkMetadataNames(context, child);
  });
}
