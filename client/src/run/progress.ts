import { randomUUID } from 'node:crypto';
import { ProgressLocation, window, type CancellationTokenSource, type Progress } from 'vscode';
import { WorkDoneProgress, type LanguageClient } from 'vscode-languageclient/node';
import { Requests, type RunParams, type RunResult } from '../../../server/src/lsp/protocol';

/** A run that ends sooner shows no notification. */
const patienceMilliseconds = 600;

/** Asks the server for a run. While a long one lasts, a notification shows its progress and can cancel it. */
export async function runWithProgress(
  client: LanguageClient,
  params: RunParams,
  title: string,
  cancellation: CancellationTokenSource,
): Promise<RunResult> {
  const workDoneToken = randomUUID();
  let bar: Progress<{ message?: string; increment?: number }> | undefined;
  let shownPercentage = 0;
  const subscription = client.onProgress(WorkDoneProgress.type, workDoneToken, (value) => {
    if (value.kind !== 'report' || !bar) return;
    const { message, percentage = shownPercentage } = value;
    bar.report({ message, increment: percentage - shownPercentage });
    shownPercentage = percentage;
  });
  const result = client.sendRequest<RunResult>(
    Requests.Run,
    { ...params, workDoneToken },
    cancellation.token,
  );
  const timer = setTimeout(() => {
    void window.withProgress(
      { location: ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        bar = progress;
        token.onCancellationRequested(() => cancellation.cancel());
        return Promise.allSettled([result]);
      },
    );
  }, patienceMilliseconds);
  try {
    return await result;
  } finally {
    clearTimeout(timer);
    subscription.dispose();
  }
}
