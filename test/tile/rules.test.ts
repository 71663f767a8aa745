// In cases/, a `// ^ SEVERITY CODE: MESSAGE => FIX` line is about the statement above it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { Range } from 'vscode-languageserver';
import { loadEngine, TileDocument } from '../../server/src/engine';

const folder = path.join(__dirname, 'cases');
const cases = fs.readdirSync(folder).map((name) => ({ name, file: path.join(folder, name) }));
const read = (file) => fs.readFileSync(file, 'utf8');
const bare = (text) => text.replace(/^ *\/\/ \^ .*\n/gm, '');
const example = (name) => read(path.join(__dirname, '../../examples', name));
const codesOf = (document, options = {}) => document.diagnostics(options).map(({ code }) => code);

function annotated(text) {
  const found = new TileDocument(text).diagnostics();
  const notesOn = (line, index) =>
    found
      .filter(({ range }) => range.start.line === index)
      .map(
        ({ severity, code, message, fix }) =>
          `${/^ */.exec(line)[0]}// ^ ${severity} ${code}: ${message}${fix ? ` => ${fix.title}` : ''}`,
      );
  return text
    .split('\n')
    .flatMap((line, index) => [line, ...notesOn(line, index)])
    .join('\n');
}

describe('the rules of Tile IR', () => {
  before(loadEngine);

  for (const { name, file } of cases) {
    it(name, () => {
      const actual = annotated(bare(read(file)));
      if (process.env.UPDATE_EXPECTED) fs.writeFileSync(file, actual);
      assert.equal(actual, read(file));
    });

    it(`each fix in ${name} removes its finding, and breaks no syntax`, () => {
      const text = bare(read(file));
      const before = new TileDocument(text).diagnostics();
      const count = (found, wanted) =>
        found.filter(({ message, code }) => message === wanted || code === wanted).length;
      for (const { fix, message } of before.filter((diagnostic) => diagnostic.fix)) {
        const document = new TileDocument(text);
        for (const edit of fix.edits) document.edit(edit.range, edit.text);
        assert.ok(count(document.diagnostics(), message) < count(before, message), fix.title);
        assert.ok(count(document.diagnostics(), 'syntax') <= count(before, 'syntax'), fix.title);
      }
    });
  }

  it('takes the earliest GPU that runs the code, unless one is named', () => {
    const document = new TileDocument(
      example('gemm.tile')
        .replaceAll('x?xf16 @', 'x?xfp8 @')
        .replace(/(32xf16|32x128xf16|: f16)/g, (type) => type.replace('f16', 'fp8')),
    );
    assert.deepEqual(codesOf(document), []);
    assert.equal(document.translatable().gpu.name, 'sm_89');
    assert.deepEqual(codesOf(document, { defaultArch: 'sm_86' }), ['unsupported-on-target']);
    assert.deepEqual(
      ['gfx90a', 'gfx942', 'pvc'].map((arch) => codesOf(document, { arch })),
      [['backend-gap'], [], ['backend-gap']],
    );
  });

  it('takes an unknown op for a misspelling only outside .mlir files', () => {
    const [text, severities] = [
      'tile.laod %x',
      (document) => document.diagnostics().map(({ severity }) => severity),
    ];
    assert.deepEqual(
      [severities(new TileDocument(text)), severities(new TileDocument(text, 'mlir'))],
      [['error'], ['hint']],
    );
  });

  it('finds no error in plain MLIR', () => {
    const text = 'func.func private @f(%x: f32) -> f32\nfunc.func @g(%x: tensor<3xf32>) {\n  return\n}';
    assert.deepEqual(codesOf(new TileDocument(text, 'mlir')), ['backend-gap', 'backend-gap']);
    assert.deepEqual(codesOf(new TileDocument(text)), ['backend-gap', 'tile-shape']);
  });

  it('compiles no fragment and no foreign code, but a kernel beside them', () => {
    const document = new TileDocument(`${example('row-sums.tile')}\nllvm.func @other()\ntile.barrier\n`);
    assert.deepEqual(
      document.ptx().diagnostics.map(({ severity, code }) => `${severity} ${code}`),
      ['error backend-gap', 'error backend-gap'],
    );
    assert.match(document.ptx({ kernel: 'row_sums', level: 0 }).ptx, /\.entry row_sums/);
  });

  it('refuses deep nesting and circular aliases', () => {
    for (const text of [
      `%a = arith.constant dense<${'['.repeat(1e5)}`,
      'scf.if %c {\n'.repeat(2e4),
      '!a = !b\n!b = !a\nfunc.func @f(%x: !a) {}',
    ])
      assert.ok(codesOf(new TileDocument(text)).includes('input-limit'), text.slice(0, 30));
  });

  it('answers after any edits as a new document would, with CRLF too', () => {
    const texts = [
      ...cases.map(({ file }) => bare(read(file))),
      example('row-sums.tile').replaceAll('\n', '\r\n'),
      read(path.join(__dirname, 'kernels/views.tile')),
    ];
    const pieces = [
      '',
      '',
      '\n',
      '{',
      '}',
      '(',
      '"',
      '%x',
      ' = ',
      '//',
      '// -----\n',
      'func.func @new() {\n',
      '!source = ',
      '8',
      ',',
      ':',
      '<',
      'tile.barrier\n',
    ];
    const edit = fc.tuple(fc.nat(90), fc.nat(60), fc.nat(2), fc.nat(12), fc.constantFrom(...pieces));
    const answers = (document, line) => [
      document.diagnostics(),
      document.kernels(),
      document.hover({ line, character: 6 }),
    ];
    const property = fc.property(
      fc.constantFrom(...texts),
      fc.array(edit, { minLength: 1, maxLength: 5 }),
      (text, edits) => {
        const document = new TileDocument(text);
        for (const [line, character, lines, characters, inserted] of edits) {
          document.diagnostics();
          document.edit(Range.create(line, character, line + (lines >> 1), character + characters), inserted);
          assert.deepEqual(answers(document, line), answers(new TileDocument(document.text()), line));
        }
      },
    );
    fc.assert(property, { seed: 8, numRuns: 120 });
  });
});
