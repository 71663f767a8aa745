// Runs each benchmark in test/bench, or those whose names hold one of the arguments.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { root, runNode } from './project.mjs';

const wanted = process.argv.slice(2);
const benchmarks = readdirSync(path.join(root, 'test/bench'))
  .filter((name) => name.endsWith('.ts'))
  .filter((name) => wanted.length === 0 || wanted.some((part) => name.includes(part)))
  .sort();

for (const name of benchmarks) {
  console.log(`\n${name}`);
  if (runNode('--require', 'tsx/cjs', path.join('test/bench', name)) !== 0) process.exitCode = 1;
}
