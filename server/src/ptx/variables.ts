import { isDefinition } from '../analysis/ptx-names';
import type { DataLayout } from '../ir/layout';
import type { Variable } from '../ir/module';
import type { Type } from '../ir/types';
import { AddressSpace, addressSpaceFacts, describeSpace } from '../target/address-spaces';
import { checkAlignment } from './alignment';
import { homeOf } from './constant-addresses';
import { imageOf, type Image } from './initializers';
import { immediate, type Width } from './machine';
import { linkageDirective } from './names';
import { printImmediate } from './printer';
import { refuse } from './refusal';
import type { Line, Translation, Unit } from './unit';

/** The PTX type that a variable is declared as an array of. */
interface Element {
  readonly size: number;
  readonly letter: 'b' | 'u' | 'f';
}

const byte: Element = { size: 1, letter: 'b' };
const valuesPerLine = 16;
const opaqueKinds = { 'nvvm.texture': 'texref', 'nvvm.surface': 'surfref', 'nvvm.sampler': 'samplerref' };

function naturalElement(layout: DataLayout, type: Type): Element {
  if (type.kind === 'array') return naturalElement(layout, type.element);
  const size = layout.sizeOf(type);
  if (size > 8 || size === 0 || (size & (size - 1)) !== 0) return byte;
  if (type.kind === 'float') return { size, letter: size > 2 ? 'f' : 'b' };
  return type.kind === 'pointer' || (type.kind === 'integer' && size > 1) ? { size, letter: 'u' } : byte;
}

function elementFor(layout: DataLayout, type: Type, align: number, { relocations }: Image): Element {
  const holdsWholeAddresses =
    layout.sizeOf(type) % 8 === 0 &&
    [...relocations].every(([offset, { size }]) => size === 8 && offset % 8 === 0);
  const forAddresses: Element = { size: holdsWholeAddresses && align >= 8 ? 8 : 1, letter: 'u' };
  const element = relocations.size > 0 ? forAddresses : naturalElement(layout, type);
  return element.size <= align ? element : byte;
}

function valuesOf({ bytes, relocations }: Image, { size, letter }: Element): string[] {
  const values: string[] = [];
  while (values.length * size < bytes.length) {
    const offset = values.length * size;
    const relocation = relocations.get(offset);
    if (relocation && size > 1) values.push(relocation.text);
    else if (relocation) {
      // The mask picks one byte of the address.
      for (let index = 0; index < relocation.size; index++)
        values.push(`0xFF${'00'.repeat(index)}(${relocation.text})`);
    } else if (size === 1) values.push(String(bytes[offset]));
    else {
      const bits = bytes
        .slice(offset, offset + size)
        .reduceRight((high, low) => (high << 8n) | BigInt(low), 0n);
      values.push(letter === 'u' ? String(bits) : printImmediate(immediate((size * 8) as Width, bits, true)));
    }
  }
  return values;
}

function withValues(declaration: string, values: readonly string[], isArray: boolean): string[] {
  if (values.length === 0) return [`${declaration};`];
  if (!isArray) return [`${declaration} = ${values.join()};`];
  if (values.length <= valuesPerLine) return [`${declaration} = {${values.join(', ')}};`];
  const rows: string[] = [];
  for (let start = 0; start < values.length; start += valuesPerLine) {
    const end = start + valuesPerLine;
    rows.push(`\t${values.slice(start, end).join(', ')}${end < values.length ? ',' : ''}`);
  }
  return [`${declaration} = {`, ...rows, '};'];
}

/** LLVM's optimizer counts on this much where a variable states no alignment. */
function preferredAlignment(layout: DataLayout, variable: Variable): number {
  const type = variable.valueType;
  const least = !isDefinition(variable) ? 1 : layout.sizeOf(type) > 16 ? 16 : type.kind === 'struct' ? 8 : 1;
  return Math.max(least, layout.alignOf(type));
}

export function opaqueKindOf(variable: Variable): string | undefined {
  return Object.entries(opaqueKinds).find(([attribute]) => variable.attributes.has(attribute))?.[1];
}

function linkageOf(variable: Variable, space: number, size: number): string {
  if (variable.linkage === 'common' && space === AddressSpace.Global) return '.common ';
  // PTX has no weak references. A weak definition also links with or without another, as clang's `threadIdx` must.
  if (variable.linkage === 'extern_weak' && size > 0) return '.weak ';
  return linkageDirective(variable);
}

export function translateVariable(unit: Unit, variable: Variable): Translation {
  const { layout, names, target } = unit;
  const { valueType: type, span } = variable;
  const located = (text: string): Line => ({ text, origin: span });
  const name = names.of(variable);
  const space = homeOf(variable);
  if (space !== AddressSpace.Global && space !== AddressSpace.Shared && space !== AddressSpace.Constant) {
    refuse(span, `PTX has no variables in ${describeSpace(space)}`);
  }
  if (variable.qualifiers.some((word) => word.startsWith('thread_local'))) {
    refuse(span, 'PTX has no thread_local variables');
  }
  const start = `${linkageOf(variable, space, layout.sizeOf(type))}.${addressSpaceFacts.get(space)?.ptx}`;
  const opaqueKind = opaqueKindOf(variable);
  if (opaqueKind === 'samplerref') refuse(span, 'sampler variables are not translated');
  if (opaqueKind) return { lines: [located(`${start} .${opaqueKind} ${name};`)], references: new Set() };

  const image = imageOf(unit, isDefinition(variable) ? variable : { ...variable, initializer: undefined });
  if (space === AddressSpace.Shared && image.bytes.length > 0)
    refuse(span, 'shared memory cannot have an initial value');
  const align = variable.align ?? preferredAlignment(layout, variable);
  checkAlignment(align, span);
  const element = elementFor(layout, type, align, image);
  if (image.relocations.size > 0 && element.size === 1) target.require({ ptx: 73 }, 'a packed address', span);

  const size = layout.sizeOf(type);
  const isArray = size !== element.size || type.kind === 'array';
  const length = size === 0 && !isDefinition(variable) ? '' : Math.max(1, size / element.size);
  const managed = variable.attributes.has('nvvm.managed') ? ' .attribute(.managed)' : '';
  const declared = `.${element.letter}${element.size * 8} ${name}${isArray ? `[${length}]` : ''}`;
  return {
    lines: withValues(
      `${start}${managed} .align ${align} ${declared}`,
      valuesOf(image, element),
      isArray,
    ).map(located),
    references: new Set([...image.relocations.values()].map((relocation) => relocation.target)),
  };
}
