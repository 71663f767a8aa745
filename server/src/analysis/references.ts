import { getOrCreate } from '../base/collections';
import { calleeName, isCall } from '../ir/instructions';
import type { Global } from '../ir/module';
import { globalsIn, isLocal } from '../ir/values';

export interface References {
  /** Every global that it names. */
  readonly names: ReadonlySet<string>;
  /** How often it calls each function directly. */
  readonly calls: ReadonlyMap<string, number>;
  readonly instructionCount: number;
}

const known = new WeakMap<Global, References>();

function collect(global: Global): References {
  const names = new Set<string>();
  const calls = new Map<string, number>();
  let instructionCount = 0;
  if (global.kind === 'function') {
    for (const { instructions } of global.blocks) {
      instructionCount += instructions.length;
      for (const instruction of instructions) {
        for (const operand of instruction.operands) if (!isLocal(operand)) globalsIn(operand, names);
        const callee = isCall(instruction) ? calleeName(instruction) : undefined;
        if (callee !== undefined) calls.set(callee, (calls.get(callee) ?? 0) + 1);
      }
    }
  } else {
    const content = global.kind === 'variable' ? global.initializer : global.target;
    if (content) globalsIn(content, names);
  }
  return { names, calls, instructionCount };
}

export function referencesOf(global: Global): References {
  return getOrCreate(known, global, collect);
}
