import type { Attributes } from '../attributes';
import type { Alias, Block, Global, IrFunction, Module, Variable } from '../module';
import { quoteName, quoteString } from '../names';
import { structBodyText } from '../types';
import { printInstruction, printSpace } from './instructions';
import {
  printAttachment,
  printAttributes,
  printEachAttribute,
  printMetadata,
  printTyped,
  printValue,
  words,
} from './values';

/** LLVM wants these after a function's other attributes, in this order. */
const placements = ['section', 'partition', 'comdat', 'align', 'gc'];

const only = (attributes: Attributes, wanted: (name: string, quoted: boolean) => boolean): Attributes =>
  new Map([...attributes].filter(([name, { quoted }]) => wanted(name, quoted)));
const isAddressQualifier = (word: string): boolean => word.endsWith('unnamed_addr');

function printVariable(variable: Variable): string {
  const { linkage, qualifiers, initializer, attributes, align } = variable;
  const isInitializedOutside = (word: string): boolean => word === 'externally_initialized';
  const head = words(
    `@${quoteName(variable.name)} =`,
    (linkage !== 'external' || !initializer) && linkage,
    ...qualifiers.filter((word) => !isInitializedOutside(word)),
    printSpace(variable.space),
    qualifiers.find(isInitializedOutside),
    variable.isConstant ? 'constant' : 'global',
    variable.valueType.text,
    initializer && printValue(initializer),
  );
  const trailers = [
    ...printEachAttribute(only(attributes, (_, quoted) => !quoted)),
    ...(align === undefined ? [] : [`align ${align}`]),
    ...variable.attachments.map(printAttachment),
  ];
  // Those named `nvvm.…` come from `!nvvm.annotations`, which is printed too.
  const strings = only(attributes, (name, quoted) => quoted && !name.startsWith('nvvm.'));
  return words([head, ...trailers].join(', '), printAttributes(strings));
}

function printAlias({ name, linkage, qualifiers, kind, valueType, target }: Alias): string {
  const prefix = words(linkage !== 'external' && linkage, ...qualifiers, kind);
  return `@${quoteName(name)} = ${prefix} ${valueType.text}, ${printTyped(target)}`;
}

function printBlock(block: Block): string {
  const lines = block.instructions.flatMap((instruction) => [
    ...instruction.debugRecords.map(
      ({ name, operands }) => `    #${name}(${operands.map(printMetadata).join(', ')})`,
    ),
    `  ${printInstruction(instruction)}`,
  ]);
  return [`${quoteName(block.name)}:`, ...lines].join('\n');
}

export function printFunction(fn: IrFunction): string {
  const isDefinition = fn.blocks.length > 0;
  const parameters = fn.parameters.map((parameter) =>
    words(parameter.type.text, printAttributes(parameter.attributes), isDefinition && printValue(parameter)),
  );
  const attachments = words(...fn.attachments.map(printAttachment));
  const header = words(
    isDefinition ? 'define' : words('declare', attachments),
    fn.linkage !== 'external' && fn.linkage,
    ...fn.qualifiers.filter((word) => !isAddressQualifier(word)),
    fn.callingConvention,
    printAttributes(fn.resultAttributes),
    fn.type.result.text,
    `@${quoteName(fn.name)}(${[...parameters, ...(fn.type.variadic ? ['...'] : [])].join(', ')})`,
    fn.qualifiers.find(isAddressQualifier),
    printSpace(fn.space),
    printAttributes(only(fn.attributes, (name, quoted) => quoted || !placements.includes(name))),
    ...placements.map((placement) =>
      printAttributes(only(fn.attributes, (name, quoted) => !quoted && name === placement)),
    ),
    ...[...fn.constants].map(([keyword, constant]) => `${keyword} ${printTyped(constant)}`),
  );
  return isDefinition
    ? `${words(header, attachments)} {\n${fn.blocks.map(printBlock).join('\n\n')}\n}`
    : header;
}

function printGlobal(global: Global): string {
  if (global.kind === 'function') return printFunction(global);
  return global.kind === 'variable' ? printVariable(global) : printAlias(global);
}

/** With opaque pointers, and with attribute groups written out where they are used. */
export function printModule(module: Module): string {
  const setting = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`${name} = ${quoteString(value)}`];
  const globals = [...module.globals.values()];
  const paragraphs = [
    [
      ...setting('source_filename', module.sourceFilename),
      ...setting('target datalayout', module.layout.text),
      ...setting('target triple', module.triple),
    ],
    module.assembly.map(({ text }) => `module asm ${quoteString(text)}`),
    module.structTypes.map(
      ({ text, opaque, fields, packed }) =>
        `${text} = type ${opaque ? 'opaque' : structBodyText(fields, packed)}`,
    ),
    [...module.comdats].map(([name, selection]) => `$${quoteName(name)} = comdat ${selection}`),
    globals.filter((global) => global.kind !== 'function').map(printGlobal),
    ...globals.filter((global) => global.kind === 'function').map((fn) => [printGlobal(fn)]),
    [...module.metadataIds()].flatMap((id) => {
      const node = module.metadata(id);
      return node ? [`!${id} = ${printMetadata(node)}`] : [];
    }),
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
}
