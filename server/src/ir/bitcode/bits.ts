import { BitcodeError, type Field } from './record';

/** Reads the numbers between two bit positions, lowest bit first. */
export class Bits {
  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
    private readonly end = 8 * bytes.length,
  ) {}

  get left(): number {
    return this.end - this.position;
  }

  /** Up to 32 bits. */
  fixed(width: number): number {
    this.demand(width);
    let value = 0;
    for (let taken = 0; taken < width;) {
      const offset = this.position & 7;
      const count = Math.min(8 - offset, width - taken);
      value |= (((this.bytes[this.position >>> 3] ?? 0) >> offset) & ((1 << count) - 1)) << taken;
      taken += count;
      this.position += count;
    }
    return value >>> 0;
  }

  /** A number in chunks of `width` bits, of which the highest says that another follows. */
  variable(width: number): Field {
    const more = 2 ** (width - 1);
    let value = 0;
    let scale = 1;
    for (let shift = 0; shift + width <= 53; shift += width - 1, scale *= more) {
      const chunk = this.fixed(width);
      if (chunk < more) return value + chunk * scale;
      value += (chunk - more) * scale;
    }
    let wide = BigInt(value);
    for (; scale < 2 ** 64; scale *= more) {
      const chunk = this.fixed(width);
      wide += BigInt(chunk % more) * BigInt(scale);
      if (chunk < more) return BigInt.asUintN(64, wide);
    }
    throw new BitcodeError('a number has more than 64 bits');
  }

  /** The length of a list whose items take a bit or more each. */
  count(width: number): number {
    const count = Number(this.variable(width));
    this.demand(count);
    return count;
  }

  alignToWord(): void {
    this.position = 32 * Math.ceil(this.position / 32);
  }

  /** Passes over whole bytes, and gives them. */
  slice(length: number): Uint8Array {
    this.demand(8 * length);
    const start = this.position / 8;
    this.position += 8 * length;
    return this.bytes.subarray(start, start + length);
  }

  private demand(width: number): void {
    if (width > this.left) throw new BitcodeError('it ends too early');
  }
}
