import { condition, expression, uniformCondition, uniformValue } from './expressions';
import { readableArea } from './memory';
import { areaBytes, nested, type Scope } from './scope';
import { keep, statements } from './statements';
import { typed, type Value } from './writer';

/** Writes `if (test) … else …`. An arm says whether it goes on to the join; one of them must. */
function choose({ out }: Scope, test: Value, ...arms: [() => boolean, (() => boolean)?]): void {
  const [then, otherwise, join] = [out.label('then'), out.label('else'), out.label('join')];
  out.branch(test, then, arms[1] ? otherwise : join);
  arms.forEach((arm, index) => {
    if (!arm) return;
    out.enter(index === 0 ? then : otherwise);
    if (arm()) out.jump(join);
  });
  out.enter(join);
}

export function ifElse(scope: Scope): void {
  const { random } = scope;
  const isUniform = random.chance(0.35);
  const test = isUniform ? uniformCondition(scope) : condition(scope);
  const arm = (): boolean => {
    statements(nested(scope, { isConverged: scope.isConverged && isUniform }), 2);
    return true;
  };
  choose(scope, test, arm, random.chance(0.5) ? arm : undefined);
  // A second test of the same condition invites jump threading, also across what stands between.
  if (!random.chance(0.2)) return;
  if (random.chance(0.5)) statements(nested(scope), 1);
  choose(scope, test, arm);
}

/** A load or division that is safe only behind its test. */
export function guarded(scope: Scope): void {
  const { random, out } = scope;
  const value = expression(scope, 'i32', 1);
  const [{ pointer, isPlain }, small] = [
    readableArea(scope),
    out.binary('and', value, random.pick([15, 0x10007])),
  ];
  const divides = isPlain || random.chance(0.3);
  choose(scope, divides ? out.compare('ne', small, 0) : out.compare('ult', small, areaBytes / 4), () => {
    if (divides) keep(scope, out.binary(random.oneOf('udiv srem'), value, small));
    else {
      const address = out.compute(
        pointer.type,
        `getelementptr inbounds i32, ${typed(pointer)}, ${typed(small)}`,
      );
      keep(scope, out.compute('i32', `load i32, ${typed(address)}, align 4`));
    }
    return true;
  });
}

/** A `break`, `continue` or `return`, behind a test. */
export function jumpAway(scope: Scope): void {
  const { random, out, loop } = scope;
  const target = loop && random.chance(0.85) ? random.pick([loop.exit, loop.latch]) : undefined;
  const mustAgree = target ? loop?.isUniform : scope.returnsTogether;
  if (mustAgree && !scope.isConverged) return keep(scope, expression(scope, 'i32'));
  let test = mustAgree || random.chance(0.2) ? uniformCondition(scope) : condition(scope);
  // Returns are kept rare, so that most threads run the rest.
  if (!target) test = out.binary('and', test, mustAgree ? uniformCondition(scope) : condition(scope, 0));
  choose(scope, test, () => {
    const inner = nested(scope, { isConverged: false });
    if (random.chance(0.5)) keep(inner, expression(inner, 'i32', 1));
    if (target) out.jump(target);
    else scope.leave(inner);
    return false;
  });
}

/** A switch, with shared targets and arms that fall through. */
export function multiway(scope: Scope): void {
  const { random, out } = scope;
  const isUniform = random.chance(0.3);
  const selector = out.binary(
    'and',
    isUniform ? uniformValue(scope) : expression(scope, random.oneOf('i32 i8 i64'), 1),
    7,
  );
  const arms = Array.from({ length: random.between(2, 3) }, () => out.label('case'));
  const join = out.label('join');
  const numbers = random.shuffled([0, 1, 2, 3, 4, 5, 6, 7, -1, 100]).slice(0, arms.length + random.below(4));
  const cases = numbers.map(
    (number, index) => `${selector.type} ${number}, ${out.to(arms[index] ?? random.pick([...arms, join]))}`,
  );
  out.do(`switch ${typed(selector)}, ${out.to(random.pick([...arms, join]))} [ ${cases.join('  ')} ]`);
  arms.forEach((arm, index) => {
    out.enter(arm);
    statements(nested(scope, { isConverged: scope.isConverged && isUniform }), 1);
    out.jump((random.chance(0.25) && arms[index + 1]) || join);
  });
  out.enter(join);
}
