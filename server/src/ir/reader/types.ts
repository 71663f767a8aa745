import { at } from '../../base/collections';
import { inputLimits } from '../../base/limits';
import { childOfKind, type SyntaxNode } from '../../syntax/nodes';
import {
  arrayType,
  floatType,
  floatWidths,
  functionType,
  i64,
  integerType,
  pointerType,
  simpleType,
  structType,
  targetType,
  vectorType,
  type FloatFormat,
  type SimpleKind,
  type Type,
} from '../types';
import { AlreadyReported, nameOf, type ReadContext } from './context';

const widestInteger = 2 ** 23;

/** Types that name no other mean the same everywhere, and most lines repeat a few of them. */
const typesByText = new Map<string, Type>();

/** The number in `addrspace(…)`. The symbolic spaces ("A", "G", "P") are all 0 on NVPTX. */
export function writtenSpace(node: SyntaxNode | undefined): number {
  const number = node && childOfKind(node, 'number');
  return number ? Number(number.text) : 0;
}

export function readSpace(context: ReadContext, node: SyntaxNode | undefined): number {
  const space = writtenSpace(node);
  if (node && !(Number.isInteger(space) && space >= 0 && space < 2 ** 24)) {
    context.fail(node, 'invalid-address-space', 'an address space is a whole number below 16,777,216');
  }
  return space;
}

export function readType(context: ReadContext, node: SyntaxNode, depth = 0): Type {
  const known = typesByText.get(node.text);
  if (known) return known;
  const type = depth > inputLimits.nesting ? undefined : buildType(context, node, depth + 1);
  if (!type || type.depth > inputLimits.nesting) {
    context.fail(node, 'input-limit', `this type is nested more than ${inputLimits.nesting} deep`);
  }
  if (!node.text.includes('%')) typesByText.set(node.text, type);
  return type;
}

/** The type of a value, which a function's type cannot be. */
export function readValueType(context: ReadContext, node: SyntaxNode, depth = 0): Type {
  const type = readType(context, node, depth);
  if (type.kind === 'function') {
    context.fail(node, 'type-mismatch', 'a function is not a value; use a pointer to it');
  }
  return type;
}

export function readFields(context: ReadContext, struct: SyntaxNode, depth: number): Type[] {
  return struct.children.map((field) => readValueType(context, field, depth));
}

function buildType(context: ReadContext, node: SyntaxNode, depth: number): Type {
  const { children } = node;
  switch (node.kind) {
    case 'integer_type': {
      const bits = Number(node.text.slice(1));
      if (bits < 1 || bits > widestInteger)
        context.fail(node, 'syntax', 'an integer has 1 to 8,388,608 bits');
      return integerType(bits);
    }
    case 'simple_type':
      if (node.text === 'x86_mmx') return vectorType(1, i64);
      return node.text in floatWidths
        ? floatType(node.text as FloatFormat)
        : simpleType(node.text as SimpleKind);
    case 'named_type':
      return namedType(context, node, depth);
    case 'typed_pointer_type':
      checkTypeNames(context, node);
      return pointerType(readSpace(context, childOfKind(node, 'address_space')));
    case 'pointer_type':
      return pointerType(readSpace(context, children[0]));
    case 'vector_type': {
      const length = context.wholeNumber(at(children, -2));
      const element = readType(context, at(children, -1), depth);
      if (length === 0 || !['integer', 'float', 'pointer', 'target'].includes(element.kind)) {
        context.fail(node, 'type-mismatch', 'a vector holds one or more integers, floats or pointers');
      }
      return vectorType(length, element, children.length > 2);
    }
    case 'array_type':
      return arrayType(context.wholeNumber(at(children, 0)), readValueType(context, at(children, 1), depth));
    case 'struct_type':
    case 'packed_struct_type':
      return structType(readFields(context, node, depth), node.kind === 'packed_struct_type');
    case 'function_type': {
      const variadic = at(children, -1).kind === 'ellipsis';
      const parts = (variadic ? children.slice(0, -1) : children).map((part) =>
        readValueType(context, part, depth),
      );
      return functionType(at(parts, 0), parts.slice(1), variadic);
    }
    case 'target_type':
      return targetType(`target(${children.map((child) => child.text).join(', ')})`);
    default:
      return context.fail(node, 'syntax', '`...` can only end a list of parameters');
  }
}

function namedType(context: ReadContext, node: SyntaxNode, depth: number): Type {
  const type = context.scope.type(nameOf(node), depth);
  if (type && type !== 'broken') return type;
  if (!type) context.reportUndefined(node.text, context.span(node));
  throw new AlreadyReported();
}

/** What a typed pointer points to is dropped unread, since it may be the type that is being defined. */
function checkTypeNames(context: ReadContext, node: SyntaxNode): void {
  if (node.kind === 'named_type' && !context.scope.hasType(nameOf(node))) {
    context.reportUndefined(node.text, context.span(node));
  }
  for (const child of node.children) checkTypeNames(context, child);
}
