// Checks many files on all cores. Each further thread runs the command line's own script.
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import { checkFile, type CheckJob, type CheckOutcome } from './check-file';

/** A thread takes about as long to start as this much text takes to check. */
const bytesPerThread = 200_000;

export function serveChecks(): void {
  parentPort?.on(
    'message',
    (job: CheckJob) => void checkFile(job).then((outcome) => parentPort?.postMessage(outcome)),
  );
}

async function threadsFor(jobs: readonly CheckJob[]): Promise<number> {
  if (jobs.length < 2 || jobs.some(({ file }) => file === '-')) return 1;
  let bytes = 0;
  for (const { file } of jobs)
    bytes += await stat(file).then(
      ({ size }) => size,
      () => 0,
    );
  return Math.min(availableParallelism(), jobs.length, Math.ceil(bytes / bytesPerThread));
}

/** `report` gets the outcomes in the order of the jobs. A thread that dies costs one file. */
export async function checkAll(
  jobs: readonly CheckJob[],
  report: (outcome: CheckOutcome) => void,
): Promise<void> {
  const threads = await threadsFor(jobs);
  if (threads <= 1) {
    for (const job of jobs) report(await checkFile(job));
    return;
  }
  const finished = new Map<number, CheckOutcome>();
  let [started, reported] = [0, 0];
  const work = async (): Promise<void> => {
    let worker: Worker | undefined;
    while (started < jobs.length) {
      const index = started++;
      (worker ??= new Worker(__filename)).postMessage(jobs[index]);
      const [outcome] = (await once(worker, 'message').catch((failure: unknown) => {
        worker = undefined;
        return [{ failure }];
      })) as [CheckOutcome];
      finished.set(index, outcome);
      for (let next; (next = finished.get(reported)); finished.delete(reported++)) report(next);
    }
    await worker?.terminate();
  };
  await Promise.all(Array.from({ length: threads }, work));
}
