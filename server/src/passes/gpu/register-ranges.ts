import { intrinsicCalledBy } from '../../analysis/calls';
import { rangeIn } from '../../analysis/integers/known-values';
import { isCall } from '../../ir/instructions';
import { instructionsOf, isKernel, launchBound, type IrFunction } from '../../ir/module';
import { i32 } from '../../ir/types';
import type { FunctionPass } from '../pass';

const mostThreads = [1024, 1024, 64];
const mostBlocks = [2 ** 31 - 1, 65535, 65535];

function rangeOf(register: string, fn: IrFunction): [least: number, most: number] | undefined {
  if (register === 'laneid') return [0, 31];
  if (register === 'WARP_SZ') return [32, 32];
  const [name, letter] = register.split('.');
  const axis = ['x', 'y', 'z'].indexOf(letter ?? '');
  const threads = mostThreads[axis];
  const blocks = mostBlocks[axis];
  if (threads === undefined || blocks === undefined) return undefined;
  const required = isKernel(fn) ? launchBound(fn, 'nvvm.reqntid')?.[axis] : undefined;
  // `maxntid` bounds the product of the sizes, not each of them.
  const total = (isKernel(fn) ? launchBound(fn, 'nvvm.maxntid') : undefined)?.reduce(
    (product, size) => product * size,
  );
  const most = required || Math.min(threads, total || threads);
  if (name === 'tid') return [0, most - 1];
  if (name === 'ntid') return [required || 1, most];
  return name === 'ctaid' ? [0, blocks - 1] : name === 'nctaid' ? [1, blocks] : undefined;
}

export const boundRegisters: FunctionPass = {
  kind: 'function',
  name: 'nvvm-intr-range',
  summary: 'Gives thread and block numbers the ranges that the hardware and the launch bounds allow.',
  preserves: 'control-flow',
  run({ fn }) {
    let changed = false;
    for (const call of instructionsOf(fn)) {
      const register = call.type === i32 ? intrinsicCalledBy(call)?.specialRegister : undefined;
      const range = register === undefined ? undefined : rangeOf(register, fn);
      if (!range || !isCall(call)) continue;
      const old = rangeIn(call.resultAttributes, 32);
      const least = Math.max(range[0], Number(old?.min ?? 0));
      const most = Math.min(range[1], Number(old?.max ?? Infinity));
      if (least > most || (old && Number(old.min) === least && Number(old.max) === most)) continue;
      const value = `i32 ${least}, ${(most + 1) | 0}`;
      call.resultAttributes = new Map(call.resultAttributes).set('range', { quoted: false, value });
      changed = true;
    }
    return changed;
  },
};
