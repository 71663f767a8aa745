// How a tile lies in shared memory.
import { at } from '../../base/collections';
import { countOf } from '../model/types';
import { axisBits, bitsBelow, type Layout } from './layout';

export interface Arrangement {
  /** Of each element. */
  readonly bits: number;
  /** For each bit of an element's index, what it is XORed into its place, counted in elements. */
  readonly places: readonly number[];
  readonly bytes: number;
  readonly align: number;
  /** The axis along which 16 bytes lie side by side, if there is one. */
  readonly axis?: number;
  /** Present if it is in the form that TMA writes and tensor cores read. */
  readonly panels?: Panels;
}

/** The tile is cut along its axis into panels, each a list of rows of `rowBytes`. */
export interface Panels {
  readonly rowBytes: number;
  readonly rows: number;
  readonly isSwizzled: boolean;
}

const [chunkBytes, lineBytes] = [16, 128];

export function placeOf({ places }: Arrangement, index: number): number {
  return places.reduce((place, image, bit) => ((index >>> bit) & 1 ? place ^ image : place), 0);
}

function inOrder(
  order: readonly number[],
  bits: number,
  swizzle = (place: number): number => place,
): Omit<Arrangement, 'align'> {
  const count = 2 ** order.length;
  const places = bitsBelow(count).map((bit) => swizzle(2 ** order.indexOf(bit)));
  return { bits, places, bytes: Math.ceil((count * bits) / 8) };
}

export const rowMajor = (shape: readonly number[], bits: number): Arrangement => ({
  ...inOrder(bitsBelow(countOf(shape)), bits),
  align: 32,
});

/** The 16-byte chunks of each row are XORed with the number of its 128-byte line, so a column spans all banks. */
export function swizzled(shape: readonly number[], bits: number, axis: number): Arrangement {
  const rowBytes = Math.min(lineBytes, (at(shape, axis) * bits) / 8);
  const along = axisBits(shape, axis);
  const inRow = along.splice(0, Math.log2((rowBytes * 8) / bits));
  const across = shape
    .flatMap((_, dimension) => (dimension === axis ? [] : axisBits(shape, dimension)))
    .sort((a, b) => a - b);
  const rows = 2 ** across.length;
  const isSwizzled = rows >= 8 && rowBytes > chunkBytes;
  const [chunk, line] = [(chunkBytes * 8) / bits, (lineBytes * 8) / bits];
  const swizzle = (place: number): number =>
    isSwizzled ? place ^ ((Math.floor(place / line) % (rowBytes / chunkBytes)) * chunk) : place;
  const align = isSwizzled ? 8 * rowBytes : Math.max(chunkBytes, Math.min(lineBytes, rows * rowBytes));
  return {
    ...inOrder([...inRow, ...across, ...along], bits, swizzle),
    align,
    axis,
    panels: { rowBytes, rows, isSwizzled },
  };
}

/** Gathers bank numbers, and takes a new one only if no XOR of the others gives it: then no two lanes meet. */
class Banks {
  private reached = [0];

  add(bank: number): boolean {
    if (this.reached.includes(bank)) return false;
    this.reached = this.reached.flatMap((earlier) => [earlier, earlier ^ bank]);
    return true;
  }
}

/** Rows along `axis`, with their 16-byte chunks moved so that these lanes can each read one element at once. */
export function forSingleReads(
  shape: readonly number[],
  bits: number,
  axis: number,
  { threads }: Layout,
): Arrangement {
  const along = axisBits(shape, axis);
  const plain = inOrder([...along, ...bitsBelow(countOf(shape)).filter((bit) => !along.includes(bit))], bits);
  const [chunk, line] = [(chunkBytes * 8) / bits, (lineBytes * 8) / bits];
  const lanes = threads
    .slice(0, bits > 32 ? 4 : 5)
    .filter(Boolean)
    .map((bit) => at(plain.places, Math.log2(bit)));
  const banks = new Banks();
  for (const place of lanes.filter((each) => each < line)) banks.add(place);
  const free = bitsBelow(line).filter((place) => place >= chunk && banks.add(place));
  const places = plain.places.map((place) =>
    place >= line && lanes.includes(place) ? place + (free.shift() ?? 0) : place,
  );
  return { ...plain, places, axis, align: chunkBytes };
}

/** A layout that writes whole words to all banks at once, with lanes along `source` as far as that allows. */
export function transposingLayout(
  shape: readonly number[],
  to: Arrangement,
  source: number,
  threadCount: number,
): Layout {
  const [word, line] = [Math.max(1, 32 / to.bits), (lineBytes * 8) / to.bits];
  const along = axisBits(shape, source);
  const all = [...along, ...bitsBelow(countOf(shape)).filter((bit) => !along.includes(bit))];
  const inWord = all
    .filter((bit) => placeOf(to, bit) < word)
    .sort((left, right) => placeOf(to, left) - placeOf(to, right));
  const banks = new Banks();
  const lanes = all.filter((bit) => !inWord.includes(bit) && banks.add(placeOf(to, bit) % line));
  const rest = [...lanes, ...all.filter((bit) => !inWord.includes(bit) && !lanes.includes(bit))];
  const threads = bitsBelow(threadCount).map(() => rest.shift() ?? 0);
  return { registers: [...inWord, ...rest], threads };
}

/**
 * An arrangement of the `used` bits of an index, which one layout writes and another reads with no bank
 * conflict. A lane of the reader that is not one of the writer's takes the bank of one that is.
 */
export function forExchange(
  writer: Layout,
  reader: Layout,
  used: readonly number[],
  indexBits: number,
  bits: number,
): Arrangement {
  const run = writer.registers
    .filter((bit) => used.includes(bit) && reader.registers.includes(bit))
    .slice(0, Math.log2((chunkBytes * 8) / bits));
  const runBytes = (2 ** run.length * bits) / 8;
  const bankCount = Math.log2(lineBytes / Math.max(4, runBytes));
  const [writing, reading] = [writer, reader].map(({ threads }) =>
    threads.slice(0, bankCount).filter((bit) => used.includes(bit) && !run.includes(bit)),
  ) as [number[], number[]];
  const rest = used.filter((bit) => ![...run, ...writing, ...reading].includes(bit));
  const onlyRead = reading.filter((bit) => !writing.includes(bit));
  const inWord = rest.splice(0, Math.max(0, Math.log2(4 / runBytes)));
  const order = [...run, ...inWord, ...writing, ...onlyRead, ...rest];
  const spareBanks = writing.filter((bit) => !reading.includes(bit));
  const firstLine = Math.log2((lineBytes * 8) / bits);
  const places = bitsBelow(2 ** indexBits).map((bit) => {
    const position = order.indexOf(bit);
    const bank = position >= firstLine && onlyRead.includes(bit) ? spareBanks.shift() : undefined;
    return position < 0 ? 0 : 2 ** position + (bank ? 2 ** order.indexOf(bank) : 0);
  });
  return { bits, places, bytes: (2 ** order.length * bits) / 8, align: chunkBytes };
}
