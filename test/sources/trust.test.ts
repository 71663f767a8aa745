// Open kernel IR, against a stand-in for the little of VS Code that it needs before clang runs.
import assert from 'node:assert/strict';
import Module from 'node:module';
import { Cancelled } from '../../server/src/base/errors';

class Uri {
  readonly scheme = 'file';
  readonly fsPath: string;
  constructor(readonly path: string) {
    this.fsPath = path;
  }
  static file = (path: string) => new Uri(path);
  toString = () => this.path;
}

const source = new Uri('/project/k.cu');
let compilations = 0;
let save = (document: { uri: Uri }): unknown => document;

const editor = {
  Uri,
  Disposable: { from: () => ({}) },
  ProgressLocation: {},
  window: {
    tabGroups: { all: [] },
    createOutputChannel: () => ({}),
    withProgress() {
      compilations++;
      throw new Cancelled();
    },
  },
  workspace: {
    isTrusted: false,
    // Every file counts as open, and so the IR does.
    textDocuments: { find: () => ({ isDirty: false }) },
    onDidSaveTextDocument: (listener: typeof save) => (save = listener),
  },
};

function loadKernelIr() {
  const load = Module._load;
  Module._load = (name: string, ...rest: unknown[]) => (name === 'vscode' ? editor : load(name, ...rest));
  try {
    return Module.createRequire(__filename)('../../client/src/sources/kernel-ir').KernelIr;
  } finally {
    Module._load = load;
  }
}

describe('Open kernel IR', () => {
  it('compiles, when asked and on a save, only once the workspace is trusted', async () => {
    const KernelIr = loadKernelIr();
    const kernelIr = new KernelIr(new Uri('/storage'));
    await assert.rejects(kernelIr.open(source), /only in a trusted workspace/);
    save({ uri: source });
    assert.equal(compilations, 0);

    editor.workspace.isTrusted = true;
    await kernelIr.open(source);
    save({ uri: source });
    assert.equal(compilations, 2);
  });
});
