import { at } from '../../base/collections';
import { numbersOf } from '../../ir/attributes';
import type { InstructionOf } from '../../ir/instructions';
import { definedBy, firstOf } from '../../ir/matching';
import type { Module } from '../../ir/module';
import { spaceOf } from '../../ir/types';
import type { Value } from '../../ir/values';
import { addressSteps } from '../addresses';
import { trailingZerosOf } from '../integers/facts';
import type { KnownValues } from '../integers/known-values';
import { constantPolynomial, Polynomials, scaled, sumOf, type Polynomial } from '../integers/polynomials';

/** A pointer as the one that it was computed from, and a distance in bytes. Casts are seen through. */
export interface Address {
  readonly base: Value;
  readonly distance: Polynomial;
}

const zero = constantPolynomial(0n);
const mostTerms = 12;
const greatestAlignment = 2 ** 16;

export function alignmentOfOffset(align: number, offset: bigint | number): number {
  const low = Number(BigInt(offset) & BigInt(align - 1));
  return low === 0 ? align : low & -low;
}

export class Addresses {
  readonly polynomials = new Polynomials();
  private readonly known = new Map<Value, Address>();
  private readonly named = new Map<string, Address>();

  constructor(private readonly module: Module) {}

  of(pointer: Value): Address {
    const steps: Value[] = [];
    let current = pointer;
    let address = this.known.get(current);
    while (!address) {
      const step = definedBy(current, 'getelementptr') ?? definedBy(current, 'addrspacecast');
      if (!step || current.type.kind !== 'pointer') break;
      steps.push(current);
      address = this.known.get((current = firstOf(step)));
    }
    address ??= this.root(current);
    for (const step of steps.reverse()) {
      const indexing = definedBy(step, 'getelementptr');
      if (indexing) address = this.advance(address, indexing) ?? { base: step, distance: zero };
      this.known.set(step, address);
    }
    return address;
  }

  /** What the base and the factors of the distance prove. */
  alignmentOf(pointer: Value, values: KnownValues): number {
    const { base, distance } = this.of(pointer);
    let align = alignmentOfOffset(this.alignmentOfBase(base), distance.constant);
    for (const { factors, coefficient } of distance.terms) {
      if (alignmentOfOffset(align, coefficient) === align) continue;
      const zeros = factors.reduce((sum, { value }) => sum + trailingZerosOf(values.of(value)), 0);
      align = alignmentOfOffset(align, coefficient << BigInt(zeros));
    }
    return align;
  }

  private alignmentOfBase(base: Value): number {
    const global = base.kind === 'global' ? this.module.globals.get(base.name) : undefined;
    const stated =
      base.kind === 'argument'
        ? numbersOf(base.attributes, 'align')?.[0]
        : global?.kind === 'variable'
          ? global.align
          : definedBy(base, 'alloca')?.align;
    return Math.min(stated ?? 1, greatestAlignment);
  }

  /** Each global gets one object, so that bases can be compared by identity. */
  private root(base: Value): Address {
    const address = (base.kind === 'global' && this.named.get(base.name)) || { base, distance: zero };
    if (base.kind === 'global') this.named.set(base.name, address);
    return address;
  }

  private advance({ base, distance }: Address, step: InstructionOf<'getelementptr'>): Address | undefined {
    const { layout } = this.module;
    const width = layout.pointerBits(spaceOf(step.type) ?? 0);
    const { offset, scaled: indices } = addressSteps(step.sourceType, step.operands, layout);
    if (!Number.isSafeInteger(offset)) return undefined;
    distance = { constant: distance.constant + BigInt(offset), terms: distance.terms };
    for (const { operand, scale } of indices) {
      const index = at(step.operands, operand);
      const polynomial = this.polynomials.of(index, layout.bitsOf(index.type) < width ? 'signed' : 'none');
      if (!polynomial) return undefined;
      distance = sumOf(distance, scaled(polynomial, BigInt(scale)));
    }
    if (distance.terms.length > mostTerms) return undefined;
    return { base, distance: { constant: BigInt.asIntN(width, distance.constant), terms: distance.terms } };
  }
}
