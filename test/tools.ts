import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function findOnPath(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => folder !== '')
    .map((folder) => path.resolve(folder, file))
    .find(isProgram);
}

const announced = new Set<string>();

/** The path of an outside program. Without it the test is skipped, or fails if WARPLENS_NO_SKIP=1. */
export function needsTool(context: Mocha.Context, name: string): string {
  const found = findOnPath(name);
  if (found) return found;
  if (process.env.WARPLENS_NO_SKIP === '1') {
    throw new Error(`${name} is not on PATH, and WARPLENS_NO_SKIP=1 lets no test skip`);
  }
  if (!announced.has(name)) console.log(`\n  Skipping the tests that need ${name}: it is not on PATH.`);
  announced.add(name);
  return context.skip();
}
