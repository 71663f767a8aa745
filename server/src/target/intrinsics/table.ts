import { getOrCreate } from '../../base/collections';
import type { Requirement } from '../gpus';
import type { ConstantRange, Intrinsic, Signature } from './intrinsic';

/**
 * One row stands for every name that its braces spell: `add.{rn,rz}.{f=f32,d=f64}` is four intrinsics.
 * In the other columns `@2` is the PTX spelling of the second choice, which follows its first `=`,
 * and `#2` its type, which follows a second `=`. A name that ends in `*` is overloaded.
 * A signature reads `i32 f32*4 -> i1`, and older ones follow after `or`. A constant that must be from
 * 24 to 256 in steps of 8 is `i32!(24..256/8)`.
 */
export type Row = readonly [names: string, signature?: string, ptx?: string, requires?: Requirement];

type Facts = Omit<Intrinsic, 'name' | 'summary' | 'overloaded' | 'signature' | 'olderSignatures' | 'ptx'>;

/** Intrinsics that share their description. */
export interface Group extends Facts {
  readonly summary: string;
  readonly rows: readonly Row[];
}

export const pure: Facts = { effects: 'none', convergent: false, variance: 'operands' };
export const reading: Facts = { effects: 'read', convergent: false, variance: 'unknown' };
export const writing: Facts = { effects: 'write', convergent: false, variance: 'unknown' };
export const synchronizing: Facts = { effects: 'write', convergent: true, variance: 'unknown' };
export const acrossLanes: Facts = { effects: 'none', convergent: true, variance: 'thread' };

interface Spelling {
  readonly name: string;
  readonly choices: readonly (readonly string[])[];
}

function spellings(pattern: string): Spelling[] {
  let found: Spelling[] = [{ name: '', choices: [] }];
  pattern.split(/[{}]/).forEach((piece, index) => {
    const options = piece.split(',').map((option) => option.split('='));
    found = found.flatMap(({ name, choices }) =>
      index % 2 === 0
        ? { name: name + piece, choices }
        : options.map((option) => ({ name: name + option[0], choices: [...choices, option] })),
    );
  });
  return found;
}

function substitute(text: string, { choices }: Spelling): string {
  return text.replace(/([@#])(\d)/g, (_, sigil: string, number: string) => {
    const [name = '', ptx = name, type = ptx] = choices[Number(number) - 1] ?? [];
    return sigil === '@' ? ptx : type;
  });
}

function rangeOf(parameter: string): ConstantRange | undefined {
  const [, least, most = least, step = 1] = /\((\d+)(?:\.\.(\d+))?(?:\/(\d+))?\)/.exec(parameter) ?? [];
  return least ? { least: Number(least), most: Number(most), step: Number(step) } : undefined;
}

function readSignature(text: string): Signature {
  const [parameters = [], results = []] = text.split('->').map((side) =>
    (side.match(/\S+/g) ?? []).flatMap((word) => {
      const [type = '', count = 1] = word.split('*');
      return Array<string>(Number(count)).fill(type);
    }),
  );
  return {
    parameters: parameters.map((parameter) => parameter.replace(/\(.*\)/, '')),
    ranges: parameters.map(rangeOf),
    results,
  };
}

/** Thousands of intrinsics share a few hundred signatures. */
const signaturesByText = new Map<string, readonly Signature[]>();

function readSignatures(text: string): Pick<Intrinsic, 'signature' | 'olderSignatures'> {
  const signatures = getOrCreate(signaturesByText, text, () => text.split(' or ').map(readSignature));
  return { signature: signatures[0], olderSignatures: signatures.slice(1) };
}

export function expand(prefix: string, { rows, ...facts }: Group): Intrinsic[] {
  return rows.flatMap(([names, signatures, ptx, requires = facts.requires]) =>
    spellings(names.replace(/\*$/, '')).map((spelling) => ({
      ...facts,
      ...(signatures && readSignatures(substitute(signatures, spelling))),
      name: prefix + spelling.name,
      overloaded: names.endsWith('*'),
      ptx: ptx && substitute(ptx, spelling),
      specialRegister: facts.specialRegister && substitute(facts.specialRegister, spelling),
      requires,
    })),
  );
}
