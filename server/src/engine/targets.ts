import type { Program } from '../analysis/program';
import { earliestGpuOf } from '../analysis/requirements';
import { getOrCreate } from '../base/collections';
import type { Finding } from '../base/diagnostic';
import { UsageError } from '../base/errors';
import type { IrFunction } from '../ir/module';
import type { Section } from '../syntax/section';
import { defaultGpu, gpuNamed, gpus, type Gpu } from '../target/gpus';
import type { Target } from '../verify/rule';
import type { TargetOptions } from './answers';

/** A `; warplens: arch=sm_90` comment. */
export interface ArchComment {
  readonly gpu: Gpu | undefined;
  readonly finding: Finding | undefined;
}

const comments = new WeakMap<Section, ArchComment | null>();

const unknownGpu = (name: string): string =>
  `unknown GPU \`${name}\`; use one of ${gpus.map((gpu) => gpu.name).join(', ')}`;

function readComment(section: Section): ArchComment | null {
  const match = /;[ \t]*warplens:[^\r\n]*?\barch=([\w-]*)/.exec(section.text);
  if (!match) return null;
  const [written, name = ''] = match;
  const gpu = gpuNamed(name);
  const span = { anchor: section, start: match.index, end: match.index + written.length };
  return {
    gpu,
    finding: gpu
      ? undefined
      : { code: 'unsupported-on-target', severity: 'warning', span, message: unknownGpu(name) },
  };
}

export function findArchComment(sections: readonly Section[]): ArchComment | undefined {
  for (const section of sections) {
    const comment = getOrCreate(comments, section, readComment);
    if (comment) return comment;
  }
  return undefined;
}

function requireGpu(name: string | undefined): Gpu | undefined {
  const gpu = name === undefined ? undefined : gpuNamed(name);
  if (name !== undefined && !gpu) throw new UsageError(unknownGpu(name));
  return gpu;
}

function latest(candidates: readonly (Gpu | undefined)[]): Gpu | undefined {
  const named = new Set(candidates);
  return gpus.findLast((gpu) => named.has(gpu));
}

/** Gives the target for functions that are checked or compiled together. */
export function targetChooser(
  options: TargetOptions,
  comment: ArchComment | undefined,
  program: Program,
): (functions: readonly IrFunction[]) => Target {
  const picked = requireGpu(options.arch) ?? comment?.gpu;
  const fallback = requireGpu(options.defaultArch);
  return (functions) => {
    const named =
      picked ??
      latest(functions.map((fn) => gpuNamed(fn.attributes.get('target-cpu')?.value ?? ''))) ??
      fallback;
    return named
      ? { gpu: named, isNamed: true }
      : { gpu: earliestGpuOf(functions, program, defaultGpu), isNamed: false };
  };
}
