/** Replaces the control characters with which a file's text could steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]/gu, '\ufffd');
}

/** On a terminal, unless NO_COLOR is set; elsewhere only with FORCE_COLOR. */
export function wantsColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR || FORCE_COLOR === '0') return false;
  return Boolean(FORCE_COLOR) || (stream.isTTY && stream.hasColors());
}
