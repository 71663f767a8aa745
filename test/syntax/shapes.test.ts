import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { loadEngine } from '../../server/src/engine';
import { parsePiece, parsePieces } from '../../server/src/syntax/parser';
import { cutIntoPieces } from '../../server/src/syntax/pieces';
import { shapeOf } from '../../server/src/syntax/shapes';

const folder = path.join(__dirname, '../ir/inputs');
const statements = fs
  .readdirSync(folder)
  .flatMap((name) => cutIntoPieces(fs.readFileSync(path.join(folder, name), 'utf8')))
  .map(({ text }) => text);

function assertParsesAsItself(text) {
  const parsed = new Map();
  parsePieces([text], parsed);
  assert.deepEqual(parsed.get(text), parsePiece(text));
}

describe('shapes of statements', () => {
  before(loadEngine);

  it('are equal where only names, numbers, strings and comments differ', () => {
    const shapes = [
      '%a = call i32 @f(i32 1, ptr %"b c"), !dbg !7 ; one',
      '%12 = call i32 @long.name(i32 -40, ptr %""), !range !1234 ; "two',
      '%12 = call i64 @long.name(i32 -40, ptr %""), !range !1234 ; "two',
    ].map((text) => shapeOf(text).shape);
    assert.equal(shapes[0], shapes[1]);
    assert.notEqual(shapes[1], shapes[2]);
  });

  it('give each statement the tree that it has by itself', () => statements.forEach(assertParsesAsItself));

  it('do so after any slip', () => {
    const scrap = fc.constantFrom('', ...'"; %@!:0-.x$#\n\\', '/*"*/', '0x', '1e', 'é', '^0 = "');
    fc.assert(
      fc.property(fc.constantFrom(...statements), fc.nat(), fc.nat(3), scrap, (text, place, cut, typed) => {
        const start = place % (text.length + 1);
        assertParsesAsItself(text.slice(0, start) + typed + text.slice(start + cut));
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 1500) },
    );
  });
});
