import { dominatorsOf } from '../../analysis/numbered-flow';
import type { Operand } from '../../assembly/model';
import { at, getOrCreate } from '../../base/collections';
import { operationsBy, type Code, type Operation } from './code';
import { spaceOf } from './effects';

/** An integer, but for a constant: each variable or symbol, with its factor. */
interface Sum {
  readonly terms: ReadonlyMap<number | string, bigint>;
  /** A constant was added before it was widened, where it could have wrapped round. */
  readonly mayWrap: boolean;
  readonly hasConstant: boolean;
}

const mostTerms = 6;

function combine(parts: readonly (readonly [Sum, bigint])[]): Sum {
  const terms = new Map<number | string, bigint>();
  for (const [sum, scale] of parts)
    for (const [term, factor] of sum.terms) terms.set(term, (terms.get(term) ?? 0n) + factor * scale);
  return {
    terms,
    mayWrap: parts.some(([sum]) => sum.mayWrap),
    hasConstant: parts.some(([sum]) => sum.hasConstant),
  };
}

const single = (term: number | string): Sum => ({
  terms: new Map([[term, 1n]]),
  mayWrap: false,
  hasConstant: false,
});
const constant: Sum = { terms: new Map(), mayWrap: false, hasConstant: true };

function sumOf(
  { instruction, uses }: Operation,
  code: Code,
  sums: ReadonlyMap<number, Sum>,
): Sum | undefined {
  const { opcode, modifiers, operands, guard } = instruction;
  if (guard || modifiers.some((modifier) => !/^([bsu](32|64)|lo|wide|to|global)$/.test(modifier)))
    return undefined;
  const read = (operand: Operand | undefined): Sum => {
    if (operand?.kind !== 'name')
      return operand?.kind === 'integer' ? constant : single(`@${instruction.span.start}`);
    const variable = uses.find((used) => at(code.variables, used).name === operand.name);
    return variable === undefined
      ? single(`${operand.name}.${operand.component}`)
      : (sums.get(variable) ?? single(variable));
  };
  const [, first, second, third] = operands;
  const isWidening = modifiers.includes('wide') || (opcode === 'cvt' && modifiers[1]?.endsWith('32'));
  const left = isWidening && read(first).hasConstant ? { ...read(first), mayWrap: true } : read(first);
  const number = second?.kind === 'integer' ? second.value : undefined;
  if (opcode === 'mov' || opcode === 'cvt' || opcode === 'cvta') return left;
  if (opcode === 'add' || opcode === 'sub')
    return combine([
      [left, 1n],
      [read(second), opcode === 'add' ? 1n : -1n],
    ]);
  if (number === undefined) return undefined;
  // Compilers write `or` for a sum with no carry, which cannot wrap.
  if (opcode === 'or') return left;
  if (opcode === 'shl') return combine([[left, 1n << (number & 63n)]]);
  if (opcode === 'mul') return combine([[left, number]]);
  return opcode === 'mad'
    ? combine([
        [left, number],
        [read(third), 1n],
      ])
    : undefined;
}

/** Addresses that differ by a constant need one register between them, since the constant becomes an offset. */
export function shareAddresses(code: Code): void {
  const definitions = operationsBy(code, 'defines');
  const dominators = dominatorsOf(code.blocks);
  const sums = new Map<number, Sum>();
  const homes = new Map<number, number>();
  const leaders = new Map<string, number>();
  for (const block of dominators.order) {
    for (const operation of at(code.blocks, block).steps) {
      const [[result], [address]] = [operation.defines, operation.addresses];
      const sum =
        result !== undefined &&
        operation.defines.length === 1 &&
        at(definitions, result).length === 1 &&
        sumOf(operation, code, sums);
      if (sum && sum.terms.size <= mostTerms) {
        sums.set(result, sum);
        homes.set(result, block);
      }
      const own = address === undefined ? undefined : sums.get(address);
      if (address === undefined || !own || (own.mayWrap && spaceOf(operation.instruction) !== 'shared'))
        continue;
      const key = [...own.terms]
        .map((term) => term.join('*'))
        .sort()
        .join();
      const leader = getOrCreate(leaders, key, () => address);
      if (!dominators.dominates(homes.get(leader) ?? block, block)) leaders.set(key, address);
      else {
        const replace = (used: number): number => (used === address ? leader : used);
        [operation.uses, operation.addresses] = [
          [...new Set(operation.uses.map(replace))],
          operation.addresses.map(replace),
        ];
      }
    }
  }
}
