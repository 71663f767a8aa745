import { asSimpleLoop, loopNestsOf, type LoopNest } from '../analysis/loop-nests';
import { getOrCreate } from '../base/collections';
import type { IrFunction } from '../ir/module';
import { simplifyLoops } from './loops/simplify';
import { calleesFirst } from './module/references';
import type { FunctionContext, FunctionPass, FunctionStep, LoopPass, Pass, Pipeline } from './pass';
import type { Workspace } from './workspace';

/** Stands around each run of a pass, to time, print, verify or cancel it. A module pass has no function. */
export type Observer = (pass: Pass, fn: IrFunction | undefined, run: () => boolean) => boolean;

/** Loops nested deeper than this keep their outer levels as they are. */
const mostRounds = 12;

/**
 * A change of edges makes the loops around it stale, so those wait for the next round. That costs one
 * analysis for each level of nesting, not one for each loop.
 */
function runOnLoops(pass: LoopPass, context: FunctionContext): boolean {
  const done = new Set<unknown>();
  let changed = false;
  for (let round = 0; round < mostRounds && !context.flow().loops.isEmpty; round++) {
    changed = simplifyLoops.run(context) || changed;
    const run = pass.start(context);
    const waiting = new Set<LoopNest | undefined>();
    for (const nest of loopNestsOf(context.flow())) {
      if (waiting.has(nest)) waiting.add(nest.parent);
      const loop = waiting.has(nest) || done.has(nest.header) ? undefined : asSimpleLoop(nest);
      if (!loop) continue;
      done.add(loop.header);
      if (!run(loop)) continue;
      changed = true;
      if (pass.preserves === 'nothing') waiting.add(nest.parent);
    }
    if (waiting.size > 0) context.invalidate();
    waiting.delete(undefined);
    if (waiting.size === 0) break;
  }
  return changed;
}

export class PassManager {
  /** For each function, the passes that would find nothing to do, since nothing changed after they last ran. */
  private readonly settled = new Map<IrFunction, Set<Pass>>();

  constructor(
    private readonly module: Workspace,
    private readonly observe: Observer = (_pass, _fn, run) => run(),
  ) {}

  run(pipeline: Pipeline): void {
    for (const stage of pipeline) {
      if ('kind' in stage) {
        if (this.observe(stage, undefined, () => stage.run(this.module))) this.settled.clear();
      } else for (const name of calleesFirst(this.module)) this.runOnFunction(name, stage);
    }
  }

  runOnFunction(name: string, steps: readonly FunctionStep[]): void {
    const context = this.module.open(name);
    if (context) this.runSteps(steps, context);
  }

  private runSteps(steps: readonly FunctionStep[], context: FunctionContext): void {
    for (const step of steps) {
      if (step.kind !== 'followed') this.runPass(step, context);
      else
        for (let round = 0; round < step.rounds && this.runPass(step.pass, context); round++)
          this.runSteps(step.then, context);
    }
  }

  private runPass(pass: FunctionPass | LoopPass, context: FunctionContext): boolean {
    const settled = getOrCreate(this.settled, context.fn, () => new Set());
    if (settled.has(pass)) return false;
    const changed = this.observe(pass, context.fn, () => {
      if (pass.kind === 'loop') return runOnLoops(pass, context);
      const isChanged = pass.run(context);
      if (isChanged && pass.preserves === 'nothing') context.invalidate();
      return isChanged;
    });
    if (changed) settled.clear();
    else settled.add(pass);
    return changed;
  }
}
