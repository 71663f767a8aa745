// Holds the table of dated constructs against the parsers of libNVVM and of each LLVM.
// Usage: node -r tsx/cjs test/bench/consumer-syntax.ts LLVM-AS…
import { spawnSync } from 'node:child_process';
import { gpuNamed } from '../../server/src/target/gpus';
import { findLibnvvm } from '../../server/src/toolchain/libnvvm';
import { consumerFor } from '../../server/src/verify/consumers/consumer';
import { datedConstructs, reads } from '../../server/src/verify/consumers/releases';
import { moduleUsing } from '../consumers/constructs';
import { askLibnvvm, header, version } from '../consumers/libnvvm';

const keys = [...datedConstructs.keys()];

/** A complaint is empty where the tool read the module. */
function compare(name: string, arch: string, complaints: readonly string[]): void {
  const consumer = consumerFor(name, gpuNamed(arch));
  const wrong = keys.filter((key, index) => reads(consumer, key) !== !complaints[index]);
  console.log(`${consumer.title}: ${keys.length - wrong.length} of ${keys.length} agree`);
  for (const key of wrong)
    console.log(`  ${key}: ${complaints[keys.indexOf(key)].split('\n')[0] || 'it reads this'}`);
  if (wrong.length > 0) process.exitCode = 1;
}

for (const tool of process.argv.slice(2)) {
  const release = /version (\d+)/.exec(spawnSync(tool, ['--version'], { encoding: 'utf8' }).stdout)[1];
  const complaints = keys.map((key) => {
    const { status, stderr } = spawnSync(tool, ['-disable-verify', '-disable-output'], {
      input: moduleUsing(key),
    });
    return status !== 0 && /<stdin>:\d+/.test(String(stderr)) ? String(stderr) : '';
  });
  compare(`llvm-${release}`, 'sm_80', complaints);
}

const libnvvm = findLibnvvm();
for (const arch of libnvvm ? ['sm_80', 'sm_100'] : []) {
  const answers = askLibnvvm(
    libnvvm,
    keys.map((key) => ({ arch, ir: `${header}${moduleUsing(key)}\n${version}` })),
  );
  compare(
    'libnvvm',
    arch,
    answers.map(({ log }) => (/\): parse /.test(log) ? log : '')),
  );
}
