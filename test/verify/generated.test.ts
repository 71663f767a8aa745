import assert from 'node:assert/strict';
import { generatedFiles, readText } from '../../scripts/generated-files.mjs';

describe('the files that follow from the rules', () => {
  it('are as `npm run generate` writes them', () => {
    const stale = Object.entries(generatedFiles()).filter(([file, text]) => readText(file) !== text);
    assert.deepEqual(Object.keys(Object.fromEntries(stale)), [], 'run `npm run generate`');
  });
});
