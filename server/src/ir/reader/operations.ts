// Instructions that compute a value or access memory. Constant expressions have the same operands.
import { trimmed, at } from '../../base/collections';
import { formAdvice } from '../../syntax/forms';
import type { SyntaxNode } from '../../syntax/nodes';
import type { InstructionParts } from '../builder';
import {
  atomicOperations,
  castOpcodes,
  floatPredicates,
  integerPredicates,
  isCast,
  type Atomicity,
  type Operation,
  type Ordering,
} from '../instructions';
import { unquoteString } from '../names';
import type { Type } from '../types';
import { checkCast, demandSized, resultType, TypingError } from '../typing';
import type { Value } from '../values';
import { readAlignment, readFlags } from './attributes';
import type { Children } from './children';
import type { ReadContext } from './context';
import { readValueType } from './types';
import type { ValueReader } from './values';

export type OperationParts = InstructionParts & { readonly flags: ReadonlySet<string> };

/** Any other operation has two, and `getelementptr` any number. */
const operandCounts: ReadonlyMap<string, number> = new Map(
  Object.entries({
    ...Object.fromEntries(castOpcodes.map((opcode) => [opcode, 1])),
    fneg: 1,
    freeze: 1,
    load: 1,
    va_arg: 1,
    extractvalue: 1,
    select: 3,
    insertelement: 3,
    shufflevector: 3,
    cmpxchg: 3,
  }),
);

/** The word that must end the flags of these opcodes. */
const selectors = new Map<string, readonly string[]>([
  ['icmp', integerPredicates],
  ['fcmp', floatPredicates],
  ['atomicrmw', atomicOperations],
]);

/** What is written after an opcode, whichever it is. */
interface Written {
  readonly opcode: string;
  readonly selector: string | undefined;
  readonly flags: ReadonlySet<string>;
  readonly operands: Value[];
  /** The type that stands alone: before the operands of a load or `getelementptr`, or after those of a cast. */
  readonly loneType: Type | undefined;
  readonly indices: readonly number[];
  readonly atomicities: readonly Atomicity[];
  readonly align: number | undefined;
}

export function readAtomicities(children: Children): Atomicity[] {
  const scopeNode = children.take('scope');
  const scope = (scopeNode && unquoteString(at(scopeNode.children, 0).text)) || undefined;
  return children.takeAll('ordering').map((node) => ({ ordering: node.text as Ordering, scope }));
}

function readSelector(
  context: ReadContext,
  opcode: SyntaxNode,
  words: readonly SyntaxNode[],
): string | undefined {
  const choices = selectors.get(opcode.text);
  if (!choices) return undefined;
  const word = words.at(-1);
  if (word && choices.includes(word.text)) return word.text;
  return context.fail(word ?? opcode, 'syntax', `\`${opcode.text}\` needs one of ${choices.join(', ')}`);
}

function readWritten(context: ReadContext, children: Children, readValue: ValueReader): Written {
  const opcodeNode = children.next();
  const opcode = opcodeNode.text;
  const words = children.takeAll('word');
  const selector = readSelector(context, opcodeNode, words);
  const flags = readFlags(context, opcode, selector ? words.slice(0, -1) : words);
  // The bounds of `inrange` say nothing about the address.
  children.takeAll('number');

  const operands: Value[] = [];
  let loneType: Type | undefined;
  while (children.isAtType) {
    const type = readValueType(context, children.next());
    if (isAtValue(children)) operands.push(readValue(children.next(), type));
    else loneType = type;
    if (children.parent.kind === 'binary') operands.push(readValue(children.next(), type));
  }
  const indices = children.takeAll('number').map((node) => context.wholeNumber(node));
  const atomicities = readAtomicities(children);
  const alignment = children.take('alignment');
  const align = alignment && readAlignment(context, alignment);

  return { opcode, selector, flags, operands: trimmed(operands), loneType, indices, atomicities, align };
}

/** What may follow the operands of any instruction. */
export function isTrailer(kind: string): boolean {
  return kind === 'attachment' || kind === 'alignment' || kind === 'address_space';
}

function isAtValue(children: Children): boolean {
  const { kind } = children;
  return kind !== '' && !isTrailer(kind) && !children.isAtType;
}

function hasItsForm({ opcode, operands, loneType, indices, atomicities, flags, align }: Written): boolean {
  const isAccess = opcode === 'load' || opcode === 'store' || opcode === 'atomicrmw' || opcode === 'cmpxchg';
  const orderings = opcode === 'cmpxchg' ? 2 : Number(opcode === 'atomicrmw' || flags.has('atomic'));
  const takesType = isCast(opcode) || opcode === 'load' || opcode === 'getelementptr' || opcode === 'va_arg';
  return (
    (opcode === 'getelementptr'
      ? operands.length > 0
      : operands.length === (operandCounts.get(opcode) ?? 2)) &&
    (loneType !== undefined) === takesType &&
    indices.length > 0 === (opcode === 'extractvalue' || opcode === 'insertvalue') &&
    atomicities.length === orderings &&
    (isAccess || align === undefined)
  );
}

function operationOf({ opcode, selector, loneType, indices, atomicities, align }: Written): Operation {
  const atomic = atomicities[0];
  // The casts hold because `hasItsForm` has seen that each opcode has its parts.
  switch (opcode) {
    case 'icmp':
    case 'fcmp':
      return { opcode, predicate: selector } as Operation;
    case 'extractvalue':
    case 'insertvalue':
      return { opcode, indices };
    case 'getelementptr':
      return { opcode, sourceType: loneType } as Operation;
    case 'load':
    case 'store':
      return { opcode, align, atomic };
    case 'atomicrmw':
      return { opcode, operation: selector, align, atomic } as Operation;
    case 'cmpxchg':
      return { opcode, align, atomic, failureOrdering: atomicities[1]?.ordering } as Operation;
    default:
      return { opcode } as Operation;
  }
}

function typeOf(operation: Operation, { operands, loneType }: Written): Type {
  const { opcode } = operation;
  if (!loneType || opcode === 'getelementptr') return resultType(operation, operands);
  const source = at(operands, 0).type;
  if (isCast(opcode)) checkCast(opcode, source, loneType);
  else if (source.kind === 'pointer') demandSized(opcode, loneType);
  else throw new TypingError(`\`${opcode}\` needs a pointer, not \`${source.text}\``);
  return loneType;
}

/** Reads from the opcode up to the attachments. */
export function readOperation(
  context: ReadContext,
  children: Children,
  readValue: ValueReader,
): OperationParts {
  const written = readWritten(context, children, readValue);
  if (!hasItsForm(written) || (children.kind !== '' && children.kind !== 'attachment')) {
    const { opcode } = written;
    const atomic = written.flags.has('atomic') || written.atomicities.length > 0;
    const advice =
      atomic && /^(load|store)$/.test(opcode) ? '; `atomic` and an ordering go together' : formAdvice(opcode);
    context.fail(children.parent, 'syntax', `these are not the operands of \`${opcode}\`${advice}`);
  }
  const operation = operationOf(written);
  return { operation, type: typeOf(operation, written), operands: written.operands, flags: written.flags };
}
