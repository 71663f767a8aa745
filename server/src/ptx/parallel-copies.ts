import { newRegister, type Copy, type MachineFunction, type Register, type Scalar } from './machine';

/** Orders copies that happen at once so that none overwrites what another has yet to read. */
export function sequentialize<C extends Copy>(fn: MachineFunction, copies: readonly C[]): C[] {
  const waiting = new Map(copies.filter(({ to, from }) => to !== from).map((copy) => [copy.to, copy]));
  const readers = new Map<Scalar, number>();
  for (const { from } of waiting.values()) readers.set(from, (readers.get(from) ?? 0) + 1);
  const saved = new Map<Scalar, Register>();
  const sequence: C[] = [];

  const emitChain = (first: C): void => {
    for (let copy: C | undefined = first; copy;) {
      const from: Scalar = copy.from;
      waiting.delete(copy.to);
      sequence.push({ ...copy, from: saved.get(from) ?? from });
      readers.set(from, (readers.get(from) ?? 1) - 1);
      copy = from.kind === 'register' && readers.get(from) === 0 ? waiting.get(from) : undefined;
    }
  };
  for (const copy of waiting.values()) if (!readers.get(copy.to)) emitChain(copy);
  // Only cycles are left.
  for (const copy of waiting.values()) {
    const temporary = newRegister(fn, copy.to.width);
    sequence.push({ ...copy, to: temporary, from: copy.to });
    saved.set(copy.to, temporary);
    emitChain(copy);
  }
  return sequence;
}
