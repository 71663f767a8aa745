// Which space each generic pointer of a function really points into.
import { derivesPointer } from '../../analysis/memory/pointer-uses';
import type { Instruction } from '../../ir/instructions';
import { definedBy, firstOf, isUndefined } from '../../ir/matching';
import { instructionsOf, type IrFunction } from '../../ir/module';
import { pointerType, spaceOf } from '../../ir/types';
import type { Value } from '../../ir/values';
import { AddressSpace, describeSpace } from '../../target/address-spaces';

const { Generic, Global, Shared, Constant, Local } = AddressSpace;
const inferable: ReadonlySet<number> = new Set([Global, Shared, Constant, Local]);

/** The pointer that a generic one was cast from, if the cast says where it points. */
export function specificSourceOf(pointer: Value): Value | undefined {
  const source =
    pointer.type === pointerType() ? definedBy(pointer, 'addrspacecast')?.operands[0] : undefined;
  return source && inferable.has(spaceOf(source.type) ?? Generic) ? source : undefined;
}

export function isDerived(value: Value): value is Instruction {
  return (
    value.kind === 'instruction' &&
    value.type === pointerType() &&
    derivesPointer(value) &&
    value.opcode !== 'addrspacecast'
  );
}

export function sourcesOf(pointer: Instruction): readonly Value[] {
  return pointer.opcode === 'phi'
    ? pointer.operands
    : pointer.opcode === 'select'
      ? pointer.operands.slice(1)
      : [firstOf(pointer)];
}

export class InferredSpaces {
  /** Lacks those that nothing but undefined values reach. */
  private readonly spaces = new Map<Value, number>();

  constructor(fn: IrFunction) {
    const pending = instructionsOf(fn).filter(isDerived);
    for (const pointer of pending) {
      const found = new Set(sourcesOf(pointer).map((source) => this.soFar(source)));
      found.delete(undefined);
      const [only] = found;
      const space = found.size > 1 ? Generic : only;
      if (space === undefined || space === this.spaces.get(pointer)) continue;
      this.spaces.set(pointer, space);
      for (const user of pointer.users) if (isDerived(user)) pending.push(user);
    }
  }

  of(pointer: Value): number {
    return this.soFar(pointer) ?? Generic;
  }

  /** Reads well after "because". */
  whyGeneric(pointer: Value): string {
    const seen = new Set([pointer]);
    const spaces = new Set<number>();
    for (const value of seen) {
      if (isDerived(value)) for (const source of sourcesOf(value)) seen.add(source);
      else if (specificSourceOf(value)) spaces.add(this.of(value));
      else if (!isUndefined(value)) return describeOrigin(value);
    }
    return `it may point into ${[...spaces].map(describeSpace).join(' or ')}`;
  }

  private soFar(pointer: Value): number | undefined {
    if (isDerived(pointer)) return this.spaces.get(pointer);
    return isUndefined(pointer)
      ? undefined
      : (spaceOf(specificSourceOf(pointer)?.type ?? pointer.type) ?? Generic);
  }
}

function describeOrigin(value: Value): string {
  if (value.kind === 'argument') return 'it comes from a parameter that any caller may set';
  if (value.kind !== 'instruction')
    return value.kind === 'zero' ? 'it may be null' : 'it comes from a generic constant';
  if (value.opcode === 'load') return 'it was loaded from memory';
  if (value.opcode === 'inttoptr') return 'it was made from an integer';
  return value.opcode === 'call' ? 'a call returned it' : `it comes from \`${value.opcode}\``;
}
