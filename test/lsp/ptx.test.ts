import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Requests, type PtxResult } from '../../server/src/lsp/protocol';
import { storingKernels, warplens } from '../cli/product';
import { withSession, type Session } from './session';

const twoKernels = storingKernels('first', 'second');
const storeLine = 6;
const store = (value: number | string): string => `  store i32 ${value}, ptr addrspace(1) %out, align 4`;
const compile = (session: Session, params: object = {}): Promise<PtxResult> =>
  session.request(Requests.Ptx, params);

describe('warplens/ptx', () => {
  it(
    'gives the same PTX as the command line, with the lines that it came from',
    withSession(async (session) => {
      await session.open(twoKernels);
      const { ptx, arch, sourceLines } = await compile(session, { kernel: 'second', arch: 'sm_90' });
      assert.equal(
        ptx,
        warplens(['ptx', '-', '--kernel', 'second', '--arch', 'sm_90'], { input: twoKernels }).stdout,
      );
      assert.equal(arch, 'sm_90');
      assert.equal(sourceLines[ptx.split('\n').findIndex((line) => line.includes('st.global'))], storeLine);
    }),
  );

  it(
    'follows few edits, many edits, a new text and a reopening',
    withSession(async (session) => {
      await session.open(twoKernels);
      await compile(session);
      for (const last of [7001, 7003, 7700]) {
        for (let value = 7001; value <= last; value++) session.replaceLine(storeLine, store(value));
        const { ptx, version } = await compile(session);
        assert.match(ptx ?? '', new RegExp(`\\b${last}\\b`));
        assert.equal(version, session.version);
      }
      session.edit(undefined, storingKernels('third'));
      assert.match((await compile(session)).ptx ?? '', /\.entry third/);
      session.close();
      await session.open(storingKernels('fourth'));
      assert.match((await compile(session)).ptx ?? '', /\.entry fourth/);
    }),
  );

  it(
    'takes in an edit that arrives while it compiles',
    withSession(async (session) => {
      await session.open(twoKernels);
      const answer = compile(session);
      session.replaceLine(storeLine, store(4321));
      assert.match((await answer).ptx ?? '', /\b4321\b/);
    }),
  );

  it(
    'says why there is no PTX, and recovers',
    withSession(async (session) => {
      await session.open(twoKernels);
      session.replaceLine(storeLine, store('%missing'));
      const { ptx, diagnostics } = await compile(session, { kernel: 'second' });
      assert.equal(ptx, null);
      assert.deepEqual(
        diagnostics.map(({ code, range }) => [code, range.start.line]),
        [['undefined-symbol', storeLine]],
      );
      session.replaceLine(storeLine, store(4321));
      assert.match((await compile(session, { kernel: 'second' })).ptx ?? '', /\b4321\b/);
    }),
  );

  it(
    'refuses a wrong request, and goes on',
    withSession(async (session) => {
      await session.open(twoKernels);
      await assert.rejects(compile(session, { kernel: 'third' }), { code: -32602, message: /third/ });
      await assert.rejects(compile(session, { arch: 'sm_1' }), { code: -32602, message: /sm_1/ });
      await assert.rejects(compile(session, { level: 4 }), { code: -32602, message: /level/ });
      await assert.rejects(compile(session, { textDocument: { uri: 'untitled:other' } }), /not open/);
      assert.equal((await compile(session, { kernel: null, arch: null })).arch, 'sm_80');
    }),
  );
});

describe('the target in the editor', () => {
  it(
    'follows the setting and warplens.json without a restart',
    withSession(async (session) => {
      const file = path.join(session.folder, 'warplens.json');
      const archAfter = async (change: () => void): Promise<string> => {
        change();
        await session.nextDiagnostics();
        return (await compile(session)).arch;
      };
      await session.open(twoKernels, 'deep/kernel.ll');
      assert.equal(await archAfter(() => session.set('warplens.arch', 'sm_86')), 'sm_86');
      assert.equal(await archAfter(() => writeFileSync(file, '{ "version": 1, "arch": "sm_90" }')), 'sm_90');
      assert.equal(await archAfter(() => rmSync(file)), 'sm_86');
    }),
  );

  it(
    'is the default, with a warning, where the settings are bad',
    withSession(async (session) => {
      writeFileSync(path.join(session.folder, 'warplens.json'), '{ "version": 2 }');
      const [message] = await Promise.all([session.nextMessage(), session.open(twoKernels)]);
      assert.match(message, /warplens\.json: version 2 needs a later Warplens/);
      session.set('warplens.arch', 'sm_1');
      assert.match(await session.nextMessage(), /warplens\.arch: "sm_1" is not a known GPU/);
      assert.equal((await compile(session)).arch, 'sm_80');
    }),
  );
});
