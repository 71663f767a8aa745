import { argumentsOf, calleeName, isCall, type Instruction } from '../ir/instructions';
import { elementsOf } from '../ir/metadata';
import type { Module } from '../ir/module';
import type { Value } from '../ir/values';

/** The settings that a module flag can change, all of them 0 without one. */
const flagsBySetting: ReadonlyMap<string, string> = new Map([
  ['__CUDA_FTZ', 'nvvm-reflect-ftz'],
  ['__CUDA_PREC_SQRT', 'nvvm-reflect-prec-sqrt'],
]);

function moduleFlag(module: Module, name: string | undefined): bigint {
  for (const flag of elementsOf(module, module.metadata('llvm.module.flags'))) {
    const [, key, setting] = elementsOf(module, flag);
    const isNamed = key?.kind === 'string' && key.value === name;
    if (isNamed && setting?.kind === 'value' && setting.value.kind === 'integer') return setting.value.value;
  }
  return 0n;
}

/** The pointer that a cast, or an indexing by zeros, starts from. */
function samePointer(value: Value): Value | undefined {
  if (value.kind !== 'instruction' && value.kind !== 'expression') return undefined;
  if (value.kind === 'instruction' && isCall(value))
    return calleeName(value)?.startsWith('llvm.nvvm.ptr.') ? argumentsOf(value)[0] : undefined;
  const isUnmoved = value.operands.slice(1).every((index) => index.kind === 'integer' && index.value === 0n);
  return ['bitcast', 'addrspacecast', 'getelementptr'].includes(value.opcode) && isUnmoved
    ? value.operands[0]
    : undefined;
}

export function isReflection(instruction: Instruction): boolean {
  const name = isCall(instruction) ? calleeName(instruction) : undefined;
  return name === '__nvvm_reflect' || name === '__nvvm_reflect_ocl' || name === 'llvm.nvvm.reflect';
}

/** What `__nvvm_reflect` answers for the string that its argument points to. Absent if that is no constant. */
export function reflected(argument: Value, module: Module, sm: number): bigint | undefined {
  let pointer = argument;
  for (let source = samePointer(pointer); source; source = samePointer(pointer)) pointer = source;
  const variable = pointer.kind === 'global' ? module.globals.get(pointer.name) : undefined;
  const text = variable?.kind === 'variable' ? variable.initializer : undefined;
  if (text?.kind !== 'bytes') return undefined;
  const [setting = ''] = new TextDecoder().decode(text.bytes).split('\0');
  return setting === '__CUDA_ARCH' ? BigInt(sm * 10) : moduleFlag(module, flagsBySetting.get(setting));
}
