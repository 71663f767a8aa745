import { at } from '../../base/collections';
import type { MachineBlock } from '../machine';
import type { Builder } from './builder';
import { compareLanes, constantLane, resize, type Lane } from './wide-integers';

interface Case {
  /** Signed. */
  readonly value: bigint;
  readonly target: MachineBlock;
}

const longestChain = 8;

/** Tests a few cases in turn, and finds one among many by halving. */
function dispatch(
  code: Builder,
  lane: Lane,
  bits: number,
  cases: readonly Case[],
  otherwise: MachineBlock,
): void {
  if (cases.length > longestChain) {
    const sorted = cases.toSorted((left, right) => (left.value < right.value ? -1 : 1));
    const middle = sorted.length >> 1;
    const [below, above] = [code.newBlock(), code.newBlock()];
    const isBelow = compareLanes(code, 'slt', lane, constantLane(bits, at(sorted, middle).value), bits);
    code.branch(isBelow, below, above);
    code.enter(below);
    dispatch(code, lane, bits, sorted.slice(0, middle), otherwise);
    code.enter(above);
    dispatch(code, lane, bits, sorted.slice(middle), otherwise);
    return;
  }
  if (cases.length === 0) code.jump(otherwise);
  cases.forEach(({ value, target }, index) => {
    const next = index === cases.length - 1 ? otherwise : code.newBlock();
    code.branch(compareLanes(code, 'eq', lane, constantLane(bits, value), bits), target, next);
    if (next !== otherwise) code.enter(next);
  });
}

export function selectSwitch(
  code: Builder,
  lane: Lane,
  bits: number,
  cases: readonly Case[],
  otherwise: MachineBlock,
): void {
  if (lane.every((part) => part.kind === 'immediate')) {
    const known = lane.reduceRight((high, limb) => (high << 64n) | limb.bits, 0n);
    return code.jump(cases.find(({ value }) => value === BigInt.asIntN(bits, known))?.target ?? otherwise);
  }
  // Extended once, and not in every test.
  const whole = lane.length * Math.max(16, at(lane, 0).width);
  dispatch(code, resize(code, lane, bits, whole, true), whole, cases, otherwise);
}
