import { getOrCreate } from '../../base/collections';

/** About how many instructions ptxas makes of an opcode. The first row that matches holds, and the rest cost 1. */
const rows: readonly (readonly [RegExp, number])[] = [
  // It becomes a modifier of the instruction that uses it.
  [/^neg\.(ftz\.)?f/, 0.25],
  [/^(div|sqrt)\.rn\./, 10],
  [/^rcp\.rn\./, 8],
  [/^div\.approx\./, 2],
  [/^(mul|mad)\.lo\.s64$/, 3],
  [/^(add|sub|neg|shl|shr|and|or|xor|not|selp)\.[bsu]64$/, 2],
  // Dearer than a 64-bit add, so that a product with several users stays shared: ptxas makes less code of that.
  [/^mad\.wide\./, 2.5],
  [/^bfe\./, 1.5],
];

const costs = new Map<string, number>();

export function costOf(opcode: string): number {
  return getOrCreate(costs, opcode, () => rows.find(([pattern]) => pattern.test(opcode))?.[1] ?? 1);
}
