import type { Span } from '../base/span';
import { noAttributes, numbersOf, type Attributes } from '../ir/attributes';
import { roundUp, type DataLayout } from '../ir/layout';
import { isKernel, type IrFunction } from '../ir/module';
import { pointerType, type FunctionType, type Type } from '../ir/types';
import { AddressSpace, addressSpaceFacts } from '../target/address-spaces';
import { greatestAlignment } from './alignment';
import { launchBounds } from './launch-bounds';
import { linkageDirective } from './names';
import { refuse } from './refusal';
import type { Line, Unit } from './unit';

/** How one argument or result travels in `.param` space. It follows llc, so that our code links with its. */
export interface Slot {
  /** The type of the value, or for `byval` of what it points to. */
  readonly type: Type;
  readonly isByValue: boolean;
  /** 0 for an empty type, which is not passed at all. */
  readonly size: number;
  readonly align: number;
  /** The PTX type of a scalar. Anything else is an array of bytes. */
  readonly scalar: string | undefined;
  readonly isSigned: boolean;
}

export interface Signature {
  readonly result: Slot;
  /** A variadic function has one more, which points to the other arguments. */
  readonly parameters: readonly Slot[];
}

const greatestSlotAlignment = 128;

function kernelScalar(type: Type, size: number, attributes: Attributes): string {
  if (type.kind === 'float') return `.f${size * 8}`;
  if (type.kind !== 'pointer') return `.u${size * 8}`;
  const isNameable = type.space <= AddressSpace.Local;
  const space = isNameable ? addressSpaceFacts.get(type.space)?.ptx : undefined;
  const [align] = numbersOf(attributes, 'align') ?? [];
  const promised = Math.min(align ?? 1, greatestAlignment);
  const pointee = space || align ? ` .ptr${space ? ` .${space}` : ''} .align ${promised}` : '';
  return `.u${size * 8}${pointee}`;
}

function slotFor(layout: DataLayout, valueType: Type, attributes: Attributes, inKernel: boolean): Slot {
  const pointee = attributes.get('byval')?.type;
  const type = pointee ?? valueType;
  const [isByValue, isSigned] = [pointee !== undefined, attributes.has('signext')];
  const bits = layout.bitsOf(type);
  const isScalar = type.kind === 'pointer' || type.kind === 'integer' || (type.kind === 'float' && bits > 16);
  if (!pointee && isScalar && bits <= 64) {
    const size = Math.max(inKernel ? 1 : 4, 2 ** Math.ceil(Math.log2(bits / 8)));
    const scalar = inKernel ? kernelScalar(type, size, attributes) : `.b${size * 8}`;
    return { type, isByValue, isSigned, size, align: size, scalar };
  }
  const [stated = 1] = numbersOf(attributes, pointee ? 'align' : 'alignstack') ?? [];
  const align = Math.min(greatestSlotAlignment, Math.max(stated, layout.alignOf(type)));
  return { type, isByValue, isSigned, size: layout.sizeOf(type), align, scalar: undefined };
}

export function signatureFor(
  layout: DataLayout,
  type: FunctionType,
  attributes: { readonly result: Attributes; readonly parameters: readonly Attributes[] },
  inKernel = false,
): Signature {
  const parameters = type.parameters.map((parameter, index) =>
    slotFor(layout, parameter, attributes.parameters[index] ?? noAttributes, inKernel),
  );
  if (type.variadic) parameters.push(slotFor(layout, pointerType(), noAttributes, inKernel));
  return { result: slotFor(layout, type.result, attributes.result, false), parameters };
}

export function signatureOf(layout: DataLayout, fn: IrFunction): Signature {
  const parameters = fn.parameters.map((parameter) => parameter.attributes);
  return signatureFor(layout, fn.type, { result: fn.resultAttributes, parameters }, isKernel(fn));
}

export function declareSlot({ scalar, size, align }: Slot, name: string): string {
  return scalar ? `.param ${scalar} ${name}` : `.param .align ${align} .b8 ${name}[${size}]`;
}

export function parameterName({ names }: Unit, fn: IrFunction, index: number): string {
  return names.unused(`${names.of(fn)}_param_${index}`);
}

export function resultName({ names }: Unit): string {
  return names.unused('func_retval0');
}

function checkKernel({ target }: Unit, fn: IrFunction, { result, parameters }: Signature): void {
  if (result.size > 0) refuse(fn.span, 'a kernel cannot return a value');
  if (fn.type.variadic) refuse(fn.span, 'a kernel cannot be variadic');
  const bytes = parameters.reduce((end, { size, align }) => roundUp(end, align) + size, 0);
  if (bytes > 32764) refuse(fn.span, `the parameters take ${bytes} bytes, and a kernel can have 32764`);
  if (bytes > 4352)
    target.require({ sm: 70, ptx: 81 }, `a kernel with ${bytes} bytes of parameters`, fn.span);
}

interface HeaderOptions {
  /** A prototype ends in a semicolon. */
  readonly isPrototype: boolean;
  /** The linkage and name, where they are those of an alias. */
  readonly declaredAs?: { readonly linkage: string; readonly name: string };
}

export function printHeader(unit: Unit, fn: IrFunction, { isPrototype, declaredAs }: HeaderOptions): Line[] {
  const signature = signatureOf(unit.layout, fn);
  if (isKernel(fn)) checkKernel(unit, fn, signature);
  const { linkage, name } = declaredAs ?? { linkage: linkageDirective(fn), name: unit.names.of(fn) };
  const result = signature.result.size > 0 ? `(${declareSlot(signature.result, resultName(unit))}) ` : '';
  const start = `${linkage}${isKernel(fn) ? '.entry' : '.func'} ${result}${name}(`;
  const end = isPrototype ? ');' : ')';
  const line = (text: string, origin: Span = fn.span): Line => ({ text, origin });
  const passed = [...signature.parameters.entries()].filter(([, slot]) => slot.size > 0);
  const parameters = passed.map(([index, slot], position) =>
    line(
      `\t${declareSlot(slot, parameterName(unit, fn, index))}${position < passed.length - 1 ? ',' : ''}`,
      fn.parameters[index]?.span,
    ),
  );
  const bounds = isKernel(fn) && !isPrototype ? launchBounds(unit.target, fn) : [];
  const lines = passed.length > 0 ? [line(start), ...parameters, line(end)] : [line(start + end)];
  return [...lines, ...bounds.map((directive) => line(directive))];
}
