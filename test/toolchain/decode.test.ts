import assert from 'node:assert/strict';
import { decode } from '../../server/src/toolchain/decode';

const text = '; größe\nret void\n';

describe('decoding', () => {
  const forms: Record<string, Buffer> = {
    'UTF-8': Buffer.from(text),
    'UTF-8 with a byte order mark': Buffer.from(`\ufeff${text}`),
    'UTF-16LE with a byte order mark': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'UTF-16BE with a byte order mark': Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    'bare UTF-16LE': Buffer.from(text, 'utf16le'),
    'bare UTF-16BE': Buffer.from(text, 'utf16le').swap16(),
    'Latin-1': Buffer.from(text, 'latin1'),
    'a C string': Buffer.from(`${text}\0`),
  };
  for (const [name, bytes] of Object.entries(forms)) {
    it(`reads ${name}`, () => assert.deepEqual(decode(bytes), { kind: 'text', text }));
  }

  it('tells bitcode, wrapped or not, from other binaries', () => {
    const kinds = ['4243c0de3514', 'dec0170b0000', '7f454c46020101000000'].map(
      (hex) => decode(Buffer.from(hex, 'hex')).kind,
    );
    assert.deepEqual(kinds, ['bitcode', 'bitcode', 'binary']);
  });
});
