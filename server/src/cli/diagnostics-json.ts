import type { Diagnostic, Severity } from '../base/diagnostic';

/** Scripts rely on these fields. Lines and columns count from 1. */
export interface JsonDiagnostic {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly related: readonly { readonly line: number; readonly column: number; readonly message: string }[];
}

export function diagnosticToJson(file: string, diagnostic: Diagnostic): JsonDiagnostic {
  const { range, severity, code, message, related } = diagnostic;
  return {
    file,
    line: range.start.line + 1,
    column: range.start.character + 1,
    endLine: range.end.line + 1,
    endColumn: range.end.character + 1,
    severity,
    code,
    message,
    related: related.map((note) => ({
      line: note.range.start.line + 1,
      column: note.range.start.character + 1,
      message: note.message,
    })),
  };
}
