/** A code span that no text can break out of. */
export function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [fence, gap] = ['`'.repeat(longestRun + 1), longestRun > 0 ? ' ' : ''];
  return fence + gap + text.replace(/\s+/g, ' ') + gap + fence;
}
