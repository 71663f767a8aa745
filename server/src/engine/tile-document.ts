import { at } from '../base/collections';
import { toDiagnostics, type Diagnostic } from '../base/diagnostic';
import { UsageError } from '../base/errors';
import { inputLimits } from '../base/limits';
import { rangeOf } from '../base/span';
import type { Module } from '../ir/module';
import { Section } from '../syntax/section';
import { SourceText } from '../syntax/source-text';
import { tileSyntax } from '../syntax/tile-pieces';
import { ProgramReader } from '../tile/reader/program-reader';
import type { CheckOptions, HoverAnswer, KernelInfo, PtxAnswer } from './answers';
import { atChosenLevels } from './directives';
import { fileTooLarge, SourceDocument } from './source-document';
import { TileSnapshot } from './tile-snapshot';

/** A file of Tile IR, in either dialect. */
export class TileDocument extends SourceDocument {
  private readonly reader: ProgramReader;
  private latest: TileSnapshot | undefined;

  constructor(
    text: string,
    readonly language: 'tile' | 'mlir' = 'tile',
  ) {
    super(new SourceText(tileSyntax), text);
    this.reader = new ProgramReader(language === 'mlir');
  }

  module(): Module {
    throw new UsageError('Tile IR is checked, but not compiled');
  }

  diagnostics(options: CheckOptions = {}): Diagnostic[] {
    const snapshot = this.snapshot();
    return toDiagnostics(atChosenLevels(snapshot.findings(options), snapshot.directives, options.rules));
  }

  kernels(): KernelInfo[] {
    return this.snapshot()
      .program.functions.filter(({ role }) => role === 'kernel')
      .map(({ name, nameSpan, span }) => ({ name, nameRange: rangeOf(nameSpan), range: rangeOf(span) }));
  }

  hover(): HoverAnswer | undefined {
    return undefined;
  }

  ptx(): PtxAnswer {
    throw new UsageError('Tile IR is checked, but not compiled');
  }

  private snapshot(): TileSnapshot {
    if (this.latest && !this.isEdited) return this.latest;
    const isTooLarge = this.source.length > inputLimits.characters;
    const sections = isTooLarge ? [new Section('')] : this.source.parse();
    const program = isTooLarge
      ? { functions: [], findings: [fileTooLarge(at(sections, 0))] }
      : this.reader.readProgram(sections);
    this.latest = new TileSnapshot(program, sections);
    this.isEdited = false;
    return this.latest;
  }
}
