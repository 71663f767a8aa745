import type { TileStatement } from '../../syntax/tile-statements';
import { cudaTileOps } from '../dialects/cuda-tile';
import type { OpDefinition } from '../dialects/format';
import { otherNames, tileOps } from '../dialects/tile';
import type { Dialect } from '../model/types';
import { unquoted } from './cursor';
import { Foreign, quoted, suggestion } from './problems';
import { withoutPrefix } from './types';

export function definitionOf(written: string, dialect: Dialect): OpDefinition | undefined {
  return dialect === 'tile' ? tileOps.get(written) : cudaTileOps.get(withoutPrefix(unquoted(written)));
}

export const opNames = (dialect: Dialect): Iterable<string> =>
  (dialect === 'tile' ? tileOps : cudaTileOps).keys();

/** The op of `tile.*` that has this name under another prefix, or in another language. */
export function namesakeOf(written: string): string | undefined {
  const name = written.replace(/^\w+\./, '');
  return otherNames.get(name) ?? [...tileOps.keys()].find((each) => each.endsWith(`.${name}`));
}

/** Whether an op that the dialect lacks is a mistake, and not someone else's op. */
export function isMisspelled({ op, head }: TileStatement, dialect: Dialect, isMlir: boolean): boolean {
  if (isMlir || op.startsWith('"') || definitionOf(op, dialect)) return false;
  if (dialect === 'tile') return op.startsWith('tile.') || /^(tile|arith|math|scf)\.?$/.test(op);
  const name = withoutPrefix(op);
  return !name.includes('.') && suggestion({ ...head, text: name }, opNames(dialect)).fix !== undefined;
}

/** Tessera has ops of the same names, with other operands. */
function isOtherSpelling({ op, tokens, problem }: TileStatement, isMlir: boolean): boolean {
  if (!op.startsWith('tile.') || problem) return false;
  const after = tokens.slice(tokens.findIndex(({ text }) => text === op) + 1);
  if (after.some(({ text }, index) => text === ':' && after[index + 1]?.text === '(')) return true;
  // `tile.store %t, %B[%i]` has only its operands swapped.
  const isSwapped = !isMlir && after[3]?.text === '[';
  if (op === 'tile.store') return after.length > 1 && after[1]?.text !== '[' && !isSwapped;
  return op === 'tile.wait_async' && after[0]?.kind === 'value';
}

/** Throws `Foreign` if a statement is plainly of neither dialect. Reading its types may yet find so. */
export function refuseForeign(statement: TileStatement, dialect: Dialect, isMlir: boolean): void {
  const { op, head, tokens } = statement;
  if (head.text.startsWith('^') && dialect === 'tile') throw new Foreign(head, 'a block with a label');
  if (op === '' || isMisspelled(statement, dialect, isMlir)) return;
  if (!definitionOf(op, dialect)) {
    const what = `${op.startsWith('"') ? 'the generic op' : 'the op'} ${quoted(unquoted(op))}`;
    const meant = dialect === 'tile' && /^(arith|math)\./.test(op) && namesakeOf(op);
    throw new Foreign(head, what, meant ? `; did you mean ${quoted(meant)}?` : '');
  }
  if (isOtherSpelling(statement, isMlir)) throw new Foreign(head, `this spelling of ${quoted(op)}`);
  const type = tokens.find(({ kind, text }) => kind === 'type_name' && text.includes('.'));
  if (type && dialect === 'tile') throw new Foreign(type, `the type ${quoted(type.text)}`);
}
