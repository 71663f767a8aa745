import { trimmed, at } from '../../base/collections';
import { errorAt, type Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { namePattern } from '../../syntax/lexical';
import { childOfKind, isBroken, type Statement, type SyntaxNode } from '../../syntax/nodes';
import type { Section } from '../../syntax/section';
import { unquoteName } from '../names';

/** One top-level definition. It lasts as long as its section, so what is read from it can be cached under it. */
export interface Entity extends Statement {
  readonly section: Section;
  /** With its sigil: `@f`, `%struct.S`, `!7`, `#0` or `$f`. Empty if it defines no name. */
  readonly symbol: string;
  /** The statements of a function, up to its closing brace. */
  readonly body: Statement[];
  end: Statement | undefined;
}

export interface Outline {
  readonly entities: readonly Entity[];
  /** What does not parse, or stands in the wrong place. */
  readonly findings: readonly Finding[];
}

const symbolKinds: ReadonlyMap<string, string> = new Map(
  Object.entries({
    type_definition: 'result',
    comdat_definition: 'comdat_name',
    variable: 'global_name',
    alias: 'global_name',
    declaration: 'global_name',
    function_header: 'global_name',
    attribute_group: 'group_name',
    metadata_definition: 'metadata_name',
  }),
);
const unnamedKinds = new Set(['module_property', 'module_asm', 'dependent_libraries', 'summary_entry']);
const brokenSymbol = new RegExp(`^([@%!$]${namePattern})|^attributes\\s*(#\\d+)|(@${namePattern})\\s*\\(`);

const isEntity = (node: SyntaxNode): boolean => symbolKinds.has(node.kind) || unnamedKinds.has(node.kind);

export function nameNodeOf(node: SyntaxNode): SyntaxNode | undefined {
  return childOfKind(node, symbolKinds.get(node.kind) ?? '');
}

export function spanOf(section: Section, { base }: Statement, part: { start: number; end: number }): Span {
  return { anchor: section, start: base + part.start, end: base + part.end };
}

function symbolOf(node: SyntaxNode): string {
  const written = isBroken(node)
    ? brokenSymbol.exec(node.text)?.slice(1).find(Boolean)
    : nameNodeOf(node)?.text;
  return written ? at(written, 0) + unquoteName(written.slice(1)) : '';
}

export function outline(section: Section): Outline {
  const entities: Entity[] = [];
  const findings: Finding[] = [];
  let openFunction: Entity | undefined;
  // After a broken header, or the first instruction outside a function, the rest is taken as a body.
  let isAstray = false;

  const reportUnclosed = (): void => {
    if (!openFunction || openFunction.body.slice(-1).some(({ node }) => isBroken(node))) return;
    const name = nameNodeOf(openFunction.node) ?? openFunction.node;
    findings.push(errorAt(spanOf(section, openFunction, name), 'syntax', 'this function has no closing `}`'));
  };

  for (const statement of section.statements()) {
    const { base, node } = statement;
    if (isBroken(node))
      findings.push(
        errorAt(spanOf(section, statement, node.problem), node.problem.code, node.problem.message),
      );

    if (isEntity(node) || (isBroken(node) && !openFunction && !isAstray)) {
      reportUnclosed();
      const entity = { base, node, section, symbol: symbolOf(node), body: [], end: undefined };
      entities.push(entity);
      openFunction = node.kind === 'function_header' ? entity : undefined;
      isAstray = isBroken(node);
    } else if (openFunction && node.kind === 'function_end') {
      openFunction.end = statement;
      openFunction = undefined;
    } else if (openFunction) openFunction.body.push(statement);
    else if (!isAstray && node.kind !== 'use_list_order') {
      findings.push(errorAt(spanOf(section, statement, node), 'syntax', 'this stands outside any function'));
      isAstray = true;
    }
  }
  reportUnclosed();
  return { entities: trimmed(entities), findings };
}
