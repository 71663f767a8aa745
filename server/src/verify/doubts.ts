// Where a block's shape is open, some code only looks divergent. Such a warning is put to the test in ordinary blocks.
import type { Launch } from '../analysis/threads/launch';
import type { Finding } from '../base/diagnostic';
import type { Span } from '../base/span';
import type { Dimensions } from '../ir/module';

type Trial = (shape: Dimensions) => readonly Finding[];

const ordinaryLengths = [1024, 256, 64];

/** Rows that are shorter than a warp, by the heights that they usually have. */
const narrowShapes = [16, 8, 4].flatMap((width) =>
  [16, 8, 4].map((height): Dimensions => [width, height, Math.ceil(128 / (width * height))]),
);

const isDivergence = ({ code }: Finding): boolean => code.startsWith('divergent-');
const placesOf = (findings: readonly Finding[]): Set<Span> => new Set(findings.map(({ span }) => span));

/** `for (i = tid; i < 4 * ntid; i += ntid)` looks divergent, so a warning needs one size that bears it out. */
function neverBorneOut(warnings: readonly Finding[], { threads }: Launch, trial: Trial): Set<Span> {
  const doubted = placesOf(warnings);
  for (const length of new Set(ordinaryLengths.map((ordinary) => Math.min(ordinary, threads)))) {
    if (doubted.size === 0) break;
    for (const { span } of trial([length, 1, 1]).filter(isDivergence)) doubted.delete(span);
  }
  return doubted;
}

/** `(tid.x + 8 * tid.y) / 32` is the warp's number if rows are 8 long, so one shape that fits clears a warp operation. */
function clearedByAShape(warnings: readonly Finding[], trial: Trial): Set<Span> {
  const suspects = placesOf(warnings.filter(({ code }) => code === 'divergent-warp-op'));
  const cleared = new Set<Span>();
  for (const shape of narrowShapes) {
    if (cleared.size === suspects.size) break;
    const found = placesOf(trial(shape).filter(isDivergence));
    for (const span of suspects) if (!found.has(span)) cleared.add(span);
  }
  return cleared;
}

export function withoutDoubtful(findings: Finding[], launch: Launch, trial: Trial): Finding[] {
  const warnings = findings.filter((finding) => finding.severity === 'warning' && isDivergence(finding));
  if (launch.shape || warnings.length === 0) return findings;
  const doubtful = launch.isOrdered
    ? neverBorneOut(warnings, launch, trial)
    : clearedByAShape(warnings, trial);
  return findings.filter((finding) => !(doubtful.has(finding.span) && warnings.includes(finding)));
}
