import { at } from '../../base/collections';
import { errorAt, FindingError, type Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import type { TileStatement } from '../../syntax/tile-statements';
import type { TileFunction, TileValue } from '../model/program';
import type { Dialect, Type } from '../model/types';
import { AttributeSet, unknownKeys } from './attributes';
import { BodyReader, parameterValue, unknownOp, type ReadingContext } from './body';
import { Cursor, unquoted } from './cursor';
import { isMisspelled } from './foreign';
import { Foreign } from './problems';
import { checkTileShape, readResultTypes, readType } from './types';

interface Header {
  readonly parameters: readonly TileValue[];
  readonly results: readonly Type[];
  readonly attributes: AttributeSet;
}

export const isFunction = ({ op }: TileStatement): boolean =>
  /^(func\.func|(cuda_tile\.)?(entry|testing\$func))$/.test(op);

function readHeader(
  { tokens, head, problem, regions }: TileStatement,
  dialect: Dialect,
  context: ReadingContext,
): Header {
  if (problem) throw new FindingError(problem);
  const cursor = new Cursor(tokens, head, context.aliases);
  cursor.skip();
  const isPrivate = ['private', 'nested'].some((visibility) => cursor.accept(visibility));
  cursor.accept('public');
  cursor.take('symbol', 'the `@name` of the function');
  if (regions.length === 0 && dialect === 'tile' && (isPrivate || !cursor.seesKind('value', 1)))
    throw new Foreign(head, 'a function without a body');
  const parameters = cursor.list('(', ')', (): TileValue => {
    const name = cursor.take('value', 'a `%name`');
    cursor.expect(':');
    const type = readType(cursor, dialect);
    const attributes = new AttributeSet();
    if (cursor.sees('{')) attributes.readDictionary(cursor);
    cursor.skipLocation();
    return { ...parameterValue(name, type), attributes: attributes.values };
  });
  const results = cursor.accept('->') ? readResultTypes(cursor, dialect) : [];
  const attributes = new AttributeSet();
  while (cursor.sees('attributes') || cursor.sees('optimization_hints')) {
    if (cursor.accept('attributes')) attributes.readDictionary(cursor);
    else for (let count = 0; count < 3; count++) cursor.skip();
  }
  if (cursor.sees('{')) cursor.expected('`attributes`');
  cursor.take('region', '`{`');
  if (cursor.sees('{')) attributes.readDictionary(cursor);
  cursor.finish();
  for (const { type, span } of parameters) if (type.kind === 'tile') checkTileShape(type.shape, span);
  return { parameters, results, attributes };
}

function isLaunchable({ type }: TileValue): boolean {
  return type.kind === 'buffer' ? !type.isShared : type.kind === 'tile' && type.shape.length === 0;
}

function identify({ head, end }: TileStatement): Pick<TileFunction, 'name' | 'nameSpan' | 'span'> {
  const { 0: symbol = '', index = 0 } = /@(?:[\w$.]+|"[^"\r\n]*")/.exec(head.text) ?? {};
  const { anchor, start } = head;
  const nameSpan = symbol ? { anchor, start: start + index, end: start + index + symbol.length } : head;
  return { name: unquoted(symbol), nameSpan, span: { anchor, start, end } };
}

function misspellings(statements: readonly TileStatement[], dialect: Dialect, isMlir: boolean): Finding[] {
  return statements.flatMap((statement) => [
    ...(dialect === 'tile' && isMisspelled(statement, dialect, isMlir)
      ? [unknownOp(statement, dialect)]
      : []),
    ...misspellings(statement.regions.flat(), dialect, isMlir),
  ]);
}

/** Text of neither dialect gets one hint, and is not looked at again. */
export function foreignCode(
  statement: TileStatement,
  { span, what, advice }: Foreign,
  context: ReadingContext,
  inner: readonly TileStatement[] = [],
): TileFunction {
  const message = `Warplens does not know ${what}, so it neither checks nor compiles the code around it${advice}`;
  const hint: Finding = { code: 'backend-gap', severity: 'hint', span, message };
  return {
    ...identify(statement),
    dialect: 'tile',
    role: 'foreign',
    attributes: new Map(),
    places: new Map(),
    body: { parameters: [], ops: [] },
    findings: [hint, ...misspellings(inner, 'tile', context.isMlir)],
    isWhole: false,
    mentions: [],
    surroundings: context,
  };
}

export const unclosedBrace = (span: Span): Finding => errorAt(span, 'syntax', 'this `{` has no `}`');

const hasTileOp = ({ op, regions }: TileStatement): boolean =>
  op.startsWith('tile.') || regions.flat().some(hasTileOp);

function read(statement: TileStatement, context: ReadingContext): TileFunction {
  const dialect = statement.op === 'func.func' ? 'tile' : 'cuda_tile';
  const reader = new BodyReader(dialect, context);
  const header = reader.attempt(() => readHeader(statement, dialect, context));
  const { parameters = [], results = [], attributes = new AttributeSet() } = header ?? {};
  const name = header ? 'function' : 'broken';
  const body = reader.readRegion(statement.regions[0] ?? [], parameters, {
    name,
    span: statement.head,
    parameters,
    results,
  });
  const { findings, names, isWhole } = reader;
  if (dialect === 'tile') findings.push(...unknownKeys('func.func', attributes));
  // Elsewhere in MLIR, a tensor may have any shape.
  const oddShape = context.isMlir && dialect === 'tile' && findings.find(({ code }) => code === 'tile-shape');
  if (oddShape && !hasTileOp(statement)) throw new Foreign(oddShape.span, 'tensors that are no tiles');
  if (statement.unclosed && isWhole) findings.push(unclosedBrace(statement.unclosed));
  names.finish(!header);
  const canLaunch = results.length === 0 && parameters.every(isLaunchable);
  if (
    statement.op.endsWith('entry') &&
    (results.length > 0 || parameters.some(({ type }) => type.kind === 'tile' && type.shape.length > 0))
  )
    findings.push(
      errorAt(statement.head, 'invalid-kernel', 'an entry takes no tiles but scalars, and returns nothing'),
    );
  return {
    ...identify(statement),
    dialect,
    role: canLaunch && !statement.op.includes('$') ? 'kernel' : 'function',
    attributes: attributes.values,
    places: attributes.places,
    body,
    findings,
    isWhole: isWhole && header !== undefined,
    mentions: names.mentions,
    surroundings: context,
  };
}

export function readFunction(statement: TileStatement, context: ReadingContext): TileFunction {
  try {
    return read(statement, context);
  } catch (error) {
    if (!(error instanceof Foreign)) throw error;
    return foreignCode(
      statement,
      error,
      context,
      statement.op === 'func.func' ? statement.regions.flat() : [],
    );
  }
}

/** The statements that stand outside any function. */
export function readFragment(
  statements: readonly TileStatement[],
  dialect: Dialect,
  context: ReadingContext,
): TileFunction {
  const { head } = at(statements, 0);
  const reader = new BodyReader(dialect, context);
  try {
    const body = reader.readRegion(statements, [], {
      name: 'broken',
      span: head,
      parameters: [],
      results: [],
    });
    const { findings, names, isWhole } = reader;
    for (const { unclosed } of statements) if (unclosed && isWhole) findings.push(unclosedBrace(unclosed));
    names.finish(true);
    const nothing = { name: '', attributes: new Map(), places: new Map(), nameSpan: head, span: head };
    return {
      ...nothing,
      dialect,
      role: 'fragment',
      body,
      findings,
      isWhole,
      mentions: names.mentions,
      surroundings: context,
    };
  } catch (error) {
    if (!(error instanceof Foreign)) throw error;
    return { ...foreignCode(at(statements, 0), error, context, statements), name: '' };
  }
}
