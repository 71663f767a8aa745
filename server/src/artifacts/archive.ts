// The one container of bundles and cache entries: a ZIP file with a manifest, and a SHA256SUMS of all else in it.
import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { unzipSync, zipSync } from 'fflate';
import { UsageError } from '../base/errors';

export type Files = ReadonlyMap<string, Uint8Array | string>;

export interface Format {
  readonly format: string;
  readonly version: number;
}

export interface Archive {
  readonly manifest: Readonly<Record<string, unknown>>;
  readonly files: ReadonlyMap<string, Uint8Array>;
}

/** Its message completes "the file is damaged: …". */
export class DamagedArchive extends Error {}

const [manifestName, sumsName] = ['manifest.json', 'SHA256SUMS'];
const mostBytes = 2 ** 29;
const endRecord = { signature: 0x06054b50, fromEnd: 22 };
const zip64Locator = { signature: 0x07064b50, fromEnd: 42 };

export const sha256 = (content: Uint8Array | string): string =>
  createHash('sha256').update(content).digest('hex');
export const jsonText = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;
export const textOf = (bytes: Uint8Array | undefined): string => Buffer.from(bytes ?? []).toString();

/** The bytes depend on the contents alone. */
export function pack(manifest: Format, contents: Files): Uint8Array {
  const files = [...new Map([...contents, [manifestName, jsonText(manifest)]])].sort(([left], [right]) =>
    left < right ? -1 : 1,
  );
  const sums = files.map(([name, content]) => `${sha256(content)}  ${name}\n`).join('');
  const entries = [[sumsName, sums] as const, ...files].map(([name, content]) => [
    name,
    Buffer.from(content),
  ]);
  // ZIP stores local time, so a local date gives the same bytes in every zone.
  return zipSync(Object.fromEntries(entries), {
    mtime: new Date(1980, 0, 2, 12),
    os: 3,
    attrs: 0o100644 * 2 ** 16,
  });
}

function entriesOf(bytes: Uint8Array): Map<string, Uint8Array> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const has = ({ signature, fromEnd }: typeof endRecord): boolean =>
    bytes.length >= fromEnd && view.getUint32(bytes.length - fromEnd, true) === signature;
  if (!has(endRecord) || has(zip64Locator))
    throw new DamagedArchive('it is cut short, or no ZIP archive of ours');
  const names = new Set<string>();
  let total = 0;
  try {
    const entries = unzipSync(bytes, {
      filter({ name, originalSize }) {
        if (names.has(name)) throw new DamagedArchive(`it holds ${name} twice`);
        if ((total += originalSize) > mostBytes) throw new DamagedArchive('its contents are too large');
        names.add(name);
        return !name.endsWith('/');
      },
    });
    return new Map(Object.entries(entries));
  } catch (error) {
    throw error instanceof DamagedArchive
      ? error
      : new DamagedArchive(`it cannot be unpacked (${(error as Error).message})`);
  }
}

function checkSums(files: ReadonlyMap<string, Uint8Array>): void {
  if (!files.has(sumsName)) throw new DamagedArchive(`it has no ${sumsName}`);
  const lines = textOf(files.get(sumsName)).split('\n').filter(Boolean);
  const sums = new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
  const faults = [...new Set([...sums.keys(), ...files.keys()])].flatMap((name) => {
    const [content, sum] = [files.get(name), sums.get(name)];
    if (!content) return `${name} is missing`;
    if (sum === undefined) return name === sumsName ? [] : `${name} is not in ${sumsName}`;
    return sum === sha256(content) ? [] : `${name} does not match its hash`;
  });
  if (faults.length > 0) throw new DamagedArchive(faults.slice(0, 10).join('; '));
}

/** Throws `DamagedArchive`, or `UsageError` for a sound archive of a later version. */
export function unpack(bytes: Uint8Array, { format, version }: Format): Archive {
  const files = entriesOf(bytes);
  checkSums(files);
  let manifest: Archive['manifest'] | null;
  try {
    manifest = JSON.parse(textOf(files.get(manifestName))) as typeof manifest;
  } catch {
    throw new DamagedArchive(`its ${manifestName} is missing, or is not JSON`);
  }
  if (manifest?.format !== format || typeof manifest.version !== 'number')
    throw new DamagedArchive(`its manifest is not that of a ${format}`);
  if (manifest.version > version)
    throw new UsageError(
      `version ${manifest.version} needs a later Warplens; this one reads version ${version}`,
    );
  for (const name of [manifestName, sumsName]) files.delete(name);
  return { manifest, files };
}

export async function readArchive(file: string, format: Format): Promise<Archive> {
  const status = await stat(file);
  if (!status.isFile()) throw new UsageError('it is not a plain file');
  if (status.size > mostBytes) throw new DamagedArchive('it is too large');
  return unpack(await readFile(file), format);
}
