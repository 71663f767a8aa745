import { at } from '../../base/collections';
import { numbersOf } from '../../ir/attributes';
import { argumentsOf, type Call } from '../../ir/instructions';
import { isKernel, type IrFunction } from '../../ir/module';
import { quoteName } from '../../ir/names';
import { linkedValueOf } from '../constant-addresses';
import { listOf, named, type Operand, type Scalar } from '../machine';
import { declareSlot, signatureFor, signatureOf, type Signature, type Slot } from '../signatures';
import { locationOf } from './addresses';
import { load, type Access } from './memory';
import { readBytes } from './memory-ranges';
import { prepareSlot, slotAccess } from './parameters';
import type { Selection } from './selection';
import { packArguments } from './variadic';

/** A call whose type differs from its callee's goes through a pointer, as ptxas would refuse it otherwise. */
function directCallee(code: Selection, call: Call): IrFunction | undefined {
  let callee = at(call.operands, 0);
  while (callee.kind === 'expression' && callee.opcode === 'bitcast') callee = at(callee.operands, 0);
  if (callee.kind !== 'global') return undefined;
  const { global } = linkedValueOf(code.unit, callee, code.origin);
  if (global?.kind !== 'function') return undefined;
  if (isKernel(global)) code.refuse(`@${quoteName(global.name)} is a kernel, which PTX cannot call`);
  return global.type === call.functionType ? global : undefined;
}

function prototypeOf({ result, parameters }: Signature): string {
  const list = (slots: readonly Slot[]): string =>
    `(${slots.flatMap((slot) => (slot.size > 0 ? [declareSlot(slot, '_')] : [])).join(', ')})`;
  return `.callprototype ${list([result])} _ ${list(parameters)}`;
}

/** Evaluates an argument, and gives the function that passes it. */
function prepareArgument(code: Selection, call: Call, slot: Slot, index: number): (to: Access) => void {
  const values = argumentsOf(call);
  if (index === call.functionType.parameters.length) {
    return prepareSlot(
      code,
      slot,
      packArguments(code, values.slice(index), call.argumentAttributes.slice(index)),
    );
  }
  if (!slot.isByValue) return prepareSlot(code, slot, code.partsOf(at(values, index)));
  const [align = code.layout.alignOf(slot.type)] =
    numbersOf(at(call.argumentAttributes, index), 'align') ?? [];
  return readBytes(code, { location: locationOf(code, at(values, index)), align }, slot.size, slot.align);
}

export function selectCall(code: Selection, call: Call): Scalar[] {
  const callee = directCallee(code, call);
  const signature = callee
    ? signatureOf(code.layout, callee)
    : signatureFor(code.layout, call.functionType, {
        result: call.resultAttributes,
        parameters: call.argumentAttributes,
      });
  const { names } = code.unit;
  const target = callee ? code.nameOf(callee) : code.inRegister(code.scalarOf(at(call.operands, 0)));
  const passed = [...signature.parameters.entries()]
    .filter(([, slot]) => slot.size > 0)
    .map(([index, slot]) => ({
      slot,
      name: names.unused(`param${index}`),
      pass: prepareArgument(code, call, slot, index),
    }));
  const result = { slot: signature.result, name: names.unused('retval0') };
  const hasResult = result.slot.size > 0;
  const directive = (opcode: string, text: string): void =>
    code.append({ opcode, results: [], operands: [], effects: 'write', verbatim: [text] });

  directive('open', '{');
  for (const { slot, name } of hasResult ? [...passed, result] : passed)
    directive('.param', `${declareSlot(slot, name)};`);
  for (const { slot, name, pass } of passed) pass(slotAccess(slot, name));
  const operands: Operand[] = [
    target,
    listOf(
      '()',
      passed.map(({ name }) => named(name)),
    ),
  ];
  if (!callee) {
    const prototype = code.localName('prototype', '');
    directive('.callprototype', `${prototype.text}: ${prototypeOf(signature)};`);
    operands.push(prototype);
  }
  code.emit(callee ? 'call.uni' : 'call', hasResult ? [listOf('()', [named(result.name)])] : [], operands);
  const parts = load(code, call.type, slotAccess(result.slot, result.name));
  directive('close', '}');
  return parts;
}
