// A load or store adds a constant to its address for free. So addresses that differ by constants are
// computed once, and those that differ by one fixed stride cost one addition each.
import {
  keyOfTerms,
  differenceOf,
  haveSameTerms,
  type Polynomial,
} from '../../analysis/integers/polynomials';
import { Addresses, type Address } from '../../analysis/memory/addresses';
import { at, getOrCreate } from '../../base/collections';
import { setOperand } from '../../ir/builder';
import { replace } from '../../ir/editing';
import { accessedPointer, type Instruction } from '../../ir/instructions';
import { cannotWrap, plusConstant } from '../../ir/matching';
import { instructionsOfBlocks } from '../../ir/module';
import type { Value } from '../../ir/values';
import { addressStepOf } from '../combine/addresses';
import type { FunctionContext, FunctionPass } from '../pass';
import { indexTypeOf, valueOfPolynomial } from '../rewriting/distances';
import { Emitter } from '../rewriting/emitter';

/** How many earlier addresses of one base are tried. */
const mostCandidates = 24;
/** What the hardware's offset field holds. */
const mostOffset = 2n ** 23n;

interface Basis {
  readonly access: Instruction;
  readonly pointer: Value;
  readonly address: Address;
}

/** An address that was accessed is not poison, so a later one may be computed from it. */
function shareAddresses(context: FunctionContext): boolean {
  const { module } = context;
  const { dominators, loops } = context.flow();
  const addresses = new Addresses(module);
  const bases = new Map<Value, Basis[]>();
  const pairs: { access: Instruction; basis: Basis; own: Basis; gap: Polynomial }[] = [];
  const strides = new Map<string, number>();
  for (const access of instructionsOfBlocks(dominators.preorder())) {
    const pointer = accessedPointer(access);
    const address = pointer && addresses.of(pointer);
    if (!pointer || !address || address.distance.terms.length === 0) continue;
    const earlier = getOrCreate(bases, address.base, () => []);
    while (earlier.length > 0 && !dominators.dominates(at(earlier, -1).access.parent, access.parent))
      earlier.pop();
    // One from a loop that has ended would hold registers that the loop could have used again.
    const candidates = earlier.slice(-mostCandidates).filter((basis) => {
      const loop = loops.loopOf(basis.access.parent);
      return basis.pointer.type === pointer.type && (!loop || loops.contains(loop, access.parent));
    });
    const own = { access, pointer, address };
    const same = candidates.findLast((basis) => haveSameTerms(basis.address.distance, address.distance));
    const gapTo = (basis: Basis): Polynomial => differenceOf(address.distance, basis.address.distance);
    const basis =
      same ??
      candidates.findLast(
        (other) => other.access.parent === access.parent && gapTo(other).terms.length === 1,
      );
    const gap = basis && gapTo(basis);
    if (basis && gap && gap.constant < mostOffset && gap.constant > -mostOffset)
      pairs.push({ access, basis, own, gap });
    if (gap && !same) strides.set(keyOfTerms(gap), (strides.get(keyOfTerms(gap)) ?? 0) + 1);
    if (!same) earlier.push(own);
  }

  const rewritten = new Map<Basis, Value>();
  let changed = false;
  for (const { access, basis, own, gap } of pairs) {
    if (gap.terms.length > 0 && (strides.get(keyOfTerms(gap)) ?? 0) < 2) continue;
    const start = rewritten.get(basis) ?? basis.pointer;
    if (gap.terms.length === 0 && withoutOffset(start) === withoutOffset(own.pointer)) continue;
    const code = new Emitter(module, access);
    const stride = valueOfPolynomial(code, { constant: 0n, terms: gap.terms }, indexTypeOf(start, module));
    const pointer = code.displaced(code.indexed(start, stride, 1), gap.constant);
    rewritten.set(own, pointer);
    setOperand(access, access.opcode === 'store' ? 1 : 0, pointer);
    changed = true;
  }
  return changed;
}

function withoutOffset(pointer: Value): Value {
  const step = addressStepOf(pointer);
  return step?.index.kind === 'integer' ? step.source : pointer;
}

/** `a[i + 1]` is `a[i]` and an offset, if the sum cannot wrap. */
function peelConstants({ fn, module }: FunctionContext): boolean {
  let changed = false;
  for (const address of instructionsOfBlocks(fn.blocks)) {
    const step = address.users.length > 0 ? addressStepOf(address) : undefined;
    const sum = step && plusConstant(step.index);
    if (!step || !sum) continue;
    const isFullWidth = module.layout.bitsOf(sum.value.type) >= module.layout.bitsOf(address.type);
    const offset = sum.constant * BigInt(step.scale);
    // The next value of a counter is there anyway, and using the old one too would keep both alive.
    const isCounter = sum.instruction.users.some(({ opcode }) => opcode === 'phi');
    if (
      isCounter ||
      (!isFullWidth && !cannotWrap(sum.instruction, 'nsw')) ||
      offset >= mostOffset ||
      offset <= -mostOffset
    )
      continue;
    const code = new Emitter(module, address);
    replace(address, code.displaced(code.indexed(step.source, sum.value, step.scale), offset));
    changed = true;
  }
  return changed;
}

export const splitOffsets: FunctionPass = {
  kind: 'function',
  name: 'split-offsets',
  summary: 'Splits constant offsets out of addresses, and computes neighbouring addresses from each other.',
  preserves: 'control-flow',
  run: (context) => [shareAddresses(context), peelConstants(context)].includes(true),
};
