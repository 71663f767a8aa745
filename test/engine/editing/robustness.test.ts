import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { createDocument, loadEngine } from '../../../server/src/engine';
import { example } from '../../cli/product';
import { edited, everyAnswer, positionAt } from './harness';

const filesIn = (folder, ending) =>
  readdirSync(path.join(__dirname, folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(path.join(__dirname, folder, name), 'utf8'));

const samples = {
  llvm: [
    example('reverse.ll'),
    ...filesIn('../../passes/cases', '.ll'),
    ...filesIn('../../ir/inputs', '.ll'),
  ],
  tile: [example('gemm.tile'), example('row-sums.tile'), ...filesIn('../../tile/kernels', '.tile')],
};
const scraps = [
  '',
  '\n',
  '"',
  '}',
  '{',
  '(',
  ')',
  ',',
  '/*',
  '//',
  ';',
  '%',
  '@',
  '%0',
  '=',
  '!',
  '#',
  'é🧵',
];
const runs = Number(process.env.WARPLENS_RUNS ?? 60);

function assertSound(answers) {
  assert.deepEqual(
    answers.diagnostics.filter(({ code }) => code === 'internal-error'),
    [],
  );
}

for (const [language, texts] of Object.entries(samples)) {
  describe(`every request, on ${language}`, function () {
    this.timeout(3_600_000);
    before(loadEngine);

    it('is answered for every prefix of a file', () => {
      const text = texts[0].replace(
        /^(target|source_filename|;|\/\/).*\n|^attributes[^]*|^if.then:[^}]*/gm,
        '',
      );
      const document = createDocument('', language);
      for (let end = 1; end <= text.length; end++) {
        const position = positionAt(text, end - 1);
        document.edit({ start: position, end: position }, text[end - 1]);
        assertSound(everyAnswer(document, positionAt(text, end)));
      }
    });

    it('is answered after random edits as for a new document', () => {
      const step = fc.record({
        place: fc.nat(),
        length: fc.oneof(fc.nat(3), fc.nat(120)),
        scrap: fc.constantFrom(...scraps),
      });
      const property = fc.property(
        fc.constantFrom(...texts),
        fc.array(step, { minLength: 1, maxLength: 3 }),
        (sample, steps) => {
          const document = createDocument(sample, language);
          everyAnswer(document, positionAt(sample, 0));
          for (const { place, length, scrap } of steps) {
            const text = document.text();
            const start = place % (text.length + 1);
            document.edit({ start: positionAt(text, start), end: positionAt(text, start + length) }, scrap);
            const position = positionAt(text, start);
            const answers = everyAnswer(document, position);
            assertSound(answers);
            assert.deepEqual(answers, everyAnswer(createDocument(document.text(), language), position));
            const withoutBlanks = (own) => own.replace(/[^\S\n]/g, '');
            assert.equal(
              withoutBlanks(edited(document.text(), answers.formatting, language)),
              withoutBlanks(document.text()),
            );
          }
        },
      );
      fc.assert(property, { seed: 11, numRuns: runs });
    });
  });
}
