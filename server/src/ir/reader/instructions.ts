import { at } from '../../base/collections';
import { formAdvice } from '../../syntax/forms';
import { isTypeKind } from '../../syntax/nodes';
import type { InstructionParts } from '../builder';
import type { ForeignOpcode } from '../instructions';
import type { Block } from '../module';
import { i1, pointerType, simpleType, voidType, type Type } from '../types';
import { demandSized, TypingError } from '../typing';
import type { Value } from '../values';
import { readAlignment, readFlags } from './attributes';
import { readCall } from './calls';
import type { Children } from './children';
import type { ReadContext } from './context';
import type { Locals } from './locals';
import { isTrailer, readAtomicities, readOperation } from './operations';
import { readSpace, readValueType } from './types';

export interface BodyContext {
  readonly context: ReadContext;
  readonly locals: Locals;
  readonly returnType: Type;
}

const tokenType = simpleType('token');

function readTypedValue({ context, locals }: BodyContext, children: Children): Value {
  const type = readValueType(context, children.next());
  return locals.value(children.next(), type);
}

function readAlloca(body: BodyContext, children: Children): InstructionParts {
  const { context } = body;
  const flags = readFlags(context, children.next().text, children.takeAll('word'));
  const allocatedType = readValueType(context, children.next());
  demandSized('alloca', allocatedType);
  const operands = children.isAtType ? [readTypedValue(body, children)] : [];
  if (operands.some((count) => count.type.kind !== 'integer')) {
    throw new TypingError('the count of an `alloca` must be an integer');
  }
  const alignment = children.take('alignment');
  const align = alignment && readAlignment(context, alignment);
  const type = pointerType(readSpace(context, children.take('address_space')));
  return { operation: { opcode: 'alloca', allocatedType, align }, type, operands, flags };
}

function readPhi({ context, locals }: BodyContext, children: Children): InstructionParts {
  const flags = readFlags(context, children.next().text, children.takeAll('word'));
  const type = readValueType(context, children.next());
  const incoming = children.takeWhile((kind) => !isTrailer(kind));
  const operands: Value[] = [];
  const blocks: Block[] = [];
  for (let index = 0; index < incoming.length; index += 2) {
    operands.push(locals.value(at(incoming, index), type));
    blocks.push(locals.block(at(incoming, index + 1)));
  }
  return { operation: { opcode: 'phi' }, type, operands, blocks, flags };
}

function readFence(context: ReadContext, children: Children): InstructionParts {
  children.next();
  const [atomic, surplus] = readAtomicities(children);
  if (!atomic || surplus)
    context.fail(children.parent, 'syntax', `a fence has one ordering${formAdvice('fence')}`);
  return { operation: { opcode: 'fence', atomic }, type: voidType, operands: [] };
}

function checkTerminator(opcode: string, operands: readonly Value[], returnType: Type): void {
  const type = operands[0]?.type ?? voidType;
  if (opcode === 'ret' && type !== returnType) {
    throw new TypingError(`the function returns \`${returnType.text}\`, not \`${type.text}\``);
  }
  if (opcode === 'br' && type !== voidType && type !== i1) {
    throw new TypingError(`the condition must be \`i1\`, not \`${type.text}\``);
  }
  if (opcode !== 'switch') return;
  if (type.kind !== 'integer') throw new TypingError(`\`switch\` needs an integer, not \`${type.text}\``);
  const cases = new Set<bigint>();
  for (const value of operands.slice(1)) {
    if (value.kind !== 'integer' || value.type !== type) {
      throw new TypingError(`each case must be a constant \`${type.text}\``);
    }
    if (cases.has(value.value)) throw new TypingError(`the case ${value.value} appears twice`);
    cases.add(value.value);
  }
}

function readTerminator(body: BodyContext, children: Children): InstructionParts {
  const opcode = children.next().text as 'ret' | 'unreachable' | 'br' | 'switch';
  const operands: Value[] = [];
  const blocks: Block[] = [];
  while (children.isAtType || children.kind === 'block_name') {
    if (children.isAtType) operands.push(readTypedValue(body, children));
    else blocks.push(body.locals.block(children.next()));
  }
  checkTerminator(opcode, operands, body.returnType);
  return { operation: { opcode }, type: voidType, operands, blocks };
}

function readForeign({ context, locals }: BodyContext, children: Children): InstructionParts {
  const { parent } = children;
  const opcodeNode = children.next();
  const opcode = opcodeNode.text as ForeignOpcode;
  const makesPad = ['catchswitch', 'catchpad', 'cleanuppad'].includes(opcode);
  let type: Type = makesPad ? tokenType : voidType;
  if (opcode === 'landingpad') type = readValueType(context, children.next());

  const operands: Value[] = [];
  const blocks: Block[] = [];
  const textBetween = (start: number, end: number): string =>
    parent.text
      .slice(start - parent.start, end - parent.start)
      .replace(/;.*/g, '')
      .replace(/\s+/g, ' ');
  let copiedTo =
    opcode === 'landingpad'
      ? at(parent.children, parent.children.indexOf(opcodeNode) + 1).end
      : opcodeNode.end;
  let pattern = '';
  while (children.kind && children.kind !== 'attachment') {
    const first = children.next();
    const last = isTypeKind(first.kind) ? children.next() : first;
    if (first.kind === 'block_name') blocks.push(locals.block(first));
    else if (first.kind === 'pad_name')
      operands.push(locals.value({ ...first, kind: 'local_name' }, tokenType));
    else if (last !== first) operands.push(locals.value(last, readValueType(context, first)));
    else context.fail(first, 'syntax', `\`${opcode}\` takes no \`${first.text}\``);
    pattern += textBetween(copiedTo, first.start) + (first.kind === 'block_name' ? '$b' : '$v');
    copiedTo = last.end;
  }
  const end = parent.children.find((child) => child.kind === 'attachment')?.start ?? parent.end;
  pattern += textBetween(copiedTo, end).replace(/, ?$/, '');
  return { operation: { opcode, pattern }, type, operands, blocks };
}

/** Reads what stands between an instruction's result and its attachments. */
export function readInstruction(body: BodyContext, children: Children): InstructionParts {
  switch (children.parent.kind) {
    case 'call':
      return readCall(body.context, body.locals, children);
    case 'alloca':
      return readAlloca(body, children);
    case 'phi':
      return readPhi(body, children);
    case 'fence':
      return readFence(body.context, children);
    case 'return':
    case 'branch':
    case 'switch':
      return readTerminator(body, children);
    case 'foreign_instruction':
      return readForeign(body, children);
    default:
      return readOperation(body.context, children, body.locals.value);
  }
}
