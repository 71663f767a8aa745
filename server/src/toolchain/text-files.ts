import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { UsageError } from '../base/errors';
import { decode } from './decode';

/** The system's reason for a failed file operation, without the call and path that Node adds. */
export function reasonOf(error: unknown): string {
  const { errno, code, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a folder';
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

function tooLarge(name: string, mostBytes: number): UsageError {
  return new UsageError(`${name} is too large: the limit is ${Math.floor(mostBytes / 2 ** 20)} MiB`);
}

/** Reads a stream to its end as text, or throws a `UsageError` that calls it `name`. */
export async function readTextStream(stream: Readable, name: string, mostBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) break;
    }
  } catch (error) {
    throw new UsageError(`cannot read ${name}: ${reasonOf(error)}`);
  }
  if (size > mostBytes) throw tooLarge(name, mostBytes);
  const decoded = decode(Buffer.concat(chunks));
  switch (decoded.kind) {
    case 'text':
      return decoded.text;
    case 'bitcode':
      throw new UsageError(`${name} is LLVM bitcode; turn it into text with llvm-dis first`);
    case 'binary':
      throw new UsageError(
        `${name} is not a text file; if it holds LLVM bitcode, llvm-dis turns that into text`,
      );
  }
}

export async function readTextFile(file: string, mostBytes: number): Promise<string> {
  const { size } = await stat(file).catch((error: unknown) => {
    throw new UsageError(`cannot read ${file}: ${reasonOf(error)}`);
  });
  if (size > mostBytes) throw tooLarge(file, mostBytes);
  // A pipe has no size, so the stream is measured too.
  return readTextStream(createReadStream(file, { highWaterMark: 2 ** 20 }), file, mostBytes);
}
