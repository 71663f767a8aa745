import type { FloatOperand, IntegerOperand } from './model';
import type { Tokens } from './tokens';

export type Constant = IntegerOperand | FloatOperand;

const scratch = new DataView(new ArrayBuffer(8));

export function floatValue({ width, bits }: FloatOperand): number {
  scratch.setBigUint64(0, bits);
  return width === 32 ? scratch.getFloat32(4) : scratch.getFloat64(0);
}

function double(value: number): FloatOperand {
  scratch.setFloat64(0, value);
  return { kind: 'float', width: 64, bits: scratch.getBigUint64(0) };
}

const integer = (value: bigint): IntegerOperand => ({ kind: 'integer', value: BigInt.asIntN(64, value) });

function literal(text: string): Constant | undefined {
  if (/^(?:[1-9]\d{0,19}|0|0x[\da-f]{1,32}|0b[01]{1,64})u?$/i.test(text)) {
    return integer(BigInt(text.replace(/u$/i, '')));
  }
  if (/^0[0-7]{1,22}u?$/i.test(text)) return integer(BigInt(`0o${text.replace(/u$/i, '')}`));
  if (/^0(?:f[\da-f]{8}|d[\da-f]{16})$/i.test(text)) {
    return { kind: 'float', width: text.length === 10 ? 32 : 64, bits: BigInt(`0x${text.slice(2)}`) };
  }
  return /^\d+[.e]/i.test(text) && !Number.isNaN(Number(text)) ? double(Number(text)) : undefined;
}

interface Operator {
  readonly precedence: number;
  readonly integer: (left: bigint, right: bigint) => bigint;
  readonly float?: (left: number, right: number) => number;
}

const operators = new Map<string, Operator>([
  ['*', { precedence: 6, integer: (a, b) => a * b, float: (a, b) => a * b }],
  ['/', { precedence: 6, integer: (a, b) => a / b, float: (a, b) => a / b }],
  ['%', { precedence: 6, integer: (a, b) => a % b }],
  ['+', { precedence: 5, integer: (a, b) => a + b, float: (a, b) => a + b }],
  ['-', { precedence: 5, integer: (a, b) => a - b, float: (a, b) => a - b }],
  ['<<', { precedence: 4, integer: (a, b) => a << (b & 63n) }],
  ['>>', { precedence: 4, integer: (a, b) => a >> (b & 63n) }],
  ['&', { precedence: 3, integer: (a, b) => a & b }],
  ['^', { precedence: 2, integer: (a, b) => a ^ b }],
  ['|', { precedence: 1, integer: (a, b) => a | b }],
]);

function readUnary(tokens: Tokens): Constant {
  if (tokens.is('number')) {
    const value = literal(tokens.text) ?? tokens.expected('a number');
    tokens.advance();
    return value;
  }
  if (tokens.accept('WARP_SZ')) return integer(32n);
  if (tokens.accept('(')) {
    const value = tokens.nested(() => readConstant(tokens));
    tokens.expect(')');
    return value;
  }
  if (!['-', '+', '~', '!'].includes(tokens.text)) tokens.expected('an operand');
  const sign = tokens.advance();
  const value = tokens.nested(() => readUnary(tokens));
  if (sign === '+') return value;
  if (value.kind === 'integer') {
    return integer(sign === '-' ? -value.value : sign === '~' ? ~value.value : BigInt(value.value === 0n));
  }
  if (sign !== '-') tokens.fail(`\`${sign}\` needs an integer`);
  return { ...value, bits: value.bits ^ (1n << BigInt(value.width - 1)) };
}

/** Reads and folds a constant expression. */
export function readConstant(tokens: Tokens, abovePrecedence = 0): Constant {
  let left = readUnary(tokens);
  for (;;) {
    const operator = operators.get(tokens.text);
    if (!operator || operator.precedence <= abovePrecedence) return left;
    const span = tokens.span();
    const symbol = tokens.advance();
    const right = readConstant(tokens, operator.precedence);
    if (left.kind === 'integer' && right.kind === 'integer') {
      if (right.value === 0n && '/%'.includes(symbol)) tokens.fail('this constant divides by zero', span);
      left = integer(operator.integer(left.value, right.value));
    } else if (left.kind === 'float' && right.kind === 'float' && operator.float) {
      left = double(operator.float(floatValue(left), floatValue(right)));
    } else tokens.fail(`\`${symbol}\` cannot combine these constants`, span);
  }
}

export function readInteger(tokens: Tokens): bigint {
  const start = tokens.start;
  const constant = readConstant(tokens);
  return constant.kind === 'integer'
    ? constant.value
    : tokens.fail('expected an integer', tokens.spanFrom(start));
}

/** A plain number that is not negative: a length, an alignment, a line. */
export function readCount(tokens: Tokens): number {
  const constant = tokens.is('number') ? literal(tokens.text) : undefined;
  if (constant?.kind !== 'integer' || constant.value < 0n) return tokens.expected('a whole number');
  tokens.advance();
  return Number(constant.value);
}

/** The `+8` or `-8` that may follow a name. */
export function readOffset(tokens: Tokens): bigint {
  return tokens.at('+') || tokens.at('-') ? readInteger(tokens) : 0n;
}
