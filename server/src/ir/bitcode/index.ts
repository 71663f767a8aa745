// Reads libraries of LLVM bitcode, such as libdevice, one global at a time.
import { getOrCreate } from '../../base/collections';
import { UsageError } from '../../base/errors';
import { inputLimits } from '../../base/limits';
import type { Global } from '../module';
import { pointerType } from '../types';
import { TypingError } from '../typing';
import { AttributeTable } from './attributes';
import { Bits } from './bits';
import { blockIds, outermostBlocks, recordsIn, type BitcodeBlock } from './bitstream';
import { ValueTable } from './constants';
import { definesGlobal, readHeader } from './globals';
import { numberMetadata } from './loop-hints';
import { BitcodeError, entryOf } from './record';
import type { Tables } from './tables';
import { TypeTable } from './types';
import { upgradeName } from './upgrades';

export interface Library {
  /** Decoded when first asked for, and shared from then on, so it must not be changed. */
  globalNamed(name: string): Global | undefined;
}

const versionCode = 1;
const functionSymbol = 3;

function explained<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BitcodeError || error instanceof TypingError)) throw error;
    throw new UsageError(`cannot read ${what}: ${error.message}`);
  }
}

function readTables(blocks: readonly BitcodeBlock[]): Tables {
  const types = new TypeTable(recordsIn(blocks, blockIds.types));
  const groups = recordsIn(blocks, blockIds.attributeGroups);
  const lists = recordsIn(blocks, blockIds.attributeLists);
  const kinds = recordsIn(blocks, blockIds.metadataKinds).map(
    (record) => [record.next(), record.text()] as const,
  );
  const scopes = recordsIn(blocks, blockIds.scopes).map((record) => record.text());
  return {
    types,
    attributes: new AttributeTable(groups, lists, types),
    values: new ValueTable(types),
    metadata: numberMetadata(recordsIn(blocks, blockIds.metadata)),
    loopKind: kinds.find(([, name]) => name === 'llvm.loop')?.[0],
    scopes: scopes.length > 0 ? scopes : ['singlethread', ''],
  };
}

/** Until LLVM 5, the names of globals stood in the module's own table of symbols. */
function readSymbols(blocks: readonly BitcodeBlock[]): Map<number, string> {
  const names = new Map<number, string>();
  for (const record of recordsIn(blocks, blockIds.symbols)) {
    const id = record.next();
    if (record.code === functionSymbol) record.skip(1);
    names.set(id, record.text());
  }
  return names;
}

const longestName = 4096;

function openModule(bytes: Uint8Array): Map<string, () => Global> {
  if (bytes.length > inputLimits.characters)
    throw new BitcodeError(`it is larger than ${inputLimits.characters / 2 ** 20} MB`);
  const outermost = outermostBlocks(bytes);
  const content = outermost.find(({ id }) => id === blockIds.module)?.read();
  if (!content) throw new BitcodeError('it holds no module');
  const { records, blocks } = content;
  const version = records.find(({ code }) => code === versionCode)?.next() ?? 0;
  if (version !== 1 && version !== 2)
    throw new BitcodeError(`modules of version ${version} are not supported`);

  const tables = readTables(blocks);
  const symbols = version === 1 ? readSymbols(blocks) : undefined;
  const strings = new Bits(recordsIn(outermost, blockIds.strings)[0]?.blob ?? new Uint8Array());
  const decoder = new TextDecoder();
  const stringAt = (offset: number, length: number): string => {
    if (length > longestName) throw new BitcodeError('a name is too long');
    strings.position = 8 * offset;
    return decoder.decode(strings.slice(length));
  };

  const bodies = blocks.filter(({ id }) => id === blockIds.function);
  const readers = new Map<string, () => Global>();
  let bodyCount = 0;
  let unnamedCount = 0;
  for (const record of records.filter(definesGlobal)) {
    const written = symbols ? symbols.get(tables.values.size) : stringAt(record.next(), record.next());
    const name = written ? upgradeName(written) : String(unnamedCount++);
    const { space, hasBody, read } = readHeader(record, tables);
    const body = hasBody ? entryOf(bodies, bodyCount++, 'the body') : undefined;
    tables.values.add({ kind: 'global', type: pointerType(space), name });
    readers.set(name, () => read(name, body));
  }
  tables.values.addConstants(recordsIn(blocks, blockIds.constants));
  return readers;
}

/** Bitcode that is damaged or not supported gives a `UsageError`, here or when the global is asked for. */
export function readLibrary(bytes: Uint8Array): Library {
  const readers = explained('the bitcode', () => openModule(bytes));
  const globals = new Map<string, Global>();
  return {
    globalNamed(name) {
      const read = readers.get(name);
      return read && getOrCreate(globals, name, () => explained(`\`@${name}\` in the bitcode`, read));
    },
  };
}
