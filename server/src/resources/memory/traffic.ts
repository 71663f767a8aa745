// What one warp's access costs. An address is a lane's distance from a start that may be unknown.

export const sectorBytes = 32;
export const widestAccess = 16;
const banks = 32;
const bankBytes = 4;
export const bankRowBytes = banks * bankBytes;

/** By lane; absent for a lane that does not take part. */
export type WarpAddresses = readonly (number | undefined)[];

/** The least cost over the starts that the access's alignment allows. */
function leastOverStarts(size: number, period: number, cost: (start: number) => number): number {
  let least = cost(0);
  for (let start = size; start < period; start += size) least = Math.min(least, cost(start));
  return least;
}

/** The most distinct words that one bank must serve at once; 1 if there is no conflict. */
export function conflictDegree(addresses: WarpAddresses, size: number): number {
  // The banks serve 128 bytes at a time: a warp of words, half a warp of 8 bytes, or a quarter of 16.
  const lanesInPhase = Math.min(banks, bankRowBytes / size);
  return leastOverStarts(size, bankBytes, (start) => {
    let degree = 1;
    for (let first = 0; first < addresses.length; first += lanesInPhase) {
      const phase = addresses.slice(first, first + lanesInPhase);
      const words = new Set(
        phase.flatMap((address) => (address === undefined ? [] : Math.floor((address + start) / bankBytes))),
      );
      const inBank = new Map<number, number>();
      for (const word of words) {
        const bank = ((word % banks) + banks) % banks;
        inBank.set(bank, (inBank.get(bank) ?? 0) + 1);
      }
      degree = Math.max(degree, ...inBank.values());
    }
    return degree;
  });
}

export function sectorCount(addresses: WarpAddresses, size: number): number {
  return leastOverStarts(
    size,
    sectorBytes,
    (start) =>
      new Set(
        addresses.flatMap((address) =>
          address === undefined ? [] : Math.floor((address + start) / sectorBytes),
        ),
      ).size,
  );
}

/** The fewest bytes that end the conflict if they follow each row. */
export function paddingFor(
  addresses: WarpAddresses,
  size: number,
  rowBytes: number,
  unit: number,
): number | undefined {
  for (let padding = unit; padding <= bankRowBytes / 2; padding += unit) {
    const padded = addresses.map((address) =>
      address === undefined ? undefined : address + padding * Math.floor(address / rowBytes),
    );
    if (conflictDegree(padded, size) === 1) return padding;
  }
  return undefined;
}
