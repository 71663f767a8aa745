import { debuglog } from 'node:util';
import { UsageError } from '../base/errors';
import { ExitStatus, raiseExitStatus } from './exit-status';
import { tell } from './messages';

/** Says in one line what went wrong. With NODE_DEBUG=warplens, the stack follows. */
export function reportFailure(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  tell(error instanceof UsageError ? message : `internal error: ${message}`);
  debuglog('warplens')('%O', error);
  raiseExitStatus(ExitStatus.WrongCall);
}
