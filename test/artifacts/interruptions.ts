import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { folderWith, product } from '../cli/product';

/** Makes the process kill itself when it has written half of its first ZIP file. */
const dying = `const fs = require('fs');
const write = fs.write;
fs.write = (file, data, ...rest) => {
  if (!Buffer.isBuffer(data) || data.toString('latin1', 0, 2) !== 'PK') return write(file, data, ...rest);
  fs.writeSync(file, data, 0, data.length >> 1);
  process.kill(process.pid, 'SIGKILL');
};`;

/** Gives the exit status, or the signal. */
export async function started(args: string[], cwd: string, dies = false): Promise<number | string> {
  const preload = dies ? ['-r', path.join(folderWith({ 'die.cjs': dying }), 'die.cjs')] : [];
  const env = { ...process.env, WARPLENS_CACHE_DIR: path.join(cwd, 'cache') };
  const [status, signal] = await once(
    spawn(process.execPath, [...preload, product, ...args], { cwd, env, stdio: 'ignore' }),
    'exit',
  );
  return status ?? signal;
}
