// What threads do together. Each needs a place where the whole block has converged.
import { condition, expression, uniformValue } from './expressions';
import type { Scope } from './scope';
import { literal, typed, type Value } from './writer';

const wholeWarp = literal('i32', -1);

/** Passes values through shared memory. A second round uses the same addresses, with only barriers between. */
function exchange(scope: Scope): Value {
  const { random, out, threads } = scope;
  const barrier = (): Value => out.intrinsic('void', 'nvvm.barrier.cta.sync.aligned.all', literal('i32', 0));
  const base = random.chance(0.5)
    ? { type: 'ptr addrspace(3)', text: '@exchange' }
    : { type: 'ptr', text: 'addrspacecast (ptr addrspace(3) @exchange to ptr)' };
  const wordAt = (index: Value): string =>
    `${typed(out.compute(base.type, `getelementptr inbounds i32, ${typed(base)}, ${typed(index)}`))}, align 4`;
  const thread = out.intrinsic('i32', 'nvvm.read.ptx.sreg.tid.x');
  const peer = random.weighted([
    [2, () => out.binary('xor', thread, random.between(1, threads - 1))],
    [1, () => literal('i32', random.below(threads))],
    [1, () => out.binary('and', expression(scope, 'i32', 0), threads - 1)],
  ]);
  const [own, other] = [wordAt(thread), wordAt(peer)];
  let value = expression(scope, 'i32', 1);
  for (let left = random.between(1, 2); left > 0; left--) {
    out.do(`store ${typed(value)}, ${own}`);
    barrier();
    value = out.binary('add', out.compute('i32', `load i32, ${other}`), value);
    barrier();
  }
  return value;
}

function shuffle(scope: Scope): Value {
  const { random, out } = scope;
  const mode = random.oneOf('idx up down bfly');
  const lane = random.weighted([
    [3, () => literal('i32', random.below(32))],
    [1, () => out.binary('and', uniformValue(scope), 31)],
    [mode === 'idx' && 2, () => out.binary('and', expression(scope, 'i32', 0), 31)],
  ]);
  const clamp = literal('i32', mode === 'up' ? 0 : 31);
  return out.intrinsic(
    'i32',
    `nvvm.shfl.sync.${mode}.i32`,
    wholeWarp,
    expression(scope, 'i32', 1),
    lane,
    clamp,
  );
}

export function collective(scope: Scope): Value {
  const { random, out } = scope;
  return random.weighted([
    [3, () => exchange(scope)],
    [3, () => shuffle(scope)],
    [1, () => out.intrinsic('i32', 'nvvm.vote.ballot.sync', wholeWarp, condition(scope))],
    [1, () => out.intrinsic('i1', `nvvm.vote.${random.oneOf('any all')}.sync`, wholeWarp, condition(scope))],
  ]);
}
