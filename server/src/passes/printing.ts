// Makes a workspace fit to print: names that are unique, and metadata that LLVM can read.
import { loopAttachment, loopHintsOf, metadataOfHints } from '../analysis/loop-hints';
import { getOrCreate } from '../base/collections';
import { noAttributes } from '../ir/attributes';
import { calleeName, isCall, type Call, type Instruction } from '../ir/instructions';
import { attached, elementsOf, nodeOf, tupleOf, type Metadata } from '../ir/metadata';
import { definedFunctions, instructionsOf, type Global, type IrFunction, type Module } from '../ir/module';
import { isNumbered } from '../ir/names';
import { printFunction, printModule } from '../ir/printer/module';
import { printMetadata } from '../ir/printer/values';
import { pointerType } from '../ir/types';
import { globalsIn } from '../ir/values';
import type { Workspace } from './workspace';

interface Named {
  name: string | undefined;
}

/** A value keeps the name that it was first printed with, so that a diff shows only what a pass did. */
export class Printer {
  private readonly owners = new WeakMap<
    IrFunction['blocks'],
    { names: Map<string, Named>; counts: Map<string, number> }
  >();

  constructor(private readonly module: Workspace) {}

  /** Without debug locations, which would bury the code. */
  functionText(fn: IrFunction): string {
    this.name(fn);
    return printFunction(fn).replace(/, !dbg !(\d+|DILocation\(.*?\)+)(?=,|$)/gm, '');
  }

  /** Gives the functions that were opened. */
  nameValues(): IrFunction[] {
    const functions = definedFunctions(this.module).filter((fn) => this.module.isOpen(fn));
    for (const fn of functions) this.name(fn);
    return functions;
  }

  moduleText(): string {
    const { module } = this;
    const instructions = this.nameValues().flatMap(instructionsOf);
    const metadata = new MetadataTable(module);
    const old = instructions.map(({ attachments }) => attachments);
    for (const instruction of instructions) metadata.number(instruction);
    const globals = new Map(module.globals);
    for (const declaration of missingDeclarations(instructions.filter(isCall), module))
      globals.set(declaration.name, declaration);
    const comdatOf = (global: Global): string | undefined =>
      'attributes' in global && global.attributes.has('comdat')
        ? (global.attributes.get('comdat')?.value?.slice(1) ?? global.name)
        : undefined;
    const used = new Set([...globals.values()].map(comdatOf));
    const comdats = new Map([...module.comdats].filter(([name]) => used.has(name) || used.has(`"${name}"`)));
    const text = printModule({
      ...module,
      globals,
      comdats,
      metadataIds: () => metadata.nodes.keys(),
      metadata: (id) => metadata.nodes.get(id),
    });
    instructions.forEach((instruction, index) => (instruction.attachments = old[index] ?? []));
    return text;
  }

  private name(fn: IrFunction): void {
    if (!this.module.isOpen(fn)) return;
    const { names, counts } = getOrCreate(this.owners, fn.blocks, () => ({
      names: new Map(),
      counts: new Map(),
    }));
    const claim = (owner: Named, prefix: string): void => {
      const wanted =
        owner.name === undefined ? prefix : /^\d/.test(owner.name) ? prefix + owner.name : owner.name;
      let name = wanted;
      while ((names.get(name) ?? owner) !== owner) {
        counts.set(wanted, (counts.get(wanted) ?? 0) + 1);
        name = `${wanted}.${counts.get(wanted)}`;
      }
      names.set((owner.name = name), owner);
    };
    for (const parameter of fn.parameters) claim(parameter, 'a');
    for (const block of fn.blocks) {
      claim(block, 'b');
      for (const instruction of block.instructions) {
        if (instruction.type.kind === 'void') instruction.name = undefined;
        else claim(instruction, 'v');
      }
    }
  }
}

/** LLVM lets one undeclared name stand for an intrinsic at several types, which no declaration could. */
function missingDeclarations(calls: readonly Call[], { globals }: Module): IrFunction[] {
  const byName = new Map<string, Call[]>();
  for (const call of calls) {
    const name = calleeName(call);
    if (name !== undefined && !globals.has(name)) getOrCreate(byName, name, () => []).push(call);
  }
  return [...byName].flatMap(([name, [first, ...others]]) =>
    first && others.every(({ functionType }) => functionType === first.functionType)
      ? declarationOf(name, first)
      : [],
  );
}

function declarationOf(name: string, { functionType: type, span }: Call): IrFunction {
  const parameters = type.parameters.map((own, index) => ({
    kind: 'argument' as const,
    type: own,
    name: '',
    index,
    attributes: noAttributes,
    span,
    users: [],
  }));
  const none = {
    attributes: noAttributes,
    resultAttributes: noAttributes,
    qualifiers: [],
    attachments: [],
    blocks: [],
  };
  return {
    kind: 'function',
    name,
    type,
    parameters,
    span,
    ...none,
    linkage: 'external',
    space: 0,
    callingConvention: undefined,
    constants: new Map(),
    isComplete: true,
  };
}

/** The module's nodes without what names a global that has gone or moved, and the nodes that passes have made. */
class MetadataTable {
  readonly nodes = new Map<string, Metadata>();
  private readonly numbered = new Map<Metadata | string, Metadata>();
  private next = 0;

  constructor(private readonly module: Workspace) {
    for (const id of module.metadataIds()) {
      const node = module.metadata(id);
      if (node) this.nodes.set(id, this.updated(node, module));
      if (isNumbered(id)) this.next = Math.max(this.next, Number(id) + 1);
    }
    const annotations = elementsOf(module, module.metadata('nvvm.annotations'));
    const table = { metadata: (id: string) => this.nodes.get(id) };
    const kept = annotations.filter((entry) => elementsOf(table, entry)[0]?.kind !== 'literal');
    if (kept.length < annotations.length) this.nodes.set('nvvm.annotations', tupleOf(kept));
  }

  number(instruction: Instruction): void {
    const location = attached(instruction, 'dbg');
    const hints = attached(instruction, loopAttachment);
    if (location?.kind !== 'node' && !hints) return;
    instruction.attachments = instruction.attachments.map(({ name, value }) => ({
      name,
      value:
        name === loopAttachment ? this.loopNode(instruction) : name === 'dbg' ? this.location(value) : value,
    }));
  }

  /** The old node may hold locations in a function that the loop has been inlined from. */
  private loopNode(branch: Instruction): Metadata {
    const entries = metadataOfHints(loopHintsOf(branch, this.module));
    return getOrCreate(this.numbered, entries.map(printMetadata).join(), () =>
      this.add((self) => tupleOf([self, ...entries], true)),
    );
  }

  private location(value: Metadata): Metadata {
    const node = value.kind === 'node' ? nodeOf(this.module, value) : undefined;
    if (!node) return value;
    return getOrCreate(this.numbered, node, () => {
      const fields = node.fields.map((field) =>
        field.name === 'inlinedAt' ? { ...field, value: this.location(field.value) } : field,
      );
      return this.add(() => ({ ...node, fields }));
    });
  }

  private add(create: (self: Metadata) => Metadata): Metadata {
    const self = { kind: 'reference', id: String(this.next++) } as const;
    this.nodes.set(self.id, create(self));
    return self;
  }

  private updated(metadata: Metadata, module: Module): Metadata {
    if (metadata.kind === 'node')
      return {
        ...metadata,
        fields: metadata.fields.map((field) => ({ ...field, value: this.updated(field.value, module) })),
      };
    if (metadata.kind !== 'value') return metadata;
    const { value } = metadata;
    const global = value.kind === 'global' ? module.globals.get(value.name) : undefined;
    if (global && value.kind === 'global')
      return { kind: 'value', value: { ...value, type: pointerType(global.space) } };
    const isStale = (name: string): boolean =>
      module.globals.get(name)?.space !== this.module.source.globals.get(name)?.space;
    return [...globalsIn(value)].some(isStale) ? { kind: 'literal', text: 'null' } : metadata;
  }
}
