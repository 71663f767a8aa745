import { UsageError } from '../../base/errors';

/** The bitcode is damaged, or uses something that this reader does not know. */
export class BitcodeError extends UsageError {}

/** The entry of a table that a record names. */
export function entryOf<T>(table: readonly (T | undefined)[], index: number, what: string): T {
  const entry = table[index];
  if (entry === undefined) throw new BitcodeError(`${what} ${index} is not known`);
  return entry;
}

/** A `bigint` only where a `number` would not be exact. */
export type Field = number | bigint;

const decoder = new TextDecoder();

/** The fields of a record, taken from first to last. */
export class BitcodeRecord {
  private position = 0;

  constructor(
    readonly code: number,
    private readonly fields: readonly Field[],
    readonly blob?: Uint8Array,
  ) {}

  get left(): number {
    return this.fields.length - this.position;
  }

  /** The same record, with no field taken. */
  fromStart(): BitcodeRecord {
    return new BitcodeRecord(this.code, this.fields, this.blob);
  }

  next(): number {
    return Number(this.take());
  }

  /** Later releases add fields at the end; one that is missing is zero. */
  optional(): number {
    return this.left > 0 ? this.next() : 0;
  }

  skip(count: number): void {
    this.position = Math.min(this.fields.length, this.position + count);
  }

  wide(): bigint {
    return BigInt(this.take());
  }

  /** The sign is in the lowest bit, and "minus zero" stands for the least 64-bit number. */
  signed(): bigint {
    const field = this.wide();
    if (field === 1n) return -(1n << 63n);
    return field & 1n ? -(field >> 1n) : field >> 1n;
  }

  /** Reads items until no field is left. */
  each<T>(read: () => T): T[] {
    const items = [];
    while (this.left > 0) items.push(read());
    return items;
  }

  bytes(count = this.left): Uint8Array {
    if (count > this.left) throw new BitcodeError('a string is longer than its record');
    return Uint8Array.from({ length: count }, () => this.next());
  }

  text(count?: number): string {
    return decoder.decode(this.bytes(count));
  }

  terminatedText(): string {
    const text = this.text(Math.max(0, this.fields.indexOf(0, this.position) - this.position));
    this.take();
    return text;
  }

  private take(): Field {
    const field = this.fields[this.position++];
    if (field === undefined) throw new BitcodeError(`a record of kind ${this.code} is too short`);
    return field;
  }
}
