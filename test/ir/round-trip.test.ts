import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openDocument } from '../../server/src/engine';
import { printModule } from '../../server/src/ir/printer/module';
import { isBroken } from '../../server/src/syntax/nodes';
import { parsePiece } from '../../server/src/syntax/parser';
import { needsTool } from '../tools';

const print = async (text) => printModule((await openDocument(text)).module());

describe('reader and printer', () => {
  for (const name of fs.readdirSync(path.join(__dirname, 'inputs'))) {
    const text = fs.readFileSync(path.join(__dirname, 'inputs', name), 'utf8');

    it(`${name} parses as one text, and draws no diagnostic`, async () => {
      assert.deepEqual((await openDocument(text)).diagnostics(), []);
      assert.deepEqual(parsePiece(text).filter(isBroken), []);
    });

    it(`${name} prints as expected, and reads back`, async () => {
      const [printed, file] = [await print(text), path.join(__dirname, 'printed', name)];
      if (process.env.UPDATE_EXPECTED) fs.writeFileSync(file, printed);
      assert.equal(printed, fs.readFileSync(file, 'utf8'));
      assert.equal(await print(printed), printed);
    });

    it(`${name} means the same to LLVM once printed`, async function () {
      const opt = needsTool(this, 'opt-22');
      const normalized = (input) =>
        execFileSync(opt, ['-S'], { input, encoding: 'utf8' }).replace(/ *; preds.*/g, '');
      // LLVM 22 no longer reads a `byval` that names no type.
      assert.equal(normalized(await print(text)), normalized(text.replace('byval %', 'byval(%node) %')));
    });
  }

  it('lists each use of a value, also those that come before it', async () => {
    const document = await openDocument(`define i32 @f() {
      entry:
        br label %loop
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %next = add i32 %i, %i
        br label %loop
      }`);
    const [phi, next] = document.module().globals.get('f').blocks[1].instructions;
    assert.deepEqual(
      phi.users.map(({ name }) => name),
      ['next', 'next'],
    );
    assert.deepEqual(
      next.users.map(({ name }) => name),
      ['i'],
    );
    assert.equal(phi.operands[1], next);
  });
});
