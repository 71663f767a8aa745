// Shows an example: its diagnostics and PTX here, and in VS Code too where `code` is on PATH.
import path from 'node:path';
import spawn from 'cross-spawn';
import { root } from './project.mjs';

const example = 'examples/divergent-barrier.ll';

for (const command of ['check', 'ptx']) {
  console.log(`\n$ warplens ${command} ${example}`);
  const { status, stdout, stderr } = spawn.sync(process.execPath, ['dist/cli.js', command, example], {
    cwd: root,
    encoding: 'utf8',
  });
  process.stdout.write(stdout);
  // The example has a fault on purpose, so `check` exits with 1, and `ptx` would repeat the finding.
  if (status !== 0 && !(command === 'check' && status === 1)) {
    process.stderr.write(stderr);
    process.exit(1);
  }
}

const editorArguments = [
  `--extensionDevelopmentPath=${root}`,
  path.join(root, 'examples'),
  path.join(root, example),
];
const { status } = spawn.sync('code', editorArguments, { stdio: ['ignore', 'inherit', 'ignore'] });
console.log(
  status === 0
    ? '\nVS Code is opening the example. Click "Show PTX" above the kernel.'
    : '\nVS Code (`code`) could not be started. To use the extension, install the .vsix that `npm run package` writes.',
);
