/** From lines of names, a colon and one description. */
export function glossaryOf(table: string): ReadonlyMap<string, string> {
  return new Map(
    table
      .trim()
      .split('\n')
      .flatMap((line) => {
        const colon = line.indexOf(': ');
        return line
          .slice(0, colon)
          .trim()
          .split(' ')
          .map((name) => [name, line.slice(colon + 2)] as const);
      }),
  );
}
