import { at } from '../../base/collections';
import type { Attributes } from '../attributes';
import { floatLiteral } from '../float-literals';
import { isCast, type Atomicity, type Instruction } from '../instructions';
import type { Attachment, Metadata } from '../metadata';
import { escapeBytes, quoteName, quoteString } from '../names';
import { impliedByFast } from '../reader/keywords';
import { i1 } from '../types';
import type { AggregateConstant, ConstantExpression, Value } from '../values';

/** Joins the parts that are present with spaces. */
export function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

export function printTyped(value: Value): string {
  return `${value.type.text} ${printValue(value)}`;
}

function printAggregate({ type, elements }: AggregateConstant): string {
  const list = elements.map(printTyped).join(', ');
  if (type.kind === 'vector') return type.scalable ? `splat (${printTyped(at(elements, 0))})` : `<${list}>`;
  if (type.kind !== 'struct') return `[${list}]`;
  const body = list ? `{ ${list} }` : '{}';
  return type.packed ? `<${body}>` : body;
}

export function printValue(value: Value): string {
  switch (value.kind) {
    case 'argument':
    case 'instruction':
      return `%${quoteName(value.name ?? '')}`;
    case 'global':
      return `@${quoteName(value.name)}`;
    case 'integer':
      return value.type === i1 ? String(value.value !== 0n) : String(value.value);
    case 'float':
      return floatLiteral(value.bits, value.type.format);
    case 'zero':
      return value.type.kind === 'pointer'
        ? 'null'
        : value.type.kind === 'token'
          ? 'none'
          : 'zeroinitializer';
    case 'undef':
    case 'poison':
      return value.kind;
    case 'aggregate':
      return printAggregate(value);
    case 'bytes':
      return `c"${escapeBytes(value.bytes)}"`;
    case 'expression':
      return `${printOpcode(value)} (${printOperands(value)})`;
    case 'foreign':
      return value.text;
    case 'asm':
      return words(
        'asm',
        ...value.flags,
        `${quoteString(value.template)}, ${quoteString(value.constraints)}`,
      );
    case 'metadata':
      return printMetadata(value.metadata);
  }
}

export function printFlags(flags: Iterable<string>): string {
  const list = [...flags];
  return words(...(list.includes('fast') ? list.filter((flag) => !impliedByFast.has(flag)) : list));
}

/** With its flags, and its predicate or atomic operation. */
export function printOpcode(operation: Instruction | ConstantExpression): string {
  const selector =
    operation.opcode === 'icmp' || operation.opcode === 'fcmp'
      ? operation.predicate
      : operation.opcode === 'atomicrmw' && operation.operation;
  return words(operation.opcode, printFlags(operation.flags), selector);
}

export function printAtomicity({ scope, ordering }: Atomicity): string {
  return words(scope !== undefined && `syncscope(${quoteString(scope)})`, ordering);
}

/** In the form that constant expressions share with most instructions. */
export function printOperands(operation: Instruction | ConstantExpression): string {
  const list = operation.operands.map(printTyped).join(', ');
  if (isCast(operation.opcode)) return `${list} to ${operation.type.text}`;
  if (operation.opcode === 'getelementptr') return `${operation.sourceType.text}, ${list}`;
  return operation.opcode === 'extractvalue' || operation.opcode === 'insertvalue'
    ? `${list}, ${operation.indices.join(', ')}`
    : list;
}

export function printMetadata(metadata: Metadata): string {
  switch (metadata.kind) {
    case 'reference':
      return `!${metadata.id}`;
    case 'string':
      return `!${quoteString(metadata.value)}`;
    case 'value':
      return printTyped(metadata.value);
    case 'literal':
      return metadata.text;
    case 'node': {
      const fields = metadata.fields
        .map(({ name, value }) => words(name && `${name}:`, printMetadata(value)))
        .join(', ');
      return words(
        metadata.distinct && 'distinct',
        metadata.tag ? `!${metadata.tag}(${fields})` : `!{${fields}}`,
      );
    }
  }
}

export function printAttachment({ name, value }: Attachment): string {
  return `!${name} ${printMetadata(value)}`;
}

const takesNoParentheses = new Set(['align', 'section', 'partition', 'gc', 'code_model']);

export function printEachAttribute(attributes: Attributes): string[] {
  return [...attributes].map(([name, { quoted, value, type }]) => {
    if (quoted) return value === undefined ? quoteString(name) : `${quoteString(name)}=${quoteString(value)}`;
    const argument = type?.text ?? value;
    if (argument === undefined) return name;
    return takesNoParentheses.has(name) ? `${name} ${argument}` : `${name}(${argument})`;
  });
}

export function printAttributes(attributes: Attributes): string {
  return printEachAttribute(attributes).join(' ');
}
