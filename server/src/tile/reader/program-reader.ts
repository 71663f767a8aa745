import { at, getOrCreate } from '../../base/collections';
import { errorAt, type Finding } from '../../base/diagnostic';
import type { Section } from '../../syntax/section';
import { topLevelItems, type TileStatement, type TopLevelItem } from '../../syntax/tile-statements';
import type { Mesh } from '../model/mesh';
import {
  numbersAttribute,
  textsAttribute,
  type TileFunction,
  type TileGlobal,
  type TileProgram,
} from '../model/program';
import { unknownType, type Dialect } from '../model/types';
import { BodyReader, type ReadingContext } from './body';
import { unquoted } from './cursor';
import { definitionOf } from './foreign';
import { foreignCode, isFunction, readFragment, readFunction, unclosedBrace } from './functions';
import { Foreign, quoted } from './problems';
import { withoutPrefix } from './types';

/** The statements that stand directly in one module, or outside all. */
interface Scope {
  readonly opener: TileStatement | undefined;
  readonly statements: TileStatement[];
  readonly isForeign: boolean;
}

const isAlias = ({ head }: TileStatement): boolean => /^[#!][\w$.]+\s*=/.test(head.text);
const isGlobal = ({ op }: TileStatement): boolean => withoutPrefix(op) === 'global';
const isMesh = ({ op }: TileStatement): boolean => op === 'tile.mesh';
/** Locations and debug information mean nothing to a function. */
const isDebugAlias = ({ head }: TileStatement): boolean => /=\s*(loc\b|#cuda_tile\.di_)/.test(head.text);

/** Such as `gpu.module @m {` or `llvm.func @f()`. */
function isForeignEntity({ op, head, regions }: TileStatement): boolean {
  if (op === '' || op.startsWith('tile.') || definitionOf(op, 'tile') || definitionOf(op, 'cuda_tile'))
    return false;
  return !head.text.startsWith('%') && (regions.length > 0 || head.text.includes('@'));
}

function scopesOf(items: readonly TopLevelItem[], findings: Finding[]): Scope[] {
  const outermost: Scope = { opener: undefined, statements: [], isForeign: false };
  const [all, open] = [[outermost], [outermost]];
  let hasUnclosed = false;
  for (const item of items) {
    const scope = at(open, -1);
    if (!('statement' in item)) {
      if (item.kind === 'leave' && open.length > 1) open.pop();
      else if (item.kind === 'leave' && !hasUnclosed)
        findings.push(errorAt(item.span, 'syntax', 'this `}` closes nothing'));
      continue;
    }
    const { statement } = item;
    if (item.kind === 'statement' && !scope.isForeign) scope.statements.push(statement);
    // A foreign module that holds one of our functions ends in a later section.
    const isForeign = scope.isForeign || (statement.unclosed !== undefined && isForeignEntity(statement));
    if (item.kind === 'enter' || (isForeign && statement.unclosed)) {
      if (statement.problem && !isForeign) findings.push(statement.problem);
      open.push({ opener: statement, statements: [], isForeign });
      all.push(at(open, -1));
    } else hasUnclosed ||= statement.unclosed !== undefined;
  }
  const brace = at(open, -1).opener?.tokens.at(-1);
  if (brace && !hasUnclosed && !at(open, -1).isForeign) findings.push(unclosedBrace(brace));
  return all;
}

function readMesh(
  statements: readonly TileStatement[],
  context: ReadingContext,
  findings: Finding[],
): Mesh | 'broken' | undefined {
  const [first, second] = statements;
  if (!first) return undefined;
  if (second) findings.push(errorAt(second.head, 'duplicate-definition', 'a file declares one mesh'));
  const reader = new BodyReader('tile', context);
  const attributes = reader.attempt(() => reader.parse(first))?.attributes.values;
  const axes = textsAttribute({ attributes }, 'axis_names');
  const sizes = numbersAttribute({ attributes }, 'dims');
  const isSound =
    sizes?.every((size) => Number.isInteger(size) && size > 0) && new Set(axes).size === sizes.length;
  if (axes && sizes && isSound && axes.length === sizes.length) return { axes, sizes };
  const message = 'a mesh needs `axis_names` and `dims`: a name and a positive size for each axis';
  findings.push(reader.findings[0] ?? errorAt(first.head, 'syntax', message));
  return 'broken';
}

function readGlobal(statement: TileStatement, context: ReadingContext, findings: Finding[]): TileGlobal {
  const reader = new BodyReader('cuda_tile', context);
  const name = unquoted(/@(?:[\w$.]+|"[^"\r\n]*")/.exec(statement.head.text)?.[0] ?? '');
  const unread = { name, type: unknownType, attributes: new Map(), span: statement.head };
  try {
    const draft = reader.attempt(() => reader.parse(statement));
    findings.push(...reader.findings);
    return draft ? { ...unread, type: at(draft.results, 0), attributes: draft.attributes.values } : unread;
  } catch (error) {
    if (error instanceof Foreign) return unread;
    throw error;
  }
}

function duplicates(entities: readonly (TileFunction | TileGlobal)[]): Finding[] {
  const first = new Map<string, TileFunction | TileGlobal>();
  return entities.flatMap((entity) => {
    const earlier = getOrCreate(first, entity.name, () => entity);
    if (earlier === entity || entity.name === '') return [];
    const related = [{ span: earlier.span, message: 'it is first defined here' }];
    const span = 'nameSpan' in entity ? entity.nameSpan : entity.span;
    return [errorAt(span, 'duplicate-definition', `@${entity.name} is defined twice`, related)];
  });
}

/** Reads a function again only when its section changes, or an alias, a global or the mesh does. */
export class ProgramReader {
  private readonly items = new WeakMap<Section, readonly TopLevelItem[]>();
  private readonly read = new WeakMap<TileStatement, { key: readonly TileStatement[]; fn: TileFunction }>();

  constructor(private readonly isMlir: boolean) {}

  readProgram(sections: readonly Section[]): TileProgram {
    const chunks: TopLevelItem[][] = [[]];
    for (const section of sections) {
      for (const item of getOrCreate(this.items, section, topLevelItems)) {
        if (item.kind === 'chunk') chunks.push([]);
        else at(chunks, -1).push(item);
      }
    }
    const findings: Finding[] = [];
    return { functions: chunks.flatMap((items) => this.readChunk(items, findings)), findings };
  }

  private readChunk(items: readonly TopLevelItem[], findings: Finding[]): TileFunction[] {
    const scopes = scopesOf(items, findings);
    const statements = scopes.flatMap((scope) => scope.statements);
    const aliases = statements.filter((statement) => isAlias(statement) && !isDebugAlias(statement));
    const byName = new Map(aliases.map((alias) => [/^[#!][\w$.]+/.exec(alias.head.text)?.[0] ?? '', alias]));
    const bare: ReadingContext = {
      aliases: byName,
      isMlir: this.isMlir,
      mesh: undefined,
      globals: new Map(),
    };
    const meshes = statements.filter(isMesh);
    const mesh = readMesh(meshes, bare, findings);
    return scopes.flatMap(({ opener, statements: own }) => {
      const declared = own.filter(isGlobal);
      const globals = declared.map((statement) => readGlobal(statement, bare, findings));
      const context = { ...bare, mesh, globals: new Map(globals.map((global) => [global.name, global])) };
      const key = [...aliases, ...meshes, ...declared];
      const functions = own.filter(isFunction).map((statement) => this.functionOf(statement, context, key));
      for (const finding of duplicates([...globals, ...functions])) findings.push(finding);

      const others = own.filter(
        (each) => !isFunction(each) && !isGlobal(each) && !isAlias(each) && !isMesh(each),
      );
      for (const entity of others.filter(isForeignEntity))
        functions.push(foreignCode(entity, new Foreign(entity.head, `the op ${quoted(entity.op)}`), context));
      const loose = others.filter((statement) => !isForeignEntity(statement));
      const isCudaTile =
        opener?.op === 'cuda_tile.module' || loose.some(({ op }) => op.startsWith('cuda_tile.'));
      const dialect: Dialect = isCudaTile ? 'cuda_tile' : 'tile';
      return loose.length > 0 ? [...functions, readFragment(loose, dialect, context)] : functions;
    });
  }

  private functionOf(
    statement: TileStatement,
    context: ReadingContext,
    key: readonly TileStatement[],
  ): TileFunction {
    const known = this.read.get(statement);
    const isCurrent =
      known?.key.length === key.length && key.every((part, index) => part === known.key[index]);
    const fn = isCurrent ? known.fn : readFunction(statement, context);
    this.read.set(statement, { key, fn });
    return fn;
  }
}
