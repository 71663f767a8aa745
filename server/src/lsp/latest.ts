import type { CancellationToken } from 'vscode-languageserver';
import { Cancelled } from '../base/errors';
import { untilCancelled } from './cancellation';
import type { Services } from './services';
import type { TaskName } from './worker/messages';
import type { TaskRequest, TaskResult } from './worker/thread';

/** An edit cancels the work and starts it again, so the answer is for the text as last edited. */
export async function performOnLatest<Name extends TaskName>(
  { documents, settings, compiler }: Services,
  { document, name, input: own }: Omit<TaskRequest<Name>, 'signal'>,
  token: CancellationToken,
): Promise<TaskResult<Name>> {
  while (!token.isCancellationRequested && documents.isOpen(document)) {
    const input = { ...(await settings.latest(document)), ...own };
    const result = await untilCancelled({ documents, document, token }, ['change', 'close'], (signal) =>
      compiler.perform({ document, name, input, signal }).then(
        (answer) => (signal.aborted ? undefined : answer),
        (error: unknown) => (signal.aborted ? undefined : Promise.reject(error)),
      ),
    );
    if (result) return result;
  }
  throw new Cancelled();
}
