// Writes the list of rules, the catalogue of codes, docs/rules.md and the codes of the settings' schema.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { generatedFiles } from './generated-files.mjs';
import { root } from './project.mjs';

try {
  for (const [file, text] of Object.entries(generatedFiles())) writeFileSync(path.join(root, file), text);
} catch (error) {
  console.error(`generate: ${error.message}`);
  process.exitCode = 1;
}
