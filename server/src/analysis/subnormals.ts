import type { IrFunction } from '../ir/module';

/** Whether its `float` arithmetic treats subnormals as zero. */
export function flushesSubnormals({ attributes }: IrFunction): boolean {
  const mode = attributes.get('denormal-fp-math-f32') ?? attributes.get('denormal-fp-math');
  return mode?.value?.startsWith('preserve-sign') ?? attributes.get('nvptx-f32ftz')?.value === 'true';
}
