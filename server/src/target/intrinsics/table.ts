import type { Requirement } from '../gpus';
import type { Intrinsic, Signature } from './intrinsic';

/**
 * One row stands for every name that its braces spell: `add.{rn,rz}.{f=f32,d=f64}` is four intrinsics.
 * In the other columns `@2` is the PTX spelling of the second choice, which follows its first `=`,
 * and `#2` its type, which follows a second `=`. A name that ends in `*` is overloaded.
 * A signature reads `i32 f32*4 -> i1`.
 */
export type Row = readonly [names: string, signature?: string, ptx?: string, requires?: Requirement];

type Facts = Omit<Intrinsic, 'name' | 'summary' | 'overloaded' | 'signature' | 'ptx'>;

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

function readSignature(text: string): Signature {
  const [parameters = [], results = []] = text.split('->').map((side) =>
    (side.match(/\S+/g) ?? []).flatMap((word) => {
      const [type = '', count = 1] = word.split('*');
      return Array<string>(Number(count)).fill(type);
    }),
  );
  return { parameters, results };
}

export function expand(prefix: string, { rows, ...facts }: Group): Intrinsic[] {
  return rows.flatMap(([names, signature, ptx, requires = facts.requires]) =>
    spellings(names.replace(/\*$/, '')).map((spelling) => ({
      ...facts,
      name: prefix + spelling.name,
      overloaded: names.endsWith('*'),
      signature: signature === undefined ? undefined : readSignature(substitute(signature, spelling)),
      ptx: ptx && substitute(ptx, spelling),
      specialRegister: facts.specialRegister && substitute(facts.specialRegister, spelling),
      requires,
    })),
  );
}
