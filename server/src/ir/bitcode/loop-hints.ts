// Of all metadata, only `!llvm.loop` is kept: the rest is debug information, or safe to lose.
import type { Metadata, MetadataNode } from '../metadata';
import { Bits } from './bits';
import type { ValueTable } from './constants';
import type { BitcodeRecord } from './record';

const codes = { string: 1, value: 2, node: 3, distinctNode: 5, strings: 35 } as const;
/** Names, kinds, attachments of globals and indexes, which take no number. */
const unnumbered = new Set([4, 6, 10, 36, 38, 39]);

/** Metadata by number. */
export type MetadataEntry = string | BitcodeRecord;

function readStrings(record: BitcodeRecord): string[] {
  const count = record.next();
  const offset = record.next();
  const blob = record.blob ?? new Uint8Array();
  const lengths = new Bits(blob.subarray(0, offset));
  const characters = new Bits(blob.subarray(offset));
  const decoder = new TextDecoder();
  const strings = [];
  while (strings.length < count) strings.push(decoder.decode(characters.slice(Number(lengths.variable(6)))));
  return strings;
}

export function numberMetadata(records: readonly BitcodeRecord[]): MetadataEntry[] {
  return records.flatMap((record): MetadataEntry[] => {
    if (record.code === codes.strings) return readStrings(record);
    if (record.code === codes.string) return [record.text()];
    return unnumbered.has(record.code) ? [] : [record];
  });
}

const tuple = (members: readonly Metadata[]): MetadataNode => ({
  kind: 'node',
  tag: '',
  distinct: false,
  fields: members.map((value) => ({ name: undefined, value })),
});

const mostHints = 32;

/** A node that needs no table: `null` stands where the loop's node names itself, and the hints follow. */
export function loopHints(
  id: number,
  entryAt: (id: number) => MetadataEntry | undefined,
  values: ValueTable,
): MetadataNode {
  const membersOf = (nodeId: number): number[] => {
    const entry = entryAt(nodeId);
    if (typeof entry !== 'object' || (entry.code !== codes.node && entry.code !== codes.distinctNode))
      return [];
    const record = entry.fromStart();
    return record.left > mostHints ? [] : record.each(() => record.next() - 1);
  };
  const leaf = (leafId: number): Metadata[] => {
    const entry = entryAt(leafId);
    if (typeof entry === 'string') return [{ kind: 'string', value: entry }];
    if (entry?.code !== codes.value) return [];
    const record = entry.fromStart();
    record.skip(1);
    return [{ kind: 'value', value: values.constant(record.next()) }];
  };
  const hints = membersOf(id)
    .slice(1)
    .flatMap((hintId) => {
      const members = membersOf(hintId);
      const leaves = members.flatMap(leaf);
      return leaves.length > 0 && leaves.length === members.length ? [tuple(leaves)] : [];
    });
  return tuple([{ kind: 'literal', text: 'null' }, ...hints]);
}
