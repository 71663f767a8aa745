import { UsageError } from '../base/errors';
import { closestTo } from '../base/suggestions';
import type { Module } from '../ir/module';
import { PassManager, type Observer } from './manager';
import type { FunctionStep, Pass, Pipeline } from './pass';
import { allPasses, checkingPipeline, libraryCleanup, pipelines } from './pipelines';
import { Workspace, type Settings } from './workspace';

export interface OptimizeOptions extends Settings {
  /** These, in this order, in place of the level's pipeline. */
  readonly passes?: readonly string[];
  readonly observe?: (module: Workspace) => Observer;
}

export function passNamed(name: string): Pass {
  const pass = allPasses.find((candidate) => candidate.name === name);
  if (pass) return pass;
  const meant = closestTo(
    name,
    allPasses.map((candidate) => candidate.name),
    3,
  );
  throw new UsageError(
    `there is no pass \`${name}\`${meant ? `; did you mean \`${meant}\`?` : '; `warplens opt --list-passes` names them'}`,
  );
}

function pipelineOf(names: readonly string[]): Pipeline {
  const stages: Pipeline[number][] = [];
  let steps: FunctionStep[] | undefined;
  for (const pass of names.map(passNamed)) {
    if (pass.kind === 'module') stages.push(pass);
    else if (steps && stages.at(-1) === steps) steps.push(pass);
    else stages.push((steps = [pass]));
  }
  return stages;
}

/** Inlines, unrolls and folds, but leaves each access as it was written. */
export function simplifyForChecking(source: Module, options: OptimizeOptions): Workspace {
  const module = new Workspace(source, options);
  new PassManager(module, options.observe?.(module)).run(checkingPipeline);
  return module;
}

/** The source must be well formed, and is only read. */
export function optimize(source: Module, options: OptimizeOptions): Workspace {
  const module = new Workspace(source, options);
  const manager = new PassManager(module, options.observe?.(module));
  manager.run(options.passes ? pipelineOf(options.passes) : pipelines[options.level]);
  if (!options.passes && options.level === 0)
    for (const name of module.linked) manager.runOnFunction(name, libraryCleanup);
  return module;
}
