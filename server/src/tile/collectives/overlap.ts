// Launches and calls go on two streams, and a step waits for the other stream only where they share a buffer.
import { at } from '../../base/collections';
import type { Step, WorkStep } from './steps';

interface Scope {
  readonly isLoop: boolean;
}

interface Placed {
  readonly step: WorkStep;
  /** The branches and loops around it, outermost first. */
  readonly scopes: readonly Scope[];
}

function place(steps: readonly Step[], scopes: readonly Scope[]): Placed[] {
  return steps.flatMap((step): Placed[] => {
    if (step.step === 'for') return place(step.body, [...scopes, { isLoop: true }]);
    if (step.step === 'if')
      return [step.then, step.else].flatMap((way) => place(way, [...scopes, { isLoop: false }]));
    return step.step === 'let' ? [] : [{ step, scopes }];
  });
}

const disturbs = ({ writes }: WorkStep, other: WorkStep): boolean =>
  writes.some((buffer) => other.reads.includes(buffer) || other.writes.includes(buffer));

const conflict = (left: WorkStep, right: WorkStep): boolean =>
  left.step !== right.step && (disturbs(left, right) || disturbs(right, left));

/** Sets each step's `after`. */
export function orderSteps(steps: readonly Step[]): void {
  const all = place(steps, []);
  all.forEach(({ step, scopes }, index) => {
    const after: number[] = [];
    // A step that is sure to have run stands for all before it on its stream.
    let sure: Placed | undefined;
    for (let earlier = index - 1; earlier >= 0 && !sure; earlier--) {
      const other = at(all, earlier);
      if (!conflict(step, other.step)) continue;
      after.unshift(other.step.id);
      if (other.scopes.every((scope) => scopes.includes(scope))) sure = other;
    }
    const loop = scopes.slice(sure?.scopes.length).find(({ isLoop }) => isLoop);
    const ofLastTrip = loop
      ? all.slice(index).filter((other) => other.scopes.includes(loop) && conflict(step, other.step))
      : [];
    step.after = [...after, ...ofLastTrip.map((other) => other.step.id)];
  });
}
