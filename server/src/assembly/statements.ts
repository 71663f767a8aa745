import { readConstant, readCount, readInteger, readOffset } from './constants';
import type { NameOperand, Operand, PtxLabel, PtxScope, PtxStatement, SourcePlace } from './model';
import type { Tokens } from './tokens';
import { readVariables, spaceAt } from './variables';

const atName = (tokens: Tokens): boolean => tokens.is('name') && !tokens.at('WARP_SZ');

function readName(tokens: Tokens): NameOperand {
  const negated = tokens.accept('!');
  const name = tokens.take('name', 'a name');
  if (tokens.is('directive')) return { kind: 'name', name, negated, component: tokens.advance().slice(1) };
  if (tokens.accept('[')) {
    const index = readInteger(tokens);
    tokens.expect(']');
    return { kind: 'name', name, negated, index };
  }
  return { kind: 'name', name, negated, offset: readOffset(tokens) || undefined };
}

function readAddress(tokens: Tokens): Operand {
  const base = atName(tokens) ? tokens.advance() : undefined;
  const offset = base === undefined ? readInteger(tokens) : readOffset(tokens);
  const coordinates: Operand[] = [];
  while (tokens.accept(',')) coordinates.push(readOperand(tokens));
  tokens.expect(']');
  tokens.accept('.unified');
  return { kind: 'address', base, offset, coordinates };
}

function readGroup(tokens: Tokens, kind: 'vector' | 'list', close: string): Operand {
  return { kind, elements: tokens.nested(() => tokens.list(close, () => readOperand(tokens))) };
}

function readOperand(tokens: Tokens, inCall = false): Operand {
  if (tokens.accept('[')) return tokens.nested(() => readAddress(tokens));
  if (inCall && tokens.accept('(')) return readGroup(tokens, 'list', ')');
  if (!tokens.at('{') && !tokens.at('!') && !atName(tokens)) return readConstant(tokens);
  const first = tokens.accept('{') ? readGroup(tokens, 'vector', '}') : readName(tokens);
  return tokens.accept('|') ? { kind: 'pair', elements: [first, readName(tokens)] } : first;
}

/** Skips a directive that means nothing to a reader, such as `.pragma`, with its semicolon. */
export function skipDirective(tokens: Tokens): void {
  while (!tokens.accept(';')) {
    if (tokens.is('end')) tokens.expected('`;`');
    tokens.advance();
  }
}

function readLoc(tokens: Tokens): SourcePlace {
  const place = { file: readCount(tokens), line: readCount(tokens) };
  if (tokens.is('number')) tokens.advance();
  while (tokens.accept(',')) {
    if (tokens.accept('function_name')) {
      tokens.advance();
      readOffset(tokens);
    } else {
      tokens.expect('inlined_at');
      while (tokens.is('number')) tokens.advance();
    }
  }
  return place;
}

/** Gives nothing for a prototype or list of callees, which only ptxas needs. */
function readLabel(tokens: Tokens, label: PtxLabel): PtxLabel | undefined {
  if (tokens.accept('.branchtargets')) {
    return { ...label, targets: tokens.list(';', () => tokens.take('name', 'a label')) };
  }
  if (!tokens.at('.callprototype') && !tokens.at('.calltargets')) return label;
  skipDirective(tokens);
  return undefined;
}

function readInstructionOrLabel(tokens: Tokens, source: SourcePlace | undefined): PtxStatement | undefined {
  const start = tokens.start;
  const guard: NameOperand | undefined = tokens.accept('@')
    ? { kind: 'name', negated: tokens.accept('!'), name: tokens.take('name', 'a predicate') }
    : undefined;
  const opcode = tokens.take('name', 'an instruction');
  if (!guard && tokens.accept(':')) {
    return readLabel(tokens, { kind: 'label', name: opcode, span: tokens.spanFrom(start) });
  }
  const modifiers: string[] = [];
  while (tokens.is('directive')) modifiers.push(tokens.advance().slice(1));
  const operands = tokens.list(';', () => readOperand(tokens, opcode === 'call'));
  return { kind: 'instruction', guard, opcode, modifiers, operands, source, span: tokens.spanFrom(start) };
}

/** Reads a function's body, from its opening brace. */
export function readBody(tokens: Tokens): PtxScope {
  let source: SourcePlace | undefined;
  const readScope = (): PtxScope => {
    const statements: PtxStatement[] = [];
    const noUnroll: number[] = [];
    tokens.expect('{');
    while (!tokens.accept('}')) {
      if (tokens.is('end')) tokens.expected('`}`');
      else if (tokens.at('{')) statements.push(tokens.nested(readScope));
      else if (tokens.accept('.loc')) source = readLoc(tokens);
      else if (tokens.accept('.pragma') || tokens.at(';')) {
        if (tokens.at('"nounroll"')) noUnroll.push(statements.length);
        skipDirective(tokens);
      } else if (tokens.at('.extern') || spaceAt(tokens)) {
        const linkage = tokens.accept('.extern') ? 'extern' : 'internal';
        for (const variable of readVariables(tokens, linkage)) statements.push(variable);
      } else {
        const statement = readInstructionOrLabel(tokens, source);
        if (statement) statements.push(statement);
      }
    }
    return { kind: 'scope', statements, ...(noUnroll.length > 0 && { noUnroll }) };
  };
  return readScope();
}
