import { debuglog } from 'node:util';
import { UsageError } from '../base/errors';
import { ExitStatus, raiseExitStatus } from './exit-status';
import { printable } from '../text/terminal';

/** Says in one line what went wrong. With NODE_DEBUG=warplens, the stack follows. */
export function reportFailure(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(
    `warplens: ${error instanceof UsageError ? '' : 'internal error: '}${printable(message)}\n`,
  );
  debuglog('warplens')('%O', error);
  raiseExitStatus(ExitStatus.WrongCall);
}
