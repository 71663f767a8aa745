export const ExitStatus = {
  Success: 0,
  /** The input or the run has errors. */
  Errors: 1,
  /** A wrong call, or a file that cannot be read or written. */
  WrongCall: 2,
} as const;

export type ExitStatus = (typeof ExitStatus)[keyof typeof ExitStatus];

/** Keeps the gravest status. The process then ends by itself, so that no output is cut off. */
export function raiseExitStatus(status: ExitStatus): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), status);
}
