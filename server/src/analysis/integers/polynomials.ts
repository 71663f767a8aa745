// An index as a sum of products of values, as it is once it has been extended to the width of a pointer.
import { at } from '../../base/collections';
import type { Instruction } from '../../ir/instructions';
import { cannotWrap, firstOf, integerOf, isSum, secondOf } from '../../ir/matching';
import { isLocal, type Local, type Value } from '../../ir/values';

/** How a value reaches the full width. One that has it already may wrap freely. */
export type Extension = 'signed' | 'unsigned' | 'none';

export interface Factor {
  readonly value: Local;
  readonly extension: Extension;
}

export interface Term {
  readonly factors: readonly Factor[];
  /** Equal for equal factors. */
  readonly key: string;
  readonly coefficient: bigint;
}

export interface Polynomial {
  readonly constant: bigint;
  /** Sorted by key. */
  readonly terms: readonly Term[];
}

const mostTerms = 8;
const mostFactors = 3;
const deepest = 24;

export const constantPolynomial = (constant: bigint): Polynomial => ({ constant, terms: [] });

const serialOf = (value: Local): number => (value.kind === 'argument' ? -1 - value.index : value.id);

function compareFactors(left: Factor, right: Factor): number {
  return serialOf(left.value) - serialOf(right.value) || left.extension.length - right.extension.length;
}

/** Keys have digits of one length, so that their order is that of creation, whatever the serials are. */
export function termOf(factors: readonly Factor[], coefficient: bigint): Term {
  const sorted = factors.length > 1 ? factors.toSorted(compareFactors) : factors;
  let key = '';
  for (const { value, extension } of sorted)
    key += (2 ** 48 + serialOf(value) + 2 ** 20).toString(32) + extension[0];
  return { factors: sorted, key, coefficient };
}

export function sumOf(left: Polynomial, right: Polynomial): Polynomial {
  const constant = left.constant + right.constant;
  if (left.terms.length === 0) return { constant, terms: right.terms };
  if (right.terms.length === 0) return { constant, terms: left.terms };
  const terms: Term[] = [];
  const all = [...left.terms, ...right.terms].sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  for (const term of all) {
    const last = terms.at(-1);
    if (last?.key !== term.key) terms.push(term);
    else if (last.coefficient + term.coefficient === 0n) terms.pop();
    else terms[terms.length - 1] = { ...last, coefficient: last.coefficient + term.coefficient };
  }
  return { constant, terms };
}

export function scaled(polynomial: Polynomial, scale: bigint): Polynomial {
  if (scale === 1n) return polynomial;
  if (scale === 0n) return constantPolynomial(0n);
  return {
    constant: polynomial.constant * scale,
    terms: polynomial.terms.map(({ factors, key, coefficient }) => ({
      factors,
      key,
      coefficient: coefficient * scale,
    })),
  };
}

export function differenceOf(left: Polynomial, right: Polynomial): Polynomial {
  return sumOf(left, scaled(right, -1n));
}

export function productOf(left: Polynomial, right: Polynomial): Polynomial {
  let product = sumOf(
    scaled(left, right.constant),
    scaled({ constant: 0n, terms: right.terms }, left.constant),
  );
  for (const a of left.terms) {
    for (const b of right.terms) {
      const term = termOf([...a.factors, ...b.factors], a.coefficient * b.coefficient);
      product = sumOf(product, { constant: 0n, terms: [term] });
    }
  }
  return product;
}

/** Equal for polynomials that differ only in their constant. */
export function keyOfTerms({ terms }: Polynomial): string {
  return terms.map(({ key, coefficient }) => `${coefficient}*${key}`).join();
}

export function haveSameTerms(left: Polynomial, right: Polynomial): boolean {
  return (
    left.terms === right.terms ||
    (left.terms.length === right.terms.length &&
      left.terms.every(({ key, coefficient }, index) => {
        const other = at(right.terms, index);
        return other.key === key && other.coefficient === coefficient;
      }))
  );
}

/** Its results hold wherever the value is not poison, and until an instruction loses a flag. */
export class Polynomials {
  private readonly known = {
    signed: new Map<Value, Polynomial>(),
    unsigned: new Map<Value, Polynomial>(),
    none: new Map<Value, Polynomial>(),
  };

  /** Absent for a constant that is no plain number. */
  of(value: Value, extension: Extension, depth = 0): Polynomial | undefined {
    if (value.kind === 'integer') {
      const { value: signed, type } = value;
      return constantPolynomial(extension === 'unsigned' ? BigInt.asUintN(type.bits, signed) : signed);
    }
    if (!isLocal(value)) return undefined;
    let polynomial = this.known[extension].get(value);
    if (polynomial) return polynomial;
    if (value.kind === 'instruction' && depth < deepest)
      polynomial = this.expand(value, extension, depth + 1);
    const isSmall = polynomial?.terms.every(({ factors }) => factors.length <= mostFactors);
    if (!polynomial || !isSmall || polynomial.terms.length > mostTerms)
      polynomial = { constant: 0n, terms: [termOf([{ value, extension }], 1n)] };
    this.known[extension].set(value, polynomial);
    return polynomial;
  }

  private expand(instruction: Instruction, extension: Extension, depth: number): Polynomial | undefined {
    const { opcode, flags, type } = instruction;
    if (opcode === 'zext')
      return this.of(firstOf(instruction), flags.has('nneg') ? 'signed' : 'unsigned', depth);
    if (opcode === 'sext')
      return extension === 'unsigned' ? undefined : this.of(firstOf(instruction), 'signed', depth);
    if (opcode !== 'add' && opcode !== 'or' && opcode !== 'sub' && opcode !== 'mul' && opcode !== 'shl')
      return undefined;
    if (extension !== 'none' && !cannotWrap(instruction, extension === 'signed' ? 'nsw' : 'nuw'))
      return undefined;
    const left = this.of(firstOf(instruction), extension, depth);
    if (opcode === 'shl') {
      const amount = integerOf(secondOf(instruction)) ?? -1n;
      const isInRange = type.kind === 'integer' && amount >= 0n && amount < type.bits;
      return left && isInRange ? scaled(left, 1n << amount) : undefined;
    }
    const right = this.of(secondOf(instruction), extension, depth);
    if (!left || !right) return undefined;
    if (opcode === 'sub') return differenceOf(left, right);
    if (opcode === 'mul') return productOf(left, right);
    return isSum(instruction) ? sumOf(left, right) : undefined;
  }
}
