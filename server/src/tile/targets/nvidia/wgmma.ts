// Hopper's multiply: four warps together, with both operands in shared memory.
import { at } from '../../../base/collections';
import type { Value } from '../../../ir/values';
import { chunksOf, half, packWords, unpack } from '../../emit/words';
import { copy, fragment, layoutOf } from '../../layout/fragments';
import { indicesOf } from '../../layout/layout';
import type { Kernel } from '../../lower/kernel';
import { storedBitsOf } from '../../model/elements';
import type { Product } from '../../model/operations';
import type { Multiplication, SharedInstruction } from '../target';
import { describable, descriptorOf } from './descriptors';
import { operandList } from './intrinsics';
import { ptxTypeOf } from './mma-sync';

const sums64x8 = fragment('n1 m8', 'n2 n4 m1 m2 m4 m16 m32');
const widest = 256;

const depthOf = ({ a }: Product): number => 256 / storedBitsOf(a);

function opcodeOf(product: Product, n: number | string): string {
  const { a, b, accumulator, isUnsigned } = product;
  return `wgmma.mma_async.sync.aligned.m64n${n}k${depthOf(product)}.${ptxTypeOf(accumulator)}.${ptxTypeOf(a, isUnsigned[0])}.${ptxTypeOf(b, isUnsigned[1])}`;
}

const widthOf = ({ repeats }: Multiplication['deal']): number =>
  Math.min(widest, 8 * 2 ** repeats.filter(({ axis }) => axis === 'n').length);

/** One piece of assembly from the fence to the wait, so that nothing touches the sums while they are in flight. */
function multiply(kernel: Kernel, { product, sizes, deal, sums, ...operands }: Multiplication): Value[] {
  const { e } = kernel;
  const step = depthOf(product);
  const m = sizes.m;
  const n = Math.max(8, sizes.n);
  const k = Math.max(step, sizes.k);
  const width = widthOf(deal);
  const a = describable(kernel, operands.a, 'a', [m, k]);
  const b = describable(kernel, operands.b, 'b', [k, n]);
  for (const { shared } of [a, b]) kernel.touch(shared.extent, false);
  const starts = {
    registers: deal.repeats.slice(Math.log2(width / 8)),
    threads: [...sums64x8.threads.map(() => copy), ...deal.waves],
  };
  const aStarts = layoutOf(starts, 'mk', m, k);
  const bStarts = layoutOf(starts, 'kn', k, n);

  const isHalf = product.accumulator === 'f16';
  const words = isHalf ? packWords(e, sums, 16) : sums;
  const pieces = chunksOf(words, words.length / 2 ** starts.registers.length);
  const suffix =
    product.a === 'i8'
      ? ''
      : storedBitsOf(product.a) === 16
        ? `, 1, 1, ${Number(a.isTransposed)}, ${Number(b.isTransposed)}`
        : ', 1, 1';
  const descriptors: Value[] = [];
  const named = (descriptor: Value): string =>
    `$${2 * words.length + (descriptors.includes(descriptor) ? descriptors.indexOf(descriptor) : descriptors.push(descriptor) - 1)}`;
  const lines = ['wgmma.fence.sync.aligned;'];
  for (let depth = 0; depth < k; depth += step) {
    pieces.forEach(({ length }, piece) => {
      const left = named(descriptorOf(kernel, a, aStarts.threads, at(indicesOf(aStarts), piece) + depth));
      const right = named(
        descriptorOf(kernel, b, bStarts.threads, at(indicesOf(bStarts), piece) + depth * n),
      );
      lines.push(
        `${opcodeOf(product, width)} ${operandList(piece * length, length)}, ${left}, ${right}, 1${suffix};`,
      );
    });
  }
  lines.push('wgmma.commit_group.sync.aligned;', 'wgmma.wait_group.sync.aligned 0;');
  const output = product.accumulator === 'f32' ? '=f' : '=r';
  const constraints = [
    ...words.map(() => output),
    ...words.map((_, index) => String(index)),
    ...descriptors.map(() => 'l'),
  ];
  const results = e.asm(
    lines.join('\n\t'),
    constraints,
    [...words, ...descriptors],
    words.map(({ type }) => type),
  );
  return isHalf ? results.flatMap((word) => unpack(e, word, half, 16)) : results;
}

/** Whether it serves without being asked for: its operands need no padding, and the schedule has a warpgroup. */
export function suitsWgmma(product: Product, waves: number | undefined): boolean {
  const { a, scale, sizes, readsShared } = product;
  const hasForm = ['f16', 'bf16', 'tf32', 'i8', 'fp8_e4m3', 'fp8_e5m2'].includes(a) && !scale;
  return hasForm && readsShared && sizes !== undefined && sizes.m % 64 === 0 && (waves ?? 4) >= 4;
}

export function wgmma(product: Product): SharedInstruction {
  return {
    kind: 'shared',
    name: opcodeOf(product, 'N'),
    nameFor: (deal) => opcodeOf(product, widthOf(deal)),
    c: sums64x8,
    leastN: 64,
    needsKMajor: storedBitsOf(product.a) !== 16,
    readsAsynchronously: true,
    multiply,
  };
}
