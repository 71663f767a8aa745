import { at, getOrCreate } from '../base/collections';
import { errorAt, FindingError, toDiagnostics, type Finding } from '../base/diagnostic';
import { Cancelled, UsageError } from '../base/errors';
import type { Span } from '../base/span';
import { defaultGpu } from '../target/gpus';
import { obstaclesToSplit, piecesOf } from '../tile/collectives/split';
import { lowerKernel, moduleOf, type LaunchPlan, type LoweredKernel } from '../tile/lower';
import type { TileFunction } from '../tile/model/program';
import { checkFunction } from '../tile/rules';
import { targetOf } from '../tile/targets';
import type { Chip } from '../tile/targets/chips';
import type { Target } from '../tile/targets/target';
import type { PtxAnswer, PtxOptions } from './answers';
import { withinModule, type Translatable } from './optimization';
import { compileIr, type Compilation } from './pipeline';
import { planComments, plansOf } from './tile-plans';
import type { TileSnapshot } from './tile-snapshot';

export interface LoweredFile extends Translatable {
  /** By kernel. */
  readonly launches: ReadonlyMap<string, LaunchPlan>;
}

/** A hazard or a missing rank leaves code that can be translated. */
const harmlessCodes: readonly string[] = ['async-copy-hazard', 'collective-participation'];

const lowered = new WeakMap<TileFunction, Map<Target, LoweredKernel | Finding>>();

/** A bug in the compiler costs one diagnostic, not the process. */
export function guarded<T>(span: Span, work: () => T): T | Finding {
  try {
    return work();
  } catch (error) {
    if (error instanceof Cancelled || error instanceof UsageError) throw error;
    return error instanceof FindingError
      ? error.finding
      : errorAt(span, 'internal-error', `Warplens failed to compile this: ${String(error)}`);
  }
}

/** What is kept depends on the function alone, so it cannot serve where a variable would get another kernel's name. */
function lowerAmong(
  kernelNames: ReadonlySet<string>,
  fn: TileFunction,
  target: Target,
): LoweredKernel | Finding {
  const byTarget = getOrCreate(lowered, fn, () => new Map<Target, LoweredKernel | Finding>());
  const alone = getOrCreate(byTarget, target, () => guarded(fn.nameSpan, () => lowerKernel(fn, target)));
  const isClashing =
    'globals' in alone &&
    alone.globals.some(({ kind, name }) => kind === 'variable' && kernelNames.has(name));
  return isClashing ? guarded(fn.nameSpan, () => lowerKernel(fn, target, kernelNames)) : alone;
}

/** Why a function cannot be lowered, by what is wrong in its text. */
export function obstaclesIn(fn: TileFunction, { chip }: Pick<Target, 'chip'>): Finding[] {
  const findings = checkFunction(fn, chip);
  if (fn.role === 'foreign') return findings.map((finding) => ({ ...finding, severity: 'error' }));
  if (fn.role === 'fragment')
    return [
      errorAt(
        fn.span,
        'backend-gap',
        'statements outside a function are checked, but not compiled; put them in a kernel',
      ),
    ];
  const errors = findings.filter(
    ({ severity, code }) => severity === 'error' && !harmlessCodes.includes(code),
  );
  if (errors.length > 0) return errors;
  // A mesh or axis that is missing is found by the reader, and leaves nothing to split.
  return [...fn.findings.filter(({ severity }) => severity === 'error'), ...obstaclesToSplit(fn, chip)];
}

function functionsToCompile({ program }: TileSnapshot, kernel: string | undefined): TileFunction[] {
  const { functions } = program;
  if (kernel === undefined) return [...functions];
  const found =
    functions.find(({ name, role }) => name === kernel && role !== 'function') ??
    functions.find((fn) => fn.role === 'kernel' && piecesOf(fn).some(({ name }) => name === kernel));
  if (found) return [found];
  const names = functions.filter(({ role }) => role === 'kernel').map(({ name }) => name);
  const choices =
    names.length > 0
      ? `the kernels are ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', …' : ''}`
      : 'this file has none';
  throw new UsageError(`no kernel is named \`${kernel}\`; ${choices}`);
}

/** A function with collectives gives its pieces, and `kernel` may name one of those. */
export const kernelsToCompile = (snapshot: TileSnapshot, kernel: string | undefined): TileFunction[] =>
  functionsToCompile(snapshot, kernel)
    .filter(({ role }) => role === 'kernel')
    .flatMap((fn) => piecesOf(fn).filter(({ name }) => [undefined, fn.name, name].includes(kernel)));

function refuse(findings: readonly Finding[]): Omit<LoweredFile, 'gpu'> {
  return { module: undefined, findings, launches: new Map() };
}

/** The modules and chunks of a file have their own names, but become one module. */
function clashes(kernels: readonly TileFunction[]): Finding[] {
  const first = new Map<string, Span>();
  const globals = kernels.flatMap(({ surroundings }) => [...surroundings.globals.values()]);
  const named = [...kernels.map(({ name, nameSpan }) => ({ name, span: nameSpan })), ...globals];
  return named.flatMap(({ name, span }) =>
    getOrCreate(first, name, () => span) === span
      ? []
      : errorAt(
          span,
          'duplicate-definition',
          `one module cannot define @${name} twice; compile one kernel at a time`,
        ),
  );
}

/** Why these functions cannot be compiled together. With `kernel`, a mistake in another one stops nothing. */
export function obstaclesTo(snapshot: TileSnapshot, kernel: string | undefined, chip: Chip): Finding[] {
  return [
    ...(kernel === undefined ? snapshot.program.findings : []),
    ...functionsToCompile(snapshot, kernel).flatMap((fn) => obstaclesIn(fn, { chip })),
    ...clashes(kernelsToCompile(snapshot, kernel)),
  ];
}

export function lowerFor(
  snapshot: TileSnapshot,
  options: PtxOptions,
  target: Target,
): Omit<LoweredFile, 'gpu'> {
  const kernels = kernelsToCompile(snapshot, options.kernel);
  const obstacles = obstaclesTo(snapshot, options.kernel, target.chip);
  if (obstacles.length > 0) return refuse(obstacles);
  const names = new Set(kernels.map(({ name }) => name));
  const outcomes = kernels.map((fn) => {
    if (options.isCancelled?.()) throw new Cancelled();
    return lowerAmong(names, fn, target);
  });
  const done = outcomes.filter((outcome) => 'launch' in outcome);
  if (done.length < outcomes.length) return refuse(outcomes.filter((outcome) => 'code' in outcome));
  return {
    module: moduleOf(done, target),
    findings: [],
    launches: new Map(done.map(({ launch }, index) => [at(kernels, index).name, launch])),
  };
}

/** The editor asks for the GPU alone as the user types, and that must lower nothing. */
function onDemand(gpu: LoweredFile['gpu'], lower: () => Omit<LoweredFile, 'gpu'>): LoweredFile {
  let known: ReturnType<typeof lower> | undefined;
  return {
    gpu,
    get module() {
      return (known ??= lower()).module;
    },
    get findings() {
      return (known ??= lower()).findings;
    },
    get launches() {
      return (known ??= lower()).launches;
    },
  };
}

/** For NVIDIA's GPUs. */
export function lowerFile(snapshot: TileSnapshot, options: PtxOptions): LoweredFile {
  const chip = snapshot.chipFor(kernelsToCompile(snapshot, options.kernel), options);
  if (chip.gpu) return onDemand(chip.gpu, () => lowerFor(snapshot, options, targetOf(chip)));
  const span = functionsToCompile(snapshot, options.kernel)[0]?.nameSpan ?? snapshot.top;
  const message = `PTX is for NVIDIA's GPUs, and the target is ${chip.name}; name one such as sm_90a here, or use \`warplens emit\` for ${chip.name}`;
  return { gpu: defaultGpu, ...refuse([errorAt(span, 'backend-gap', message)]) };
}

/** What a host must know that the PTX does not say. */
function launchNotes({ threads, dynamicSharedBytes, tensorMaps }: LaunchPlan): string[] {
  const maps = tensorMaps.map(({ buffer, elementBytes, sizes, box, swizzleBytes }) => {
    const named = sizes.map((size) => (typeof size === 'number' ? size : `argument ${size.parameter}`));
    return `// Then pass a tensor map of argument ${buffer}, innermost first: sizes [${named.reverse().join(', ')}], box [${box.toReversed().join(', ')}], ${elementBytes}-byte elements, swizzle ${swizzleBytes}.`;
  });
  return [
    `// Launch with blocks of ${threads} threads${dynamicSharedBytes > 0 ? ` and ${dynamicSharedBytes} bytes of dynamic shared memory` : ''}.`,
    ...maps,
  ];
}

function withLaunchNotes(
  { ptx, origins }: Compilation,
  launches: LoweredFile['launches'],
): Pick<PtxAnswer, 'ptx' | 'sourceLines'> {
  const lines = (ptx?.slice(0, -1).split('\n') ?? []).flatMap((text, index) => {
    const [launch, span] = [
      launches.get(/^(?:\.\w+ )*\.entry ([\w$]+)/.exec(text)?.[1] ?? ''),
      origins[index],
    ];
    const source = span ? span.anchor.positionAt(span.start).line : null;
    return [...(launch ? launchNotes(launch) : []), text].map((line) => ({ line, source }));
  });
  return {
    ptx: ptx && `${lines.map(({ line }) => line).join('\n')}\n`,
    sourceLines: lines.map(({ source }) => source),
  };
}

export function compileTiles(snapshot: TileSnapshot, options: PtxOptions): PtxAnswer {
  const { gpu, module, findings, launches } = lowerFile(snapshot, options);
  const refusal = (reasons: readonly Finding[]): Compilation => ({
    ptx: undefined,
    origins: [],
    findings: [...reasons],
  });
  const outcome = module
    ? guarded(snapshot.top, () => compileIr(module, gpu, withinModule(module, options)))
    : refusal(findings);
  const compilation = 'code' in outcome ? refusal([outcome]) : outcome;
  const { ptx, sourceLines } = withLaunchNotes(compilation, launches);
  const plans = ptx
    ? planComments(plansOf(snapshot, options.kernel, { arch: gpu.name, launches }), '//')
    : [];
  return {
    ptx: ptx && ptx + plans.map((line) => `${line}\n`).join(''),
    sourceLines: [...sourceLines, ...plans.map(() => null)],
    arch: gpu.name,
    diagnostics: toDiagnostics(compilation.findings),
  };
}
