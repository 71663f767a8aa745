// Places in the CUDA, Python or Rust source that IR or PTX was made from. They are plain data, and can cross threads.
import type { Position } from './span';

export interface SourceLine {
  /** With the compiler's folder before it, where it was relative. */
  readonly file: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column?: number;
  /** Of the file as it was compiled. The kind is `md5`, `sha1` or `sha256`. */
  readonly checksum?: { readonly kind: string; readonly value: string };
  /** The file has changed since, so the line may be wrong. */
  readonly stale?: true;
}

/** The innermost frame. */
export interface Source extends SourceLine {
  /** The calls that it was inlined at, from the inside out. */
  readonly inlinedAt?: readonly SourceLine[];
}

export type SourceFinder = (position: Position) => Source | undefined;

/** Tells whether a source file has changed since it was compiled. */
export type StalenessTest = (frame: SourceLine) => boolean;

export function framesOf({ inlinedAt = [], ...innermost }: Source): SourceLine[] {
  return [innermost, ...inlinedAt];
}

export function sourceOfFrames(frames: readonly SourceLine[], isStale?: StalenessTest): Source | undefined {
  const [innermost, ...inlinedAt] = frames.map((frame): SourceLine =>
    isStale?.(frame) ? { ...frame, stale: true } : frame,
  );
  return innermost && inlinedAt.length > 0 ? { ...innermost, inlinedAt } : innermost;
}

export const staleRemark = 'stale: the file has changed since it was compiled';

/** `a.cu:3, inlined at a.cu:7` */
export function describeSource(source: Source): string {
  return framesOf(source)
    .map(({ file, line, stale }) => `${file}:${line}${stale ? ' (stale)' : ''}`)
    .join(', inlined at ');
}
