import type { Type } from './types';

export interface Attribute {
  /** A string attribute (`"target-cpu"="sm_80"`), not a keyword. */
  readonly quoted: boolean;
  /** The value of a string attribute, the number after `align`, or the text between the parentheses. */
  readonly value?: string;
  /** The type in `byval(…)`, `sret(…)` and their like. */
  readonly type?: Type;
}

/** By name. Attribute groups (`#0`) are already merged in. */
export type Attributes = ReadonlyMap<string, Attribute>;

export const noAttributes: Attributes = new Map();

/** The numbers in a value such as `align 16` or `"nvvm.reqntid"="16,16"`. */
export function numbersOf(attributes: Attributes, name: string): number[] | undefined {
  const value = attributes.get(name)?.value;
  return value !== undefined && /^\s*\d+(\s*,\s*\d+)*\s*$/.test(value)
    ? value.split(',').map(Number)
    : undefined;
}
