import { closestTo } from '../../base/suggestions';
import { allIntrinsics, intrinsicNamed } from '.';

/** Spellings from early documents, which no compiler ever knew. */
const fictionalSpellings: readonly (readonly [RegExp, string])[] = [
  [/^llvm\.nvvm\.wmma\.(load|store)\.(\w)\.sync\.(m\w+)\.(\w+).*/, 'llvm.nvvm.wmma.$3.$1.$2.row.stride.$4'],
  [/^llvm\.nvvm\.wmma\.mma\.sync\.(m\w+)\.(\w+)\.\w+$/, 'llvm.nvvm.wmma.$1.mma.row.col.$2.$2'],
  [/^llvm\.nvvm\.mma\.(m16n8k\d+)(\.sync)?(\.f32\.f16)?$/, 'llvm.nvvm.mma.$1.row.col.f32.f32'],
];

export function realSpellingOf(name: string): string | undefined {
  const [pattern, real = ''] = fictionalSpellings.find(([fictional]) => fictional.test(name)) ?? [];
  return pattern && name.replace(pattern, real);
}

/** CUDA's words for the special registers. */
const registerNames: Readonly<Record<string, string>> = {
  threadidx: 'tid',
  blockidx: 'ctaid',
  blockdim: 'ntid',
  griddim: 'nctaid',
};
const mostEdits = 3;

/** The intrinsic that an unknown name was likely meant to be. */
export function suggestIntrinsic(name: string): string | undefined {
  const translated = name.replace(
    /\b(threadidx|blockidx|blockdim|griddim)\b/i,
    (word) => registerNames[word.toLowerCase()] ?? word,
  );
  if (intrinsicNamed(translated)) return translated;
  const [, base = name, suffix = ''] = /^(.*?)((?:\.p\d\w*)*)$/.exec(translated) ?? [];
  const known = allIntrinsics().flatMap((intrinsic) =>
    realSpellingOf(intrinsic.name) ? [] : intrinsic.name,
  );
  const closest = closestTo(base, known, mostEdits);
  return closest && intrinsicNamed(closest + suffix) ? closest + suffix : closest;
}
