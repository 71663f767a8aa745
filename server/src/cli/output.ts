import { stat, writeFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { UsageError } from '../base/errors';
import { reasonOf } from '../toolchain/text-files';

/** Writes to standard output, or replaces `file` whole, so that a failure never leaves half of it. */
export async function writeOutput(text: string | Uint8Array, file: string | undefined): Promise<void> {
  if (file === undefined || file === '-') {
    process.stdout.write(text);
    return;
  }
  const existing = await stat(file).catch(() => undefined);
  try {
    // A device or a pipe must be written to, not replaced.
    if (existing && !existing.isFile()) await writeFile(file, text);
    else await writeFileAtomic(file, Buffer.from(text), { fsync: false });
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${reasonOf(error)}`);
  }
}

/** Refuses an output that is the input under any name. */
export async function refuseOverwritingInput(input: string, output: string | undefined): Promise<void> {
  if (output === undefined) return;
  const [source, target] = await Promise.all(
    [input, output].map((file) => stat(file, { bigint: true }).catch(() => undefined)),
  );
  if (source?.isFile() && source.dev === target?.dev && source.ino === target.ino) {
    throw new UsageError(`${output} is the input; choose another name for the output`);
  }
}
