const filler = 0xcb;

/** The number formats of the bytecode. */
export class Bytes {
  readonly data: number[] = [];

  /** LEB128. */
  numbers(...values: (number | bigint)[]): this {
    for (const value of values) {
      let rest = BigInt.asUintN(64, BigInt(value));
      for (; rest >= 128n; rest >>= 7n) this.data.push(Number(rest & 127n) | 128);
      this.data.push(Number(rest));
    }
    return this;
  }

  counted(values: readonly number[]): this {
    this.numbers(values.length);
    for (const value of values) this.numbers(value);
    return this;
  }

  /** With the sign in the lowest bit. */
  signed(value: bigint): this {
    const whole = BigInt.asIntN(64, value);
    return this.numbers((whole << 1n) ^ (whole >> 63n));
  }

  /** Little-endian, of `size` bytes each. */
  fixed(size: number, values: readonly (number | bigint)[]): this {
    for (const value of values)
      for (let byte = 0; byte < size; byte++)
        this.data.push(Number((BigInt(value) >> BigInt(8 * byte)) & 255n));
    return this;
  }

  array(size: number, values: readonly (number | bigint)[]): this {
    return this.numbers(values.length).fixed(size, values);
  }

  append(bytes: Iterable<number>): this {
    for (const byte of bytes) this.data.push(byte);
    return this;
  }

  align(size: number): this {
    while (this.data.length % size !== 0) this.data.push(filler);
    return this;
  }
}

/** Entries that are named by their index, each kept once. */
export class Table {
  private readonly entries: (readonly number[])[] = [];
  private readonly indices = new Map<string, number>();

  indexOf({ data }: Bytes): number {
    const key = data.join();
    const index = this.indices.get(key) ?? this.entries.push(data) - 1;
    this.indices.set(key, index);
    return index;
  }

  encode(offsetSize: number): Bytes {
    let end = 0;
    const offsets = this.entries.map(({ length }) => (end += length) - length);
    return new Bytes()
      .numbers(offsets.length)
      .align(offsetSize)
      .fixed(offsetSize, offsets)
      .append(this.entries.flat());
  }
}
