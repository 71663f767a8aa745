import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findLibdevice, libdevicePath } from '../../server/src/toolchain/libdevice';
import { needsTool } from '../tools';

describe('finding libdevice', () => {
  const { env } = process;
  let root = '';
  const put = (file: string, content: string | Buffer = ''): string => {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), content, { mode: 0o755 });
    return path.join(root, file);
  };
  const install = (name: string): string => put(`${name}/nvvm/libdevice/libdevice.10.bc`);

  beforeEach(() => (root = realpathSync(mkdtempSync(path.join(tmpdir(), 'warplens-')))));
  afterEach(() => {
    process.env = env;
    rmSync(root, { recursive: true });
  });

  it('asks the setting, CUDA_HOME, CUDA_PATH and ptxas, in that order', function () {
    if (process.platform === 'win32') this.skip();
    const [set = '', home = '', cudaPath = '', beside] = ['set', 'home', 'path', 'beside'].map(install);
    symlinkSync(put('beside/bin/ptxas'), path.join(root, 'ptxas'));
    process.env = { PATH: root, CUDA_HOME: path.join(root, 'home'), CUDA_PATH: path.join(root, 'path') };
    for (const setting of [set, path.dirname(set), path.join(root, 'set')])
      assert.equal(libdevicePath(setting), set);
    assert.equal(findLibdevice('none'), undefined);
    assert.equal(libdevicePath(), home);
    rmSync(home);
    assert.equal(libdevicePath(), cudaPath);
    rmSync(cudaPath);
    assert.equal(libdevicePath(), beside);
  });

  it('explains a setting that leads nowhere, and a file that is not bitcode', () => {
    assert.throws(() => findLibdevice(root), /there is no libdevice at/);
    assert.throws(() => findLibdevice(install('empty')), /libdevice\.10\.bc: cannot read the bitcode/);
  });

  it('reads a file once', function () {
    const input = 'declare void @f()';
    const file = put('own.bc', execFileSync(needsTool(this, 'llvm-as-22'), ['-o', '-'], { input }));
    assert.equal(findLibdevice(file)?.globalNamed('f')?.kind, 'function');
    assert.equal(findLibdevice(file), findLibdevice(file));
  });
});
