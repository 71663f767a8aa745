// Reads `!dbg`: the place in the CUDA, Python or Rust source that a piece of IR came from.
import { nodeOf, type Metadata, type MetadataNode, type MetadataSource } from './metadata';
import { unquoteString } from './names';

export interface SourceLocation {
  /** With the compiler's folder before it, where it was relative. */
  readonly file: string;
  /** Both count from 1. A column of 0 is not known. */
  readonly line: number;
  readonly column: number;
}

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
  const [name, folder] = [textOfField(file, 'filename'), textOfField(file, 'directory')];
  const isWhole = name === '' || folder === '' || /^([/\\]|[a-z]:)/i.test(name);
  return isWhole ? name : `${folder.replace(/\/$/, '')}/${name}`;
}

/** Of a location, or of any node that has a line. The innermost frame comes first, then each call that it was inlined at. */
export function sourceLocationsOf(source: MetadataSource, metadata: Metadata | undefined): SourceLocation[] {
  const frames: SourceLocation[] = [];
  let node = nodeOf(source, metadata);
  for (let depth = 0; node && depth < deepest; depth++, node = nodeOf(source, fieldOf(node, 'inlinedAt'))) {
    const owner = fieldOf(node, 'file') ? node : nodeOf(source, fieldOf(node, 'scope'));
    const [file, line] = [
      pathOfFile(nodeOf(source, fieldOf(owner, 'file'))),
      Number(textOfField(node, 'line')),
    ];
    if (file !== '' && line > 0)
      frames.push({ file, line, column: Number(textOfField(node, 'column')) || 0 });
  }
  return frames;
}
