import { window } from 'vscode';

/** A notification makes a link of `[text](target)`, and a link can run a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function notifyOfError(error: unknown): void {
  void window.showErrorMessage(`Warplens: ${withoutLinks(messageOf(error))}`);
}
