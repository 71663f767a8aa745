import { at } from '../base/collections';
import { errorAt, toDiagnostics, type Finding } from '../base/diagnostic';
import { Cancelled, UsageError } from '../base/errors';
import type { RuleCode } from '../base/rule-codes';
import type { Span, SpanAnchor } from '../base/span';
import { isKernel, type IrFunction } from '../ir/module';
import type { Target } from '../verify/rule';
import { checkTranslatable, isForNvidia } from '../verify/verifier';
import type { PtxAnswer, PtxOptions, TargetOptions } from './answers';
import { compileIr } from './pipeline';
import type { Snapshot } from './snapshot';

/** Errors that leave no meaning to translate, or none that ptxas would take. A divergent barrier is not one. */
const blockingCodes: ReadonlySet<RuleCode> = new Set<RuleCode>([
  'ssa-dominance',
  'malformed-phi',
  'type-mismatch',
  'invalid-ir',
  'invalid-kernel',
  'invalid-fence',
  'shared-memory-limit',
  'unknown-intrinsic',
  'intrinsic-signature',
  'invalid-address-space',
  'invalid-addrspacecast',
  'store-to-constant',
  'shared-pointer-escape',
  'shared-initializer',
  'invalid-atomic',
  'unsupported-on-target',
  'internal-error',
]);

function functionsToCompile({ program, read }: Snapshot, kernel: string | undefined): readonly IrFunction[] {
  if (kernel === undefined) return program.functions;
  const fn = program.functionNamed(kernel);
  if (fn && isKernel(fn) && fn.blocks.length > 0) {
    const reached = program.reachedFrom(fn);
    return program.functions.filter((candidate) => reached.has(candidate));
  }
  // The kernel may be there, but unreadable; the errors then say more than its absence does.
  if (!fn && read.findings.length > 0) return [];
  const names = program.functions.filter(isKernel).map(({ name }) => name);
  const choices =
    names.length > 0
      ? `the kernels are ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', …' : ''}`
      : 'this file has none';
  throw new UsageError(`no kernel is named \`${kernel}\`; ${choices}`);
}

/** A mistake in a function that is not compiled stops nothing. */
function readingErrors({ program, read }: Snapshot, functions: readonly IrFunction[]): Finding[] {
  const needed = new Set<SpanAnchor>(functions.map((fn) => fn.span.anchor));
  const spared = new Set(
    program.functions.map((fn) => fn.span.anchor).filter((anchor) => !needed.has(anchor)),
  );
  return read.findings.filter(({ span }) => functions.length === 0 || !spared.has(span.anchor));
}

function translate(
  snapshot: Snapshot,
  functions: readonly IrFunction[],
  target: Target,
  options: PtxOptions,
): ReturnType<typeof compileIr> {
  const { program, sections } = snapshot;
  const refuse = (findings: Finding[]): ReturnType<typeof compileIr> => ({
    ptx: undefined,
    origins: [],
    findings,
  });
  const top: Span = { anchor: at(sections, 0), start: 0, end: 0 };
  if (!isForNvidia(program.module)) {
    return refuse([
      errorAt(top, 'unsupported-construct', `this module is for \`${program.module.triple}\`, not for NVPTX`),
    ]);
  }
  const unreadable = readingErrors(snapshot, functions);
  if (unreadable.length > 0) return refuse(unreadable);
  const errors = checkTranslatable(program, functions, target).filter(
    ({ severity, code }) => severity === 'error' && blockingCodes.has(code),
  );
  if (errors.length > 0) return refuse(errors);
  try {
    return compileIr(program.module, target.gpu, options);
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    return refuse([errorAt(top, 'internal-error', `Warplens failed to compile this: ${String(error)}`)]);
  }
}

export function compile(snapshot: Snapshot, options: PtxOptions): PtxAnswer {
  const functions = functionsToCompile(snapshot, options.kernel);
  const target = snapshot.targetFor(functions, options);
  const { ptx, origins, findings } = translate(snapshot, functions, target, options);
  const sourceLines = origins.map((span) => (span ? span.anchor.positionAt(span.start).line : null));
  return { ptx, arch: target.gpu.name, sourceLines, diagnostics: toDiagnostics(findings) };
}

/** A module for another target is not meant to be translated, so it gets none. */
export function refusalsOfBackEnd(snapshot: Snapshot, options: TargetOptions): readonly Finding[] {
  const { functions, module } = snapshot.program;
  return isForNvidia(module)
    ? translate(snapshot, functions, snapshot.targetFor(functions, options), options).findings
    : [];
}
