// The IR that Warplens prints is for LLVM 22, so attributes of LLVM 23 get their older spelling as they are read.
import type { Attribute } from '../attributes';

/** They only steer an optimizer or a linker. */
const dispensable = new Set(['flatten', 'nooutline', 'prefalign']);

function asDenormalMath(part: string): [string, Attribute] {
  const modes = (part.match(/\w+(?![\w:])/g) ?? []).map((mode) => mode.replace(/(?=sign|zero)/, '-'));
  const key = part.includes(':') ? 'denormal-fp-math-f32' : 'denormal-fp-math';
  return [key, { quoted: true, value: `${modes[0]},${modes.at(-1)}` }];
}

export function inOlderSpelling(name: string, attribute: Attribute): [string, Attribute][] {
  const { value = '' } = attribute;
  if (name === 'denormal_fpenv') return value.split(',').map(asDenormalMath);
  const isDropped =
    dispensable.has(name) ||
    (name === 'dead_on_return' && value !== '') ||
    (name === 'memory' && value.includes('target_mem:'));
  return isDropped ? [] : [[name, attribute]];
}
