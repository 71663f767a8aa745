// Times the built command line, start-up included, on a matmul with 16×16 shared tiles.
// An argument names another PTX file, whose one kernel takes (A, B, C, M, N, K) and has blocks of 16×16.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { folderWith, warplens } from '../cli/product';

const size = 192;
const tile = 16;
const runs = 5;
const goal = 20e6;

const file = path.resolve(process.argv[2] ?? path.join(__dirname, 'matmul.ptx'));
const kernel = /\.entry (\w+)/.exec(readFileSync(file, 'utf8'))?.[1];
const matrix = (period: number): number[] =>
  Array.from({ length: size * size }, (_, index) => (index % period) - 3);
const [a, b] = [matrix(7), matrix(11)];
const launch = {
  kernel,
  grid: [size / tile, size / tile, 1],
  block: [tile, tile, 1],
  args: [
    { type: 'f32', data: a },
    { type: 'f32', data: b },
    { type: 'f32', length: size * size },
    ...Array.from({ length: 3 }, () => ({ type: 'i32', value: size })),
  ],
};
const product = a.map((_, index) => {
  const [row, column] = [Math.floor(index / size), index % size];
  let sum = 0;
  for (let k = 0; k < size; k++) sum += (a[row * size + k] ?? NaN) * (b[k * size + column] ?? NaN);
  return sum;
});
const cwd = folderWith({ 'launch.json': JSON.stringify(launch) });

interface Result {
  readonly buffers: Record<string, number[]>;
  readonly counts: { readonly threadInstructions: number };
}

const rates = Array.from({ length: runs }, () => {
  const start = performance.now();
  const { status, stdout, stderr } = warplens(['run', file, '--launch', 'launch.json', '--format', 'json'], {
    cwd,
  });
  const seconds = (performance.now() - start) / 1000;
  assert.equal(status, 0, stderr);
  const { buffers, counts } = JSON.parse(stdout) as Result;
  assert.deepEqual(buffers[2], product);
  return counts.threadInstructions / seconds;
}).sort((left, right) => left - right);

const [slowest, median, fastest] = [0, runs >> 1, runs - 1].map((index) =>
  ((rates[index] ?? 0) / 1e6).toFixed(1),
);
console.log(`${kernel}, ${size}×${size}×${size}, on ${os.cpus()[0]?.model}, Node ${process.version}`);
console.log(
  `${median} million thread-instructions a second (median of ${runs}; ${slowest} to ${fastest}); the goal is ${goal / 1e6}`,
);
if (Number(median) * 1e6 < goal) process.exitCode = 1;
