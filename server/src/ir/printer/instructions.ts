import { at } from '../../base/collections';
import { argumentsOf, floatOpcodes, integerOpcodes, type Call, type Instruction } from '../instructions';
import type { Block } from '../module';
import { quoteName, quoteString } from '../names';
import { spaceOf } from '../types';
import {
  printAtomicity,
  printAttachment,
  printAttributes,
  printFlags,
  printOpcode,
  printOperands,
  printTyped,
  printValue,
  words,
} from './values';

const binaryOpcodes: ReadonlySet<string> = new Set([...integerOpcodes, ...floatOpcodes, 'icmp', 'fcmp']);

const nameOf = (block: Block): string => `%${quoteName(block.name)}`;
const label = (block: Block): string => `label ${nameOf(block)}`;
const alignment = (align: number | undefined): string => (align === undefined ? '' : `, align ${align}`);

export function printSpace(space: number | undefined): string {
  return space ? `addrspace(${space})` : '';
}

function printCall(call: Call): string {
  const { opcode, operands, functionType, blocks } = call;
  const callee = at(operands, 0);
  const list = argumentsOf(call).map((argument, index) =>
    words(argument.type.text, printAttributes(at(call.argumentAttributes, index)), printValue(argument)),
  );
  const bundled = operands.slice(1 + list.length);
  const bundles = call.bundles.map(
    ({ tag, size }) => `${quoteString(tag)}(${bundled.splice(0, size).map(printTyped).join(', ')})`,
  );
  const isTailMarker = (flag: string): boolean => flag.endsWith('tail');
  const others = blocks.slice(1).map(label).join(', ');
  return words(
    [...call.flags].find(isTailMarker),
    opcode,
    printFlags([...call.flags].filter((flag) => !isTailMarker(flag))),
    call.callingConvention,
    printAttributes(call.resultAttributes),
    printSpace(spaceOf(callee.type)),
    (functionType.variadic ? functionType : functionType.result).text,
    `${printValue(callee)}(${list.join(', ')})`,
    printAttributes(call.attributes),
    bundles.length > 0 && `[ ${bundles.join(', ')} ]`,
    opcode !== 'call' &&
      `to ${label(at(blocks, 0))} ${opcode === 'invoke' ? `unwind ${others}` : `[${others}]`}`,
  );
}

function printForeign({ opcode, type, operands, blocks }: Instruction, pattern: string): string {
  const values = [...operands];
  const targets = [...blocks];
  const filled = pattern.replace(
    /(within |from )?\$([vb])/g,
    (_, padKeyword: string | undefined, kind: string) => {
      if (kind === 'b') return nameOf(at(targets.splice(0, 1), 0));
      const value = at(values.splice(0, 1), 0);
      return padKeyword ? padKeyword + printValue(value) : printTyped(value);
    },
  );
  return words(opcode, opcode === 'landingpad' && type.text) + filled;
}

function printBody(instruction: Instruction): string {
  const { type, operands, blocks } = instruction;
  const opcode = printOpcode(instruction);
  if ('pattern' in instruction) return printForeign(instruction, instruction.pattern);
  if (binaryOpcodes.has(instruction.opcode))
    return `${opcode} ${printTyped(at(operands, 0))}, ${printValue(at(operands, 1))}`;
  switch (instruction.opcode) {
    case 'call':
    case 'invoke':
    case 'callbr':
      return printCall(instruction);
    case 'alloca': {
      const { allocatedType, align } = instruction;
      const sized = [allocatedType.text, ...operands.map(printTyped)].join(', ') + alignment(align);
      return `${opcode} ${[sized, printSpace(spaceOf(type))].filter(Boolean).join(', ')}`;
    }
    case 'load':
    case 'store':
    case 'atomicrmw':
    case 'cmpxchg': {
      const { atomic, align } = instruction;
      const onFailure = instruction.opcode === 'cmpxchg' && instruction.failureOrdering;
      const loaded = instruction.opcode === 'load' && `${type.text},`;
      return (
        words(opcode, loaded, printOperands(instruction), atomic && printAtomicity(atomic), onFailure) +
        alignment(align)
      );
    }
    case 'fence':
      return `fence ${printAtomicity(instruction.atomic)}`;
    case 'phi':
      return words(
        opcode,
        type.text,
        operands.map((value, index) => `[ ${printValue(value)}, ${nameOf(at(blocks, index))} ]`).join(', '),
      );
    case 'va_arg':
      return `va_arg ${printOperands(instruction)}, ${type.text}`;
    case 'ret':
      return `ret ${printOperands(instruction) || 'void'}`;
    case 'br':
      return `br ${[...operands.map(printTyped), ...blocks.map(label)].join(', ')}`;
    case 'switch': {
      const [head, ...cases] = operands.map(
        (value, index) => `${printTyped(value)}, ${label(at(blocks, index))}`,
      );
      return `switch ${head} [\n${cases.map((line) => `    ${line}\n`).join('')}  ]`;
    }
    default:
      return words(opcode, printOperands(instruction));
  }
}

export function printInstruction(instruction: Instruction): string {
  const result = instruction.name === undefined ? '' : `${printValue(instruction)} = `;
  return [result + printBody(instruction), ...instruction.attachments.map(printAttachment)].join(', ');
}
