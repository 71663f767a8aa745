import { expression, uniformValue } from './expressions';
import { nested, type Scope } from './scope';
import { keep, mostTrips, statements } from './statements';
import { literal, type Value } from './writer';

function unrollHint({ random, out }: Scope): string {
  if (random.chance(0.6)) return '';
  const { metadata } = out.module;
  const id = metadata.length;
  const hint = random.pick([
    'disable"',
    'enable"',
    'full"',
    'runtime.disable"',
    'count", i32 2',
    'count", i32 3',
    'count", i32 4',
  ]);
  metadata.push(`!${id} = distinct !{!${id}, !${id + 1}}`, `!${id + 1} = !{!"llvm.loop.unroll.${hint}}`);
  return `, !llvm.loop !${id}`;
}

/** How a counter runs. It stays between -3 and `most` + 3, and in the body it is from 0 to `most`. */
interface Count {
  readonly start: Value;
  readonly step: number;
  readonly goesOn: (counter: Value) => Value;
  readonly most: number;
}

function countFor(scope: Scope, type: string, isUniform: boolean, trips: number): Count {
  const { random, out } = scope;
  const stride = random.pick([1, 1, 1, 2, 3]);
  const most = trips * stride - 1;
  const atRunTime = (): Value =>
    out.resize(
      out.binary('urem', isUniform ? uniformValue(scope) : expression(scope, 'i32', 0), most + 1),
      type,
    );
  const limit = random.chance(0.5) ? literal(type, random.between(most - stride + 1, most)) : atRunTime();
  if (random.chance(0.25)) {
    const predicate = random.oneOf('sgt sge');
    return { start: limit, step: -stride, most, goesOn: (counter) => out.compare(predicate, counter, 0) };
  }
  const predicate = random.oneOf('slt slt ult sle ule');
  return {
    start: literal(type, random.pick([0, 0, 1])),
    step: stride,
    most,
    goesOn: (counter) => out.compare(predicate, counter, limit),
  };
}

/** Counts to a number of trips exactly, and tests for inequality, as rotated loops do. */
function exactCount({ out }: Scope, type: string, trips: number): Count {
  return {
    start: literal(type, 0),
    step: 1,
    most: trips - 1,
    goesOn: (counter) => out.compare('ne', counter, trips),
  };
}

/** A counted loop that is tested at its top, or at its end. */
export function loop(scope: Scope): void {
  const { random, out, budget } = scope;
  const isUniform = scope.isConverged && random.chance(0.5);
  const type = random.oneOf('i32 i32 i32 i64 i8');
  const trips = random.between(2, Math.min(random.pick([4, 8, 12]), Math.floor(mostTrips / scope.trips)));
  const { start, step, goesOn, most } = random.chance(0.2)
    ? exactCount(scope, type, trips)
    : countFor(scope, type, isUniform, trips);
  const counter = out.declare(start, random.chance(scope.inMemory));
  const [header, body, latch, exit] = [
    out.label('loop'),
    out.label('body'),
    out.label('latch'),
    out.label('exit'),
  ];
  const testsFirst = random.chance(0.6);
  out.jump(header);
  out.enter(header, true);
  if (testsFirst) {
    out.branch(goesOn(out.read(counter)), body, exit);
    out.enter(body);
  }
  const value = out.read(counter);
  budget.trips = Math.max(budget.trips, scope.trips * trips);
  statements(
    nested(scope, {
      isConverged: isUniform,
      loop: { exit, latch, isUniform },
      trips: scope.trips * trips,
      counters: [...scope.counters, { value, most }],
      uniforms: isUniform && type === 'i32' ? [...scope.uniforms, value] : scope.uniforms,
    }),
    3,
  );
  if (latch.edges.length > 0 || random.chance(0.5)) {
    out.jump(latch);
    out.enter(latch);
  }
  const next = out.binary(
    random.pick(['add', 'add nsw', step > 0 ? 'add nuw nsw' : 'add']),
    out.read(counter),
    step,
  );
  out.assign(counter, next);
  if (testsFirst) out.jump(header, unrollHint(scope));
  else out.branch(goesOn(next), header, exit, unrollHint(scope));
  out.enter(exit);
  if (random.chance(0.4)) keep(scope, out.read(counter));
  out.forget(counter);
}
