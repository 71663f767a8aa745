/** Drops the kernels that are not `kernel`, each from its header to the brace that closes it. */
function withoutOtherKernels(lines: readonly string[], kernel: string): string[] {
  let depth: number | undefined;
  return lines.filter((line) => {
    const name = /^(?:\.\w+ )?\.entry ([\w$%]+)/.exec(line)?.[1];
    if (name !== undefined && name !== kernel) depth = 0;
    if (depth === undefined) return true;
    depth += line.split('{').length - line.split('}').length;
    if (depth === 0 && /[};]$/.test(line)) depth = undefined;
    return false;
  });
}

/** Lays out another compiler's PTX as Warplens does, so that a diff shows the code and not the spacing. */
export function tidyPtx(ptx: string, kernel?: string): string {
  const [heading = '', ...rest] = ptx.split(/\r?\n/);
  const lines = rest.flatMap((line) => {
    const code = line
      .replace(/("[^"]*")|\/\/.*|(\s+)/g, (_, text = '', gap = '') => text || (gap && ' '))
      .trim();
    if (code === '') return line.trim() === '' ? '' : [];
    return /^\s/.test(line) && !/^\.(entry|func|visible)\b/.test(code) ? `\t${code}` : code;
  });
  const kept = kernel === undefined ? lines : withoutOtherKernels(lines, kernel);
  return `${heading}\n${kept
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()}\n`;
}
