import { getOrCreate } from '../base/collections';
import type { Span } from '../base/span';
import { attached, nodeOf, type Metadata, type MetadataNode } from '../ir/metadata';
import type { IrFunction, Module } from '../ir/module';
import { fieldOf, pathOfFile, textOfField } from '../ir/source-locations';
import type { Line } from './unit';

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
    const emission = textOfField(nodeOf(module, fieldOf(subprogram, 'unit')), 'emissionKind');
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
          this.directive(location, nodeOf(module, fieldOf(location, 'scope'))) ??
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
    const line = Number(textOfField(place, 'line'));
    if (!scope || !(line > 0)) return undefined;
    const file = getOrCreate(this.numbersByScope, scope, () => this.fileNumber(scope));
    return `\t.loc ${file} ${line} ${Number(textOfField(place, 'column')) || 0}`;
  }

  private fileNumber(scope: MetadataNode): number {
    const path = pathOfFile(nodeOf(this.module, fieldOf(scope, 'file'))) || '<unknown>';
    return getOrCreate(this.numbersByPath, path, () => this.numbersByPath.size + 1);
  }
}
