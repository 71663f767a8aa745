import { readCount } from './constants';
import type { Linkage, PtxFunction, PtxModule, PtxVariable } from './model';
import { readBody, skipDirective } from './statements';
import { Tokens } from './tokens';
import { readParameter, readVariables, skipBracketed, spaceAt } from './variables';

type Symbols = Map<string, PtxFunction | PtxVariable>;

// prettier-ignore
const functionDirectives = new Set([
  '.reqntid', '.maxntid', '.minnctapersm', '.maxnctapersm', '.maxnreg', '.noreturn', '.reqnctapercluster',
  '.explicitcluster', '.maxclusterrank', '.blocksareclusters', '.abi_preserve', '.abi_preserve_control',
]);

function readLinkage(tokens: Tokens): Linkage {
  const linkages = ['extern', 'visible', 'weak', 'common'] as const;
  return linkages.find((linkage) => tokens.accept(`.${linkage}`)) ?? 'internal';
}

function readParameters(tokens: Tokens): PtxVariable[] {
  return tokens.accept('(') ? tokens.list(')', () => readParameter(tokens)) : [];
}

function readFunctionDirectives(tokens: Tokens): Map<string, number[]> {
  const directives = new Map<string, number[]>();
  while (functionDirectives.has(tokens.text) || tokens.at('.pragma')) {
    if (tokens.at('.pragma')) {
      skipDirective(tokens);
      continue;
    }
    const numbers: number[] = [];
    directives.set(tokens.advance().slice(1), numbers);
    if (tokens.is('number')) numbers.push(readCount(tokens));
    while (tokens.accept(',')) numbers.push(readCount(tokens));
  }
  return directives;
}

function readFunction(tokens: Tokens, linkage: Linkage): PtxFunction {
  const isKernel = tokens.advance() === '.entry';
  if (tokens.accept('.attribute')) skipBracketed(tokens, '(', ')');
  const results = isKernel ? [] : readParameters(tokens);
  const span = tokens.span();
  const name = tokens.take('name', "the function's name");
  const parameters = readParameters(tokens);
  const directives = readFunctionDirectives(tokens);
  const body = tokens.at('{') ? readBody(tokens) : undefined;
  if (!body && !tokens.accept(';')) tokens.expected('`{` or `;`');
  return { kind: 'function', name, isKernel, linkage, results, parameters, directives, body, span };
}

function isDefinition(symbol: PtxFunction | PtxVariable): boolean {
  return symbol.kind === 'function' ? symbol.body !== undefined : symbol.linkage !== 'extern';
}

function declare(tokens: Tokens, symbols: Symbols, symbol: PtxFunction | PtxVariable): void {
  const earlier = symbols.get(symbol.name);
  if (!earlier || !isDefinition(earlier)) symbols.set(symbol.name, symbol);
  else if (isDefinition(symbol)) {
    tokens.fail(`${symbol.name} is already defined`, symbol.span, 'duplicate-definition');
  }
}

/** Compilers write a backslash twice, and each byte of UTF-8 outside ASCII in octal. */
function unquote(text: string): string {
  return text.slice(1, -1).replace(/\\\\|(?:\\[0-3][0-7]{2})+/g, (escapes) => {
    if (escapes === '\\\\') return '\\';
    const bytes = escapes.split('\\').slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (digits) => parseInt(digits, 8)));
  });
}

function readFile(tokens: Tokens): [number, string] {
  const index = readCount(tokens);
  const parts = [tokens.take('string', 'a file name')];
  if (tokens.is('string')) parts.push(tokens.advance());
  while (tokens.accept(',')) readCount(tokens);
  return [index, parts.map(unquote).join('/')];
}

/** Reads a PTX module. It checks the grammar, not the instructions, and throws `FindingError` at the first fault. */
export function readPtx(text: string): PtxModule {
  const tokens = new Tokens(text);
  const symbols: Symbols = new Map();
  const files = new Map<number, string>();
  const aliases = new Map<string, string>();
  const targets: string[] = [];
  let version: string | undefined;
  let addressSize: number | undefined;
  while (!tokens.is('end')) {
    if (tokens.accept('.version')) version = tokens.take('number', 'a version');
    else if (tokens.accept('.address_size')) addressSize = readCount(tokens);
    else if (tokens.accept('.file')) files.set(...readFile(tokens));
    else if (tokens.at('.pragma') || tokens.at(';')) skipDirective(tokens);
    else if (tokens.accept('.target')) {
      do targets.push(tokens.take('name', 'a target'));
      while (tokens.accept(','));
    } else if (tokens.accept('.section')) {
      while (tokens.is('directive') || tokens.is('name')) tokens.advance();
      skipBracketed(tokens, '{', '}');
    } else if (tokens.accept('.alias')) {
      const alias = tokens.take('name', 'a name');
      tokens.expect(',');
      aliases.set(alias, tokens.take('name', 'a function'));
      tokens.expect(';');
    } else {
      const linkage = readLinkage(tokens);
      if (tokens.at('.entry') || tokens.at('.func')) declare(tokens, symbols, readFunction(tokens, linkage));
      else if (!spaceAt(tokens)) tokens.expected('a PTX directive such as `.version` or `.entry`');
      else for (const variable of readVariables(tokens, linkage)) declare(tokens, symbols, variable);
    }
  }
  for (const [alias, name] of aliases) {
    const target = symbols.get(name);
    if (target) symbols.set(alias, target);
  }
  return { version, targets, addressSize, files, symbols };
}
