// The language of a text: by its file's ending, and where that says nothing, by how its lines start.
import path from 'node:path';

const languagesByEnding = new Map<string, 'llvm' | 'tile' | 'mlir'>([
  ['.ll', 'llvm'],
  ['.llir', 'llvm'],
  ['.tile', 'tile'],
  ['.mlir', 'mlir'],
]);

export const endingOf = (file: string): string => path.extname(file).toLowerCase();

export const hasIrEnding = (file: string): boolean => languagesByEnding.has(endingOf(file));

export function isPtx(file: string, text: string): boolean {
  return endingOf(file) === '.ptx' || (!hasIrEnding(file) && /^[ \t]*\.version[ \t]+\d/m.test(text));
}

export function languageOfIr(file: string, text: string): 'llvm' | 'tile' | 'mlir' {
  const tileLine = /^[ \t]*(%\w+ = )?(func\.func|cuda_tile\.module|tile\.\w+)[ \t]/m;
  return languagesByEnding.get(endingOf(file)) ?? (tileLine.test(text) ? 'tile' : 'llvm');
}
