// Reads `!dbg`: the place in the CUDA, Python or Rust source that a piece of IR came from.
import type { SourceLine } from '../base/source-lines';
import { nodeOf, type Metadata, type MetadataNode, type MetadataSource } from './metadata';
import { unquoteString } from './names';

export type SourceLocation = SourceLine;

const deepest = 256;

export function fieldOf(node: MetadataNode | undefined, name: string): Metadata | undefined {
  return node?.fields.find((candidate) => candidate.name === name)?.value;
}

export function textOfField(node: MetadataNode | undefined, name: string): string {
  const value = fieldOf(node, name);
  if (value?.kind !== 'literal') return '';
  return value.text.startsWith('"') ? unquoteString(value.text) : value.text;
}

export function pathOfFile(file: MetadataNode | undefined): string {
  const name = textOfField(file, 'filename');
  const folder = textOfField(file, 'directory');
  const isWhole = name === '' || folder === '' || /^([/\\]|[a-z]:)/i.test(name);
  return isWhole ? name : `${folder.replace(/\/$/, '')}/${name}`;
}

function checksumOfFile(file: MetadataNode | undefined): SourceLine['checksum'] {
  const kind = /^CSK_(MD5|SHA1|SHA256)$/.exec(textOfField(file, 'checksumkind'))?.[1]?.toLowerCase();
  const value = textOfField(file, 'checksum').toLowerCase();
  return kind && value ? { kind, value } : undefined;
}

/** Of a location, or of any node that has a line. The innermost frame comes first, then each call that it was inlined at. */
export function sourceLocationsOf(source: MetadataSource, metadata: Metadata | undefined): SourceLocation[] {
  const frames: SourceLocation[] = [];
  let node = nodeOf(source, metadata);
  for (let depth = 0; node && depth < deepest; depth++, node = nodeOf(source, fieldOf(node, 'inlinedAt'))) {
    const owner = fieldOf(node, 'file') ? node : nodeOf(source, fieldOf(node, 'scope'));
    const fileNode = nodeOf(source, fieldOf(owner, 'file'));
    const file = pathOfFile(fileNode);
    const line = Number(textOfField(node, 'line'));
    if (file === '' || !(line > 0)) continue;
    const column = Number(textOfField(node, 'column'));
    const checksum = checksumOfFile(fileNode);
    frames.push({ file, line, ...(column > 0 && { column }), ...(checksum && { checksum }) });
  }
  return frames;
}
