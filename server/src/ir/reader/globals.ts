import { at } from '../../base/collections';
import { isTypeKind, type SyntaxNode } from '../../syntax/nodes';
import { noAttributes, type Attributes } from '../attributes';
import { linkages, type Alias, type Global, type IrFunction, type Linkage, type Variable } from '../module';
import { quoteName, unquoteName } from '../names';
import { functionType, pointerType } from '../types';
import { demandSized } from '../typing';
import type { Argument, Constant } from '../values';
import {
  extract,
  extractCallingConvention,
  isDecoration,
  keywordOf,
  readAlignment,
  readAttributes,
} from './attributes';
import { BodyReader } from './body';
import { Children } from './children';
import { nameOf, type ReadContext } from './context';
import type { Entity } from './entities';
import { qualifierNames } from './keywords';
import { Locals } from './locals';
import { readAttachment } from './metadata';
import { aliasPointerType } from './symbols';
import { readSpace, readType, readValueType } from './types';
import { readConstant } from './values';

type Common = Pick<Global, 'name' | 'linkage' | 'qualifiers' | 'space' | 'span'>;

const ofKind = (nodes: SyntaxNode[], kind: string): SyntaxNode[] =>
  extract(nodes, (node) => node.kind === kind);

/** Takes what every global has out of the nodes around its name. */
function extractCommon(context: ReadContext, name: SyntaxNode, nodes: SyntaxNode[]): Common {
  // A repeated word stays among the attributes, and is reported there.
  const linkageNode = nodes.find((node) => (linkages as readonly string[]).includes(node.text));
  const linkage = extract(nodes, (node) => node === linkageNode)[0]?.text;
  const qualifiers = new Set(
    new Map(
      nodes.filter((node) => qualifierNames.has(keywordOf(node))).map((node) => [node.text, node]),
    ).values(),
  );
  return {
    name: nameOf(name),
    linkage: (linkage ?? 'external') as Linkage,
    qualifiers: extract(nodes, (node) => qualifiers.has(node)).map((node) => node.text),
    space: readSpace(context, ofKind(nodes, 'address_space')[0]),
    span: context.span(name),
  };
}

/** With those from `!nvvm.annotations`. */
function readOwnAttributes(context: ReadContext, name: SyntaxNode, nodes: readonly SyntaxNode[]): Attributes {
  const attributes = readAttributes(context, nodes);
  if (attributes.has('comdat')) {
    const comdat = unquoteName(attributes.get('comdat')?.value?.slice(1) ?? name.text.slice(1));
    if (!context.scope.hasComdat(comdat))
      context.reportUndefined(`$${quoteName(comdat)}`, context.span(name));
  }
  const annotations = context.scope.annotations(nameOf(name));
  return annotations ? new Map([...attributes, ...annotations]) : attributes;
}

function readVariable(context: ReadContext, node: SyntaxNode): Variable {
  const children = new Children(node);
  const name = children.next();
  const nodes = children.takeWhile((kind) => kind !== 'opcode');
  const isConstant = children.next().text === 'constant';
  const valueType = readValueType(context, children.next());
  const hasValue = children.kind && children.kind !== 'attachment' && !isDecoration(children.kind);
  if (hasValue) demandSized('global', valueType);
  const initializer = hasValue ? readConstant(context, children.next(), valueType) : undefined;
  const rest = nodes.concat(children.rest());
  const alignment = ofKind(rest, 'alignment')[0];
  return {
    kind: 'variable',
    ...extractCommon(context, name, rest),
    valueType,
    isConstant,
    initializer,
    align: alignment && readAlignment(context, alignment),
    attachments: ofKind(rest, 'attachment').map((child) => readAttachment(context, child)),
    attributes: readOwnAttributes(context, name, rest),
  };
}

function readAlias(context: ReadContext, node: SyntaxNode): Alias {
  const children = new Children(node);
  const name = children.next();
  const nodes = children.takeWhile((kind) => kind !== 'opcode');
  const common = extractCommon(context, name, nodes);
  for (const stray of nodes) context.report(stray, 'syntax', `an alias cannot be \`${stray.text}\``);
  const kind = children.next().text as Alias['kind'];
  const valueType = readType(context, children.next());
  if (children.isAtType) children.next();
  const pointerNode = aliasPointerType(node);
  const type = pointerNode ? readType(context, pointerNode) : pointerType();
  if (type.kind !== 'pointer') context.fail(node, 'type-mismatch', 'an alias stands for a pointer');
  return {
    kind,
    ...common,
    space: type.space,
    valueType,
    target: readConstant(context, children.next(), type),
  };
}

/** LLVM 22 spells the alignment that `!nvvm.annotations` gives a parameter or result as `alignstack`. */
function withAnnotatedAlignment(
  attributes: Attributes,
  annotations: Attributes,
  position: number,
): Attributes {
  const value = annotations.get(`nvvm.align.${position}`)?.value;
  return value ? new Map([...attributes, ['alignstack', { quoted: false, value }]]) : attributes;
}

function readParameters(
  context: ReadContext,
  list: readonly SyntaxNode[],
  locals: Locals,
  annotations: Attributes,
): Argument[] {
  return list.map((node, index) => {
    const children = new Children(node);
    const typeNode = children.next();
    const type = readValueType(context, typeNode);
    const written = readAttributes(context, children.takeWhile(isDecoration), typeNode);
    const attributes = withAnnotatedAlignment(written, annotations, index + 1);
    const nameNode = children.take('local_name');
    const span = context.span(nameNode ?? node);
    const name = locals.claim(nameNode && nameOf(nameNode), span);
    const argument: Argument = { kind: 'argument', type, name, index, attributes, span, users: [] };
    locals.define(name, argument);
    return argument;
  });
}

function readFunctionConstant(context: ReadContext, { children }: SyntaxNode): [string, Constant] {
  return [
    at(children, 0).text,
    readConstant(context, at(children, 2), readValueType(context, at(children, 1))),
  ];
}

function readFunction(context: ReadContext, entity: Entity): IrFunction {
  const children = new Children(entity.node);
  const prefix = children.takeWhile((kind) => !isTypeKind(kind));
  const returnType = readValueType(context, children.next());
  const name = children.next();
  const list = children.next().children;
  const suffix = children.rest();

  const annotations = context.scope.annotations(nameOf(name)) ?? noAttributes;
  const locals = new Locals(context, context.span(name));
  const variadic = list.at(-1)?.children[0]?.kind === 'ellipsis';
  const parameters = readParameters(context, variadic ? list.slice(0, -1) : list, locals, annotations);
  const parameterTypes = parameters.map((parameter) => parameter.type);
  const type = functionType(returnType, parameterTypes, variadic);

  const before = extractCommon(context, name, prefix);
  const trailing = extract(suffix, ({ text }) => text.endsWith('unnamed_addr')).map(({ text }) => text);
  const space = readSpace(context, ofKind(suffix, 'address_space')[0]);
  const convention = extractCallingConvention(prefix);
  const attachmentNodes = ofKind(prefix, 'attachment').concat(ofKind(suffix, 'attachment'));
  const attachments = attachmentNodes.map((node) => readAttachment(context, node));
  const constants = new Map(
    ofKind(suffix, 'function_constant').map((node) => readFunctionConstant(context, node)),
  );
  const resultAttributes = withAnnotatedAlignment(readAttributes(context, prefix), annotations, 0);
  const written = readOwnAttributes(context, name, suffix);
  const attributes = new Map([...written].filter(([key]) => !/^nvvm\.(kernel$|align\.)/.test(key)));

  const reader = new BodyReader({ context, locals, returnType });
  const isDefinition = entity.node.kind === 'function_header';
  const blocks = isDefinition ? reader.read(entity.body, entity.end) : [];
  const isWhole = entity.end !== undefined && reader.allRead && locals.allResolved;
  return {
    kind: 'function',
    ...before,
    space,
    qualifiers: before.qualifiers.concat(trailing),
    type,
    callingConvention: written.has('nvvm.kernel') ? 'ptx_kernel' : convention,
    parameters,
    attributes,
    resultAttributes,
    constants,
    attachments,
    blocks,
    isComplete: !isDefinition || (isWhole && context.findings.length === 0),
  };
}

export function readGlobal(context: ReadContext, entity: Entity): Global | undefined {
  return context.attempt(entity, (node) => {
    if (node.kind === 'variable') return readVariable(context, node);
    return node.kind === 'alias' ? readAlias(context, node) : readFunction(context, entity);
  });
}
