export interface Input {
  /** As diagnostics name it. */
  readonly name: string;
  readonly text: string;
}
