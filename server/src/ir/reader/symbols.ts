import { at } from '../../base/collections';
import { errorAt, type Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { childOfKind, isBroken, type SyntaxNode } from '../../syntax/nodes';
import type { Attributes } from '../attributes';
import { quoteName } from '../names';
import { opaqueStructType, structType, type Type } from '../types';
import { readAnnotations } from './annotations';
import { readAttributes } from './attributes';
import { ReadContext, type Scope } from './context';
import { nameNodeOf, spanOf, type Entity } from './entities';
import { readFields, readType, writtenSpace } from './types';

function nameSpan(entity: Entity): Span {
  return spanOf(entity.section, entity, nameNodeOf(entity.node) ?? entity.node);
}

export function duplicateOf(first: Entity, second: Entity): Finding {
  const written = at(second.symbol, 0) + quoteName(second.symbol.slice(1));
  const note = { span: nameSpan(first), message: 'first defined here' };
  return errorAt(nameSpan(second), 'duplicate-definition', `\`${written}\` is defined twice`, [note]);
}

/** What the top level of a module defines. It does not look into functions, so it outlives edits to them. */
export class Symbols implements Scope {
  /** Duplicate globals are not among them: their spans do not outlive such edits. */
  readonly findings: Finding[] = [];
  readonly types = new Map<string, Type | 'broken'>();
  private readonly definitions = new Map<string, Entity>();
  private readonly groups = new Map<string, Attributes>();
  private readonly annotated: ReadonlyMap<string, Attributes>;
  private readonly typesInProgress = new Set<string>();

  constructor(entities: readonly Entity[]) {
    for (const entity of entities) this.add(entity);
    for (const entity of entities) {
      if (entity.node.kind === 'type_definition') this.type(entity.symbol.slice(1), 0);
    }
    for (const entity of entities) if (entity.node.kind === 'attribute_group') this.readGroup(entity);
    for (const entity of entities)
      if (entity.node.kind === 'comdat_definition') this.read(entity, checkComdat);
    const listed = entities
      .filter(({ symbol }) => symbol === '!nvvm.annotations')
      .flatMap(({ node }) => node.children[1]?.children ?? []);
    this.annotated = readAnnotations(
      listed.flatMap((id) => this.definition(id.text)?.node.children[1] ?? []),
    );
  }

  definition(symbol: string): Entity | undefined {
    return this.definitions.get(symbol);
  }

  type(name: string, depth: number): Type | 'broken' | undefined {
    const known = this.types.get(name);
    const entity = known ? undefined : this.definitions.get(`%${name}`);
    if (!entity) return known;
    if (isBroken(entity.node)) return 'broken';
    if (this.typesInProgress.has(name)) {
      this.findings.push(
        errorAt(nameSpan(entity), 'type-mismatch', `\`%${quoteName(name)}\` contains itself`),
      );
      return 'broken';
    }
    this.typesInProgress.add(name);
    const type = this.read(entity, (context, node) =>
      readDefinedType(context, name, at(node.children, 1), depth),
    );
    this.typesInProgress.delete(name);
    this.types.set(name, type ?? 'broken');
    return type ?? 'broken';
  }

  hasType(name: string): boolean {
    return this.definitions.has(`%${name}`);
  }

  spaceOfGlobal(name: string): number | 'broken' | undefined {
    const node = this.definitions.get(`@${name}`)?.node;
    if (!node) return undefined;
    return isBroken(node) ? 'broken' : writtenSpaceOfGlobal(node);
  }

  hasMetadata(id: string): boolean {
    return this.definitions.has(`!${id}`);
  }

  hasComdat(name: string): boolean {
    return this.definitions.has(`$${name}`);
  }

  group(id: string): Attributes | undefined {
    return this.groups.get(id);
  }

  annotations(name: string): Attributes | undefined {
    return this.annotated.get(name);
  }

  private add(entity: Entity): void {
    const first = this.definitions.get(entity.symbol);
    if (!first || isBroken(first.node)) this.definitions.set(entity.symbol, entity);
    // LLVM merges the definitions of named metadata, and of an attribute group.
    else if (/^([%$]|!\d+$)/.test(entity.symbol) && !isBroken(entity.node)) {
      this.findings.push(duplicateOf(first, entity));
    }
  }

  private readGroup(entity: Entity): void {
    const attributes = this.read(entity, (context, node) => {
      if (node.children.length === 1) context.fail(node, 'syntax', 'an attribute group cannot be empty');
      return readAttributes(context, node.children.slice(1));
    });
    this.groups.set(
      entity.symbol,
      new Map([...(this.groups.get(entity.symbol) ?? []), ...(attributes ?? [])]),
    );
  }

  private read<T>(entity: Entity, read: (context: ReadContext, node: SyntaxNode) => T): T | undefined {
    const context = new ReadContext(this, entity.section);
    const result = context.attempt(entity, (node) => read(context, node));
    for (const finding of context.findings) this.findings.push(finding);
    return result;
  }
}

const comdatKinds = ['any', 'exactmatch', 'largest', 'nodeduplicate', 'noduplicates', 'samesize'];

function checkComdat(context: ReadContext, { children }: SyntaxNode): void {
  const kind = at(children, 1);
  if (!comdatKinds.includes(kind.text))
    context.fail(kind, 'syntax', 'expected a kind of comdat, such as `any`');
}

function readDefinedType(context: ReadContext, name: string, body: SyntaxNode, depth: number): Type {
  if (body.kind === 'word') return opaqueStructType(name);
  if (!body.kind.endsWith('struct_type')) return readType(context, body, depth);
  return structType(readFields(context, body, depth), body.kind === 'packed_struct_type', name);
}

/** An alias is in the space of the pointer that it is given. */
function writtenSpaceOfGlobal(node: SyntaxNode): number {
  if (node.kind !== 'alias') return writtenSpace(childOfKind(node, 'address_space'));
  const pointer = aliasPointerType(node);
  return writtenSpace(pointer && childOfKind(pointer, 'address_space'));
}

/** The type before an alias's target or, where a cast or `getelementptr` stands alone, the last pointer type in it. */
export function aliasPointerType(alias: SyntaxNode): SyntaxNode | undefined {
  const next = at(alias.children, alias.children.findIndex((child) => child.kind === 'opcode') + 2);
  if (next.kind !== 'constant_expression') return next;
  return next.children.findLast((child) => child.kind.endsWith('pointer_type'));
}
