#!/usr/bin/env node
// Runs the command line's bundle from the bytecode that the build kept, which spares V8 most of its start.
// Another version of Node refuses that bytecode, and compiles the bundle as usual.
import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

const bundle = path.join(__dirname, 'commands.js');
const cache = path.join(__dirname, 'commands.cache');
const source = readFileSync(bundle);
/** V8 would take the bytecode of any text of the same length. */
const digest = createHash('sha256').update(source).digest();

function cachedBytecode(): Buffer | undefined {
  try {
    const kept = readFileSync(cache);
    return digest.equals(kept.subarray(0, digest.length)) ? kept.subarray(digest.length) : undefined;
  } catch {
    return undefined;
  }
}

const script = new Script(`(function (require, module, __filename, __dirname) {${source.toString()}\n})`, {
  filename: bundle,
  cachedData: cachedBytecode(),
});

// The build sets this, and runs a command that uses most of the code.
if (process.env.WARPLENS_KEEP_BYTECODE)
  process.on('exit', () => {
    const draft = `${cache}.${process.pid}`;
    writeFileSync(draft, Buffer.concat([digest, script.createCachedData()]));
    renameSync(draft, cache);
  });

script.runInThisContext()(createRequire(bundle), { exports: {} }, __filename, __dirname);
