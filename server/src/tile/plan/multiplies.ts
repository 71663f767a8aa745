// Chooses each multiply's instruction, the block's number of threads, and who holds which sums.
import { at } from '../../base/collections';
import { blocked, mapLayout, strideOf, withoutCopies, type Layout } from '../layout/layout';
import { deal, layoutOf, sizeAlong, spread, stepsOf, type Deal } from '../layout/fragments';
import { forSingleReads, swizzled, type Arrangement } from '../layout/shared';
import { storedBitsOf, type Element } from '../model/elements';
import { elementwiseOps, multiplyOps, productOf, type Product, type ProductSizes } from '../model/operations';
import { allOperands, operand, resultOf, tileTypeOf, type Op, type TileValue } from '../model/program';
import { warpGrid, type Schedule } from '../model/schedule';
import { countOf, roundUpToPowerOfTwo, type TileType } from '../model/types';
import type { MatrixInstruction, Target } from '../targets/target';

export interface MultiplyPlan {
  readonly product: Product;
  readonly sizes: ProductSizes;
  /** Undefined for a loop of multiply-adds. */
  readonly instruction: MatrixInstruction | undefined;
  readonly deal: Deal;
  /** Of the result. */
  readonly layout: Layout;
}

const usualThreads = 128;
const mostChosenThreads = 512;

/** Few threads for a small tile; past the usual number, only as many more as keep `most` elements to a thread. */
function threadsFor(elements: number, least: number, most: number): number {
  return Math.max(Math.min(usualThreads, elements / least), Math.min(mostChosenThreads, elements / most));
}

/** Whether a multiply's result becomes the A of another, which is free only if no wave shares a row. */
function hasChain(ops: readonly Op[]): boolean {
  const derived = new Set<TileValue>();
  return ops.some((op) => {
    if (multiplyOps.has(op.name) && derived.has(operand(op, 'lhs'))) return true;
    if (
      multiplyOps.has(op.name) ||
      (elementwiseOps.has(op.name) && allOperands(op).some((value) => derived.has(value)))
    )
      derived.add(resultOf(op));
    return false;
  });
}

export function planMultiplies(
  ops: readonly Op[],
  schedule: Schedule,
  target: Target,
): { threads: number; multiplies: Map<Op, MultiplyPlan> } {
  const { waveSize } = target.chip;
  const [grid, isChained] = [warpGrid(schedule), hasChain(ops)];
  const chosen = ops.flatMap((op) => {
    const product = productOf(op);
    if (!product?.sizes) return [];
    // A shared buffer of another size is padded with zeros.
    const sizes = { ...product.sizes, k: roundUpToPowerOfTwo(product.sizes.k) };
    return { op, product, sizes, instruction: target.matrixInstruction(product, grid && countOf(grid)) };
  });
  const largest = ops.reduce(
    (most, { results }) =>
      results.reduce(
        (size, { type }) => Math.max(size, type.kind === 'tile' ? countOf(type.shape) : 1),
        most,
      ),
    1,
  );
  const wanted = chosen.map(({ sizes: { batch, m, n }, instruction }) => {
    const threads = threadsFor(batch * m * n, instruction ? 16 : 4, target.mostSums ?? 128);
    return isChained && instruction
      ? Math.min(threads, (batch * m * waveSize) / sizeAlong(instruction.c, 'm'))
      : threads;
  });
  const free =
    chosen.length > 0 ? Math.max(...wanted, threadsFor(largest, 64, 128)) : threadsFor(largest, 4, 32);
  const needed = chosen.map(({ instruction }) => 2 ** (instruction?.c.threads.length ?? 0));
  const threads = Math.max(waveSize, grid ? countOf(grid) * waveSize : free, ...needed);

  const plans = chosen.map(({ op, product, sizes, instruction }): [Op, MultiplyPlan] => {
    if (!instruction) {
      const layout = blocked(tileTypeOf(resultOf(op)).shape, threads, 4);
      return [op, { product, sizes, instruction, deal: { waves: [], repeats: [] }, layout }];
    }
    const leastN = instruction.kind === 'shared' ? instruction.leastN : undefined;
    const wavesInOne = 2 ** instruction.c.threads.length / waveSize;
    const alongM = grid ? at(grid, 0) / wavesInOne : isChained || wavesInOne > 1 ? threads : undefined;
    const dealt = deal(instruction.c, sizes, threads, {
      grid: alongM === undefined ? undefined : [alongM],
      leastN,
    });
    const layout = withoutCopies(layoutOf(spread(instruction.c, dealt), 'mn', sizes.m, sizes.n));
    return [op, { product, sizes, instruction, deal: dealt, layout }];
  });
  return { threads, multiplies: new Map(plans) };
}

/** The type of the sums while they are added, which may be wider than the result's. */
export function sumTypeOf({ instruction, product: { accumulator } }: MultiplyPlan): Element {
  if (instruction) return instruction.sumsIn ?? accumulator;
  return accumulator === 'f16' ? 'f32' : accumulator;
}

/** For users. Undefined for a loop of multiply-adds. */
export const instructionNameOf = ({ instruction, deal: dealt }: MultiplyPlan): string | undefined =>
  instruction?.nameFor?.(dealt) ?? instruction?.name;

/** The layout in which a whole operand needs no exchange, if there is one. */
export function operandLayout(
  { instruction, deal: dealt, sizes }: MultiplyPlan,
  role: string,
): Layout | undefined {
  if (instruction?.kind !== 'registers' || instruction.widensTo || !['lhs', 'rhs'].includes(role))
    return undefined;
  const one = role === 'lhs' ? instruction.a : instruction.b;
  const { registers, threads } = spread(one, dealt, role === 'lhs' ? 'n' : 'm');
  const whole = { registers: [...registers, ...stepsOf('k', sizeAlong(one, 'k'), sizes.k)], threads };
  return withoutCopies(
    role === 'lhs' ? layoutOf(whole, 'mk', sizes.m, sizes.k) : layoutOf(whole, 'kn', sizes.k, sizes.n),
  );
}

/** How an operand should lie in shared memory, given the axis along which it is contiguous. */
export function arrangeOperand(
  plan: MultiplyPlan,
  role: string,
  { shape, element }: Pick<TileType, 'shape' | 'element'>,
  axis: number,
  target: Target,
  toOwn = (index: number): number => index,
): Arrangement {
  const [bits, reader] = [storedBitsOf(element), operandLayout(plan, role)];
  const first = reader && toOwn(reader.registers[0] ?? 0);
  const readsWords =
    bits === 32
      ? reader && toOwn(reader.threads[0] ?? 0) === strideOf(shape, axis)
      : bits < 32 && first === strideOf(shape, axis);
  const readsChunks = target.loadFragments && (readsWords || target.transposedBits.includes(bits));
  return !reader || readsChunks
    ? swizzled(shape, bits, axis)
    : forSingleReads(shape, bits, axis, mapLayout(reader, toOwn));
}

/** The role in which a multiply takes a value. */
export const roleOf = (value: TileValue, { operands }: Op): string =>
  [...operands].find(([, values]) => values.includes(value))?.[0] ?? '';
