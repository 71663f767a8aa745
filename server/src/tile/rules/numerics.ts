import { errorAt, type Finding } from '../../base/diagnostic';
import { isSmallFloat } from '../model/elements';
import { multiplyOps, productOf } from '../model/operations';
import { operand, resultOf, type Op, type TileValue } from '../model/program';
import type { Policy } from '../model/types';
import { accumulatorsOf } from '../typing/multiplies';
import { changeTo } from '../model/fixes';

/** For each op that hands a policy on: the role that it takes it from, and the buffer that gets it, if not its result. */
const flows: Readonly<Record<string, readonly [from: string, to?: string]>> = {
  'tile.load': ['buffer'],
  permute: ['source'],
  reshape: ['source'],
  broadcast: ['source'],
  'tile.cp_async': ['source', 'target'],
  'tile.store': ['value', 'buffer'],
};

interface Declared {
  readonly policy: Policy;
  readonly buffer: TileValue;
}

function policiesIn(ops: readonly Op[]): (value: TileValue) => Declared | undefined {
  const flowed = new Map<TileValue, Declared>();
  const policyOf = (value: TileValue): Declared | undefined => {
    const policy = value.type.kind === 'buffer' ? value.type.policy : {};
    return policy.accumulator || policy.scale ? { policy, buffer: value } : flowed.get(value);
  };
  // In a loop, a buffer may be filled below the statement that reads it.
  for (const op of [...ops, ...ops]) {
    const [from, into] = flows[op.name] ?? [];
    const declared = from && policyOf(operand(op, from));
    if (!declared) continue;
    const to = into ? operand(op, into) : resultOf(op);
    if (to.type.kind !== 'buffer' || to.type.isShared) flowed.set(to, declared);
  }
  return policyOf;
}

function checkMultiply(op: Op, declarations: readonly Declared[]): Finding | undefined {
  const product = productOf(op);
  if (!product) return undefined;
  const { a, accumulator, scale } = product;
  const error = (message: string, declared?: Declared, meant?: string): Finding => ({
    ...errorAt(
      op.span,
      'numerics-policy',
      message,
      declared && [{ span: declared.buffer.span, message: 'the policy is declared here' }],
    ),
    fix: meant ? changeTo(op.places.get('accumulator'), meant, `Accumulate in ${meant}`) : undefined,
  });
  const allowed = accumulatorsOf(a);
  const lossy = `${a} matmul lowered without FP32 accumulation — check dtype policy`;
  for (const declared of declarations) {
    const { accumulator: wanted = accumulator, scale: block } = declared.policy;
    const { name } = declared.buffer;
    if (wanted !== accumulator) {
      const message =
        wanted === 'f32' ? lossy : `${name} asks for ${wanted} accumulation, and this sums in ${accumulator}`;
      return error(message, declared, allowed.includes(wanted) ? wanted : undefined);
    }
    if (block && !scale) return error(`${name} is block-scaled, and this mma has no \`scales(…)\``, declared);
    if (block && scale && product.sizes && (block.element !== scale.element || block.block !== scale.block))
      return error(
        `${name} has a ${block.element} scale for each ${block.block} elements, and this mma a ${scale.element} for each ${scale.block}`,
        declared,
      );
  }
  const fitting = scale ? ['f32'] : allowed;
  if (!fitting.includes(accumulator))
    return error(
      `${scale ? 'scaled ' : ''}${a} products are summed in ${fitting.join(' or ')}, not in ${accumulator}`,
      undefined,
      fitting[0],
    );
  const isAskedFor = declarations.some(({ policy }) => policy.accumulator === 'f16');
  return isSmallFloat(a) && accumulator === 'f16' && !isAskedFor
    ? { ...error(lossy, undefined, 'f32'), severity: 'warning' }
    : undefined;
}

export function numericsPolicy(ops: readonly Op[]): Finding[] {
  const multiplies = ops.filter(({ name }) => multiplyOps.has(name));
  if (multiplies.length === 0) return [];
  const policyOf = policiesIn(ops);
  return multiplies.flatMap(
    (op) =>
      checkMultiply(
        op,
        ['lhs', 'rhs'].flatMap((role) => policyOf(operand(op, role)) ?? []),
      ) ?? [],
  );
}
