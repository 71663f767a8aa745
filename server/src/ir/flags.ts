import { at, getOrCreate } from '../base/collections';
import { noFlags } from './builder';

export type Flags = ReadonlySet<string>;

const interned = new Map<string, Flags>([['', noFlags]]);

/** The names that are present, in the order given, which must be one that LLVM reads. */
export function flagsOf(...names: (string | false)[]): Flags {
  const present = names.filter((name) => name !== false);
  const key = present.length === 1 ? at(present, 0) : present.join();
  return getOrCreate(interned, key, () => new Set(present));
}

export function withFlag(flags: Flags, name: string): Flags {
  return flags.has(name) ? flags : flagsOf(...flags, name);
}

export function commonFlags(left: Flags, right: Flags): Flags {
  return left === right || left.size === 0 ? left : flagsOf(...[...left].filter((name) => right.has(name)));
}
