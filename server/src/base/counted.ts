/** A number with its noun, as in `1 byte` and `1,024 bytes`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // The first use of a locale takes milliseconds, which small numbers can do without.
  return `${count < 1000 ? count : count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}
