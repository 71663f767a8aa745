import { getOrCreate } from '../base/collections';
import type { Span } from '../base/span';
import { attached, nodeOf, type Metadata, type MetadataNode } from '../ir/metadata';
import type { IrFunction, Module } from '../ir/module';
import { unquoteString } from '../ir/names';
import type { Line } from './unit';

function field(node: MetadataNode | undefined, name: string): Metadata | undefined {
  return node?.fields.find((candidate) => candidate.name === name)?.value;
}

function textOf(node: MetadataNode | undefined, name: string): string {
  const value = field(node, name);
  if (value?.kind !== 'literal') return '';
  return value.text.startsWith('"') ? unquoteString(value.text) : value.text;
}

/** ptxas takes only ASCII. */
function quotePath(path: string): string {
  const escape = (byte: number): string => {
    if (byte === 0x5c) return '\\\\';
    const isPlain = byte >= 0x20 && byte < 0x7f && byte !== 0x22;
    return isPlain ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, '0')}`;
  };
  return `"${Array.from(new TextEncoder().encode(path), escape).join('')}"`;
}

/** Turns `!dbg` into `.loc` and `.file`, by which profilers find the line of the source. Inlined code has its own line. */
export class SourceLocations {
  private readonly numbersByPath = new Map<string, number>();
  private readonly numbersByScope = new Map<MetadataNode, number>();

  constructor(private readonly module: Module) {}

  /** The lines of a body, with a `.loc` wherever the place changes. */
  annotate(fn: IrFunction, body: Line[]): Line[] {
    const { module } = this;
    const subprogram = nodeOf(module, attached(fn, 'dbg'));
    const emission = textOf(nodeOf(module, field(subprogram, 'unit')), 'emissionKind');
    if (!subprogram || emission === 'NoDebug') return body;
    const places = new Map<Span | undefined, Metadata>();
    for (const { instructions } of fn.blocks) {
      for (const instruction of instructions) {
        const place = attached(instruction, 'dbg');
        if (place && !places.has(instruction.span)) places.set(instruction.span, place);
      }
    }

    const lines: Line[] = [];
    let [current, lastOrigin]: [string | undefined, Span | undefined] = [undefined, undefined];
    for (const line of body) {
      if (line.origin && line.origin !== lastOrigin && /^\t+[^.\t]/.test(line.text)) {
        lastOrigin = line.origin;
        const location = nodeOf(module, places.get(line.origin));
        const directive: string | undefined =
          this.directive(location, nodeOf(module, field(location, 'scope'))) ??
          current ??
          this.directive(subprogram, subprogram);
        if (directive && directive !== current) lines.push({ text: (current = directive) });
      }
      lines.push(line);
    }
    return lines;
  }

  fileDirectives(): Line[] {
    return [...this.numbersByPath].map(([path, number]) => ({ text: `.file ${number} ${quotePath(path)}` }));
  }

  private directive(place: MetadataNode | undefined, scope: MetadataNode | undefined): string | undefined {
    const line = Number(textOf(place, 'line'));
    if (!scope || !(line > 0)) return undefined;
    const file = getOrCreate(this.numbersByScope, scope, () => this.fileNumber(scope));
    return `\t.loc ${file} ${line} ${Number(textOf(place, 'column')) || 0}`;
  }

  private fileNumber(scope: MetadataNode): number {
    const file = nodeOf(this.module, field(scope, 'file'));
    const [name, folder] = [textOf(file, 'filename') || '<unknown>', textOf(file, 'directory')];
    const isWhole = folder === '' || /^([/\\]|[a-z]:)/i.test(name);
    const path = isWhole ? name : `${folder.replace(/\/$/, '')}/${name}`;
    return getOrCreate(this.numbersByPath, path, () => this.numbersByPath.size + 1);
  }
}
