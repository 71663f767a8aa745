import { at } from '../../base/collections';
import { errorAt, FindingError, type Finding } from '../../base/diagnostic';
import type { TileStatement, Token } from '../../syntax/tile-statements';
import { terminatorOps } from '../model/operations';
import { allOperands, type Op, type Region, type Surroundings, type TileValue } from '../model/program';
import { unknownType, type Dialect, type Type } from '../model/types';
import { checkOp } from '../typing';
import { checkEnd, checkTerminator, type Enclosure } from '../typing/control';
import { unknownKeys } from './attributes';
import { complete } from './completion';
import { Cursor, type Aliases } from './cursor';
import { Draft, type Parameter } from './draft';
import { definitionOf, namesakeOf, opNames, refuseForeign } from './foreign';
import { readCustomForm, readGenericForm } from './forms';
import { Names } from './names';
import { didYouMean, fail, quoted, suggestion } from './problems';
import { readParameter } from './special-forms';
import { checkTileShape, withoutPrefix } from './types';

export interface ReadingContext extends Surroundings {
  readonly aliases: Aliases;
  /** In a `.mlir` file, an unknown op is never taken for a misspelling. */
  readonly isMlir: boolean;
}

interface ResultName {
  readonly name: Token;
  readonly count: number;
}

/** From the text, so that a statement that cannot be parsed still defines its names. */
function namesIn({ head }: TileStatement, length = head.text.length): ResultName[] {
  return [...head.text.slice(0, length).matchAll(/(%[-\w$.]+)(?:\s*:\s*(\d+))?/g)].map(
    ({ 1: text = '', 2: count = '1', index }) => ({
      name: { ...head, text, start: head.start + index, end: head.start + index + text.length },
      count: Number(count),
    }),
  );
}

const resultNames = (statement: TileStatement): ResultName[] =>
  namesIn(statement, /^%[^=]*/.exec(statement.head.text)?.[0].length ?? 0);

export function unknownOp({ op, head }: TileStatement, dialect: Dialect): Finding {
  const text = withoutPrefix(op);
  const end =
    head.start + head.text.indexOf(op, head.text.startsWith('%') ? head.text.indexOf('=') : 0) + op.length;
  const token = { ...head, text, start: end - text.length, end };
  const namesake = dialect === 'tile' && namesakeOf(text);
  const { advice, fix } = namesake ? didYouMean(token, namesake) : suggestion(token, opNames(dialect));
  return { ...errorAt(token, 'syntax', `${quoted(op)} is not an op${advice}`), fix };
}

/** Reads and types the statements of one function. It throws `Foreign` at one of neither dialect. */
export class BodyReader {
  readonly findings: Finding[] = [];
  readonly names = new Names(this.findings);
  isWhole = true;
  private readonly enclosures: Enclosure[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly context: ReadingContext,
  ) {}

  /** Runs a step, and reports its error. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof FindingError)) throw error;
      this.findings.push(error.finding);
      return undefined;
    }
  }

  readRegion(
    statements: readonly TileStatement[],
    parameters: readonly TileValue[],
    enclosure: Enclosure,
  ): Region {
    return this.names.within(() => {
      for (const value of parameters) this.names.define(value.name, value.span, [value]);
      this.enclosures.push(enclosure);
      const ops: Op[] = [];
      for (const statement of statements) {
        const last = ops.at(-1);
        if (last && terminatorOps.has(last.name))
          this.findings.push(
            errorAt(statement.head, 'syntax', `no statement may follow \`${last.written}\``),
          );
        const op = this.readStatement(statement);
        if (op) ops.push(op);
      }
      if (this.isWhole) this.attempt(() => checkEnd(ops.at(-1), enclosure, this.dialect));
      this.enclosures.pop();
      return { parameters, ops };
    });
  }

  /** The statement's own text, without its regions. */
  parse(statement: TileStatement): Draft {
    const { op, head, tokens, problem } = statement;
    if (problem) throw new FindingError(problem);
    const cursor = new Cursor(tokens, head, this.context.aliases);
    if (cursor.seesKind('value')) {
      cursor.separated(() => [cursor.take('value', 'a `%name`'), cursor.accept(':') && cursor.integer()]);
      cursor.expect('=');
    }
    if (!cursor.accept(op)) cursor.expected('an op');
    const definition = definitionOf(op, this.dialect);
    if (!definition) throw new FindingError(unknownOp(statement, this.dialect));
    const draft = new Draft(definition, op, cursor, this.dialect, this.names.resolve);
    if (op.startsWith('"')) readGenericForm(draft);
    else readCustomForm(draft);
    const named = resultNames(statement).reduce((sum, { count }) => sum + count, 0);
    complete(draft, Math.min(named, tokens.length));
    if (named > 0 && named !== draft.results.length)
      fail(head, 'type-mismatch', `${op} gives ${draft.results.length} results, and this names ${named}`);
    if (statement.regions.slice(draft.definition.name === 'if' ? 2 : 1).length > 0)
      cursor.expected('no more regions');
    for (const type of draft.results) if (type.kind === 'tile') checkTileShape(type.shape, head);
    return draft;
  }

  private readStatement(statement: TileStatement): Op | undefined {
    refuseForeign(statement, this.dialect, this.context.isMlir);
    const draft = this.attempt(() => this.parse(statement));
    const op = draft && this.build(draft, statement);
    const isSound = op !== undefined && this.attempt(() => this.check(op));
    if (!op) this.readBroken(statement);
    if (draft && isSound) this.findings.push(...unknownKeys(draft.written, draft.attributes));
    let index = 0;
    for (const { name, count } of resultNames(statement))
      this.names.define(name.text, name, isSound ? op.results.slice(index, (index += count)) : undefined);
    if (!isSound) this.isWhole = false;
    else for (const value of allOperands(op)) value.users.push(op);
    return isSound ? op : undefined;
  }

  private check(op: Op): true {
    const { name, parameters } = at(this.enclosures, 0);
    if (terminatorOps.has(op.name)) checkTerminator(op, this.enclosures, this.dialect);
    else checkOp(op, { ...this.context, dialect: this.dialect, parameters, isFragment: name === 'broken' });
    return true;
  }

  /** Any new name in a broken statement may be a parameter of its regions. */
  private readBroken(statement: TileStatement): void {
    this.isWhole = false;
    const own = resultNames(statement).length;
    for (const region of statement.regions) {
      this.names.within(() => {
        for (const { name } of namesIn(statement).slice(own))
          if (!this.names.has(name.text)) this.names.define(name.text, name, undefined);
        this.readRegion(region, [], { name: 'broken', span: statement.head, parameters: [], results: [] });
      });
    }
  }

  /** In the generic form, a label gives a region its parameters. */
  private readLabel({ tokens, head, problem }: TileStatement): Parameter[] {
    if (problem) throw new FindingError(problem);
    const cursor = new Cursor(tokens.slice(1), head, this.context.aliases);
    return cursor.sees('(') ? cursor.list('(', ')', () => readParameter(cursor, this.dialect)) : [];
  }

  private build(draft: Draft, statement: TileStatement): Op {
    const { definition, written, operands, attributes } = draft;
    const endsTrip = written === 'scf.yield' && at(this.enclosures, -1).name === 'for';
    const [results, regions]: [TileValue[], Region[]] = [[], []];
    const op: Op = {
      name: endsTrip ? 'continue' : definition.name,
      written,
      operands,
      attributes: attributes.values,
      places: attributes.places,
      results,
      regions,
      span: statement.head,
    };
    const names = resultNames(statement).flatMap(({ name, count }) =>
      Array.from({ length: count }, (_, index) => ({
        ...name,
        text: count > 1 ? `${name.text}#${index}` : name.text,
      })),
    );
    draft.results.forEach((type, index) => {
      const name = names[index];
      results.push({ name: name?.text ?? '', type, span: name ?? statement.head, definition: op, users: [] });
    });
    for (const statements of statement.regions) {
      const label =
        statements[0]?.head.text.startsWith('^') && written.startsWith('"') ? statements[0] : undefined;
      const declared = (label && this.attempt(() => this.readLabel(label))) ?? draft.parameters;
      const parameters = declared.map(({ name, type }) => parameterValue(name, type));
      const enclosure = { name: op.name, span: op.span, parameters, results: draft.results };
      regions.push(this.readRegion(statements.slice(label ? 1 : 0), parameters, enclosure));
    }
    return op;
  }
}

export function parameterValue(name: Token, type: Type = unknownType): TileValue {
  return { name: name.text, type, span: name, users: [] };
}
