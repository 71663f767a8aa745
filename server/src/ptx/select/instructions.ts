import { at } from '../../base/collections';
import { calleeName, type Call, type Instruction } from '../../ir/instructions';
import { scalarOf } from '../../ir/types';
import { selectAlloca, selectLoad, selectStore } from './accesses';
import { selectAtomicUpdate, selectCompareExchange } from './atomics';
import { selectCall } from './calls';
import { selectInlineAsm } from './inline-asm';
import { selectIntrinsic, selectReflect } from './intrinsics';
import { selectComputation } from './operations';
import { fence } from './orderings';
import type { Selected, Selection } from './selection';
import { nextArgument } from './variadic';

const nothing: Selected = { parts: [] };

function selectAnyCall(code: Selection, call: Call): Selected {
  const [callee, name] = [at(call.operands, 0), calleeName(call)];
  if (callee.kind === 'asm') return { parts: selectInlineAsm(code, call, callee) };
  if (name?.startsWith('llvm.')) return selectIntrinsic(code, call, name);
  if (name === '__nvvm_reflect' || name === '__nvvm_reflect_ocl') return selectReflect(code, call);
  return { parts: selectCall(code, call) };
}

/** A module for 32-bit addresses is compiled with 64, which is right only while no pointer shows its size. */
function checkPointerSize(code: Selection, { opcode, type, operands }: Instruction): void {
  const showsSize = ['load', 'store', 'ptrtoint', 'inttoptr', 'atomicrmw', 'cmpxchg'].includes(opcode);
  const valueType = opcode === 'store' || opcode === 'ptrtoint' ? at(operands, 0).type : type;
  const differs = code.layout.sizeOf(valueType) !== code.unit.module.layout.sizeOf(valueType);
  if (showsSize && (differs || scalarOf(valueType).kind === 'pointer')) {
    code.refuse('this depends on 32-bit pointers, which PTX no longer has; use the nvptx64 data layout');
  }
}

/** Anything but a phi or the jump of a terminator. */
export function selectInstruction(code: Selection, instruction: Instruction): Selected {
  if (code.layout !== code.unit.module.layout) checkPointerSize(code, instruction);
  switch (instruction.opcode) {
    case 'load':
      return { parts: selectLoad(code, instruction) };
    case 'store':
      selectStore(code, instruction);
      return nothing;
    case 'alloca':
      return selectAlloca(code, instruction);
    case 'atomicrmw':
      return { parts: selectAtomicUpdate(code, instruction) };
    case 'cmpxchg':
      return { parts: selectCompareExchange(code, instruction) };
    case 'fence':
      fence(code, instruction.atomic);
      return nothing;
    case 'va_arg':
      return { parts: nextArgument(code, at(instruction.operands, 0), instruction.type) };
    case 'call':
    case 'invoke':
      return selectAnyCall(code, instruction);
    default:
      return selectComputation(code, instruction);
  }
}
