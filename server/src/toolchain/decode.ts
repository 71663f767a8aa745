import { isUtf8 } from 'node:buffer';

export type Decoded =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'bitcode' }
  | { readonly kind: 'binary' };

/** Bare bitcode, and bitcode in its wrapper header. */
const bitcodeMagics = ['4243c0de', 'dec0170b'];

/** Without a byte order mark, UTF-16 shows in the zero halves of its first two ASCII characters. */
function utf16Order(bytes: Buffer): 'little' | 'big' | undefined {
  const start = bytes.toString('latin1', 0, 4);
  if (/^(\xff\xfe|([^\0]\0){2})/.test(start)) return 'little';
  if (/^(\xfe\xff|(\0[^\0]){2})/.test(start)) return 'big';
  return undefined;
}

function toText(bytes: Buffer): string {
  const order = utf16Order(bytes);
  if (order === 'little') return bytes.toString('utf16le');
  if (order === 'big')
    return Buffer.from(bytes.subarray(0, bytes.length & ~1))
      .swap16()
      .toString('utf16le');
  const body = bytes.toString('hex', 0, 3) === 'efbbbf' ? bytes.subarray(3) : bytes;
  return body.toString(isUtf8(body) ? 'utf8' : 'latin1');
}

/** Reads UTF-8 or UTF-16, with or without a byte order mark, and otherwise Latin-1. */
export function decode(bytes: Buffer): Decoded {
  if (bitcodeMagics.includes(bytes.toString('hex', 0, 4))) return { kind: 'bitcode' };
  const text = toText(bytes).replace(/^\ufeff/, '');
  // A module saved from a C string, as libNVVM's callers hold it, ends with a NUL.
  const body = text.endsWith('\0') ? text.slice(0, -1) : text;
  return body.includes('\0') ? { kind: 'binary' } : { kind: 'text', text: body };
}
