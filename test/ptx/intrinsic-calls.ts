import { gpus, satisfies, type Gpu } from '../../server/src/target/gpus';
import type { Intrinsic } from '../../server/src/target/intrinsics/intrinsic';

const typeNames: Record<string, string> = {
  b32: 'i32',
  f16: 'half',
  bf16: 'bfloat',
  f32: 'float',
  f64: 'double',
};

/** The constants that these accept are few. */
const fixedOperands: readonly (readonly [RegExp, string])[] = [
  [/setmaxnreg/, '64'],
  [/tensormap_generic|applypriority|discard/, '128'],
  [/st\.bulk|hmma|[ib]mma.*ld\.a/, '0'],
];

function typeOf(name: string, intrinsic: Intrinsic): string {
  if (name === 'any') return /\.gen\.i\./.test(intrinsic.name) ? 'i32' : 'float';
  if (name.startsWith('p')) return `ptr addrspace(${parseInt(name.slice(1)) || 0})`;
  const [, length, scalar = ''] = /^(?:v(\d+))?(\w+)/.exec(name) ?? [];
  return length ? `<${length} x ${typeNames[scalar] ?? scalar}>` : (typeNames[scalar] ?? scalar);
}

function constantOf(type: string): string {
  if (type.startsWith('<') || type.startsWith('ptr')) return 'zeroinitializer';
  return type === 'i1' ? 'true' : type.startsWith('i') ? '1' : '1.0';
}

/** A function that calls the intrinsic with its own parameters, or else with constants. */
export function callerOf(intrinsic: Intrinsic, name: string, operands: 'parameters' | 'constants'): string {
  const { parameters = [], results = [] } = intrinsic.signature ?? {};
  const types = parameters.map((parameter) => typeOf(parameter, intrinsic));
  const fixed = fixedOperands.find(([pattern]) => pattern.test(intrinsic.name))?.[1] ?? '1';
  const values = types.map((type, index) => {
    const isFixed = parameters[index]?.endsWith('!') || intrinsic.ptx?.includes(`<${index}:`);
    if (parameters[index]?.endsWith('?')) return `${type} 0`;
    const isSize =
      type.startsWith('i') &&
      type !== 'i1' &&
      (intrinsic.barrier?.counted ? index === 1 : /bulk|alloc/.test(intrinsic.name));
    return `${type} ${isFixed ? fixed : operands === 'parameters' ? `%a${index}` : isSize ? '32' : constantOf(type)}`;
  });
  const members = results.map((result) => typeOf(result, intrinsic));
  const result = members.length > 1 ? `{ ${members.join(', ')} }` : (members[0] ?? 'void');
  const call = `call ${result} @${intrinsic.name}(${values.join(', ')})`;
  const body = result === 'void' ? `${call}\n  ret void` : `%r = ${call}\n  ret ${result} %r`;
  return `define ${result} @${name}(${types.map((type, index) => `${type} %a${index}`).join(', ')}) {\n  ${body}\n}\n`;
}

/** The earliest GPU that has the intrinsic. */
export function gpuFor({ requires = {} }: Intrinsic): Gpu | undefined {
  return gpus.find((gpu) => satisfies(gpu, requires));
}
