import { commands, type Disposable } from 'vscode';
import { notifyOfError } from './notifications';

/** A failure becomes a notification. */
export function registerCommand(name: string, act: (...given: unknown[]) => Promise<void>): Disposable {
  return commands.registerCommand(name, (...given: unknown[]) => act(...given).catch(notifyOfError));
}
