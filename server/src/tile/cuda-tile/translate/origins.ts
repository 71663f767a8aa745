// What can be proved of the indices at which a tile is read or written.
import { getOrCreate } from '../../../base/collections';
import type { IntegerOpcode } from '../../../ir/instructions';
import { anyValue, factOf, trailingZeros, within, type Fact } from '../../emit/facts';
import { bitsOf } from '../../model/elements';
import {
  allOperands,
  bitsAttribute,
  hasFlag,
  isIntegerScalar,
  operand,
  tileTypeOf,
  type Op,
  type TileValue,
} from '../../model/program';

const opcodes: Readonly<Record<string, IntegerOpcode>> = {
  addi: 'add',
  subi: 'sub',
  muli: 'mul',
  shli: 'shl',
  andi: 'and',
};

export const exactly = (value: number): Fact =>
  within({ min: value, max: value, zeros: trailingZeros(value) }, 64);
export const isMultiple = ({ zeros }: Fact, size: number): boolean => 2 ** zeros >= size;

const widthOf = (value: TileValue): number => bitsOf(tileTypeOf(value).element);

export class Origins {
  private readonly facts = new Map<TileValue, Fact>();

  of(value: TileValue): Fact {
    return getOrCreate(this.facts, value, () => anyValue(widthOf(value)));
  }

  /** Must see the ops in the order of the text. */
  learn(op: Op): void {
    const subject = op.name === 'for' ? op.regions[0]?.parameters[0] : op.results[0];
    if (!subject || !isIntegerScalar(subject)) return;
    const fact = this.factOf(op, widthOf(subject));
    if (fact) this.facts.set(subject, within(fact, widthOf(subject)));
  }

  private factOf(op: Op, bits: number): Fact | undefined {
    if (op.name === 'constant') {
      const value = Number(BigInt.asIntN(bits, bitsAttribute(op, 'value')?.[0] ?? 0n));
      return Number.isSafeInteger(value) ? exactly(value) : undefined;
    }
    if (op.name === 'tile.block_id') return { min: 0, max: 2 ** 31 - 1, zeros: 0 };
    if (op.name === 'index_cast') return this.of(operand(op, 'source'));
    const opcode = opcodes[op.name];
    if (!opcode && op.name !== 'for') return undefined;
    const [left, right, step] = allOperands(op)
      .slice(0, 3)
      .map((value) => this.of(value));
    if (!left || !right) return undefined;
    if (opcode) return factOf(opcode, left, right, bits);
    if (!step || step.min <= 0 || hasFlag(op, 'unsignedCmp')) return undefined;
    return { min: left.min, max: Math.max(left.min, right.max - 1), zeros: Math.min(left.zeros, step.zeros) };
  }
}
