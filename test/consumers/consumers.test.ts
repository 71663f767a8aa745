import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { contributes } from '../../package.json';
import projectSchema from '../../schemas/warplens.schema.json';
import { openDocument } from '../../server/src/engine';
import { findLibnvvm } from '../../server/src/toolchain/libnvvm';
import { consumerNames } from '../../server/src/verify/consumers/consumer';
import { datedConstructs } from '../../server/src/verify/consumers/releases';
import { folderWith, warplens } from '../cli/product';
import { withSession } from '../lsp/session';
import { needsTool } from '../tools';
import { moduleUsing } from './constructs';
import { askLibnvvm, header, isAccepted, version } from './libnvvm';

async function mismatches(text: string, consumer: string, arch?: string): Promise<string[]> {
  return (await openDocument(text, 'llvm'))
    .diagnostics({ consumer, arch })
    .filter(({ code }) => code === 'consumer-mismatch')
    .map(({ range: { start }, message }) => `${start.line + 1}:${start.character + 1} ${message}`);
}

const opaque = 'define void @f(ptr %p, ptr %q) {\n  ret void\n}\ndeclare void @g(ptr)\n';
const withBody = (body: string, declarations = '') =>
  `${header}${version}define void @f(i32* %p, float %x) {\n${body}\nret void\n}\n${declarations}`;

describe('consumer-mismatch', () => {
  it('reports each kind once, at its first place', async () => {
    assert.deepEqual(await mismatches(opaque, 'llvm-14'), [
      '1:16 LLVM 14 does not read the opaque pointer type `ptr`, which came with LLVM 15 (the first of 3 places)',
    ]);
    assert.deepEqual(await mismatches(opaque, 'llvm-15'), []);
  });

  it('takes no name, string or comment for a keyword', async () => {
    const text =
      '; /* ptr\n@freeze = global [2 x i8] c"/*"\ndefine void @ptr(i32 %poison) {\nmemory:\nret void\n}';
    assert.deepEqual(await mismatches(text, 'llvm-7'), []);
  });

  it('finds every dated construct just outside its releases, and not inside them', async () => {
    for (const [key, { first, last }] of datedConstructs) {
      const count = async (release) => (await mismatches(moduleUsing(key), `llvm-${release}`)).length;
      if (first > 22) assert.equal(await count(22), 1, key);
      else if (first > 7) assert.ok((await count(first - 1)) > (await count(first)), key);
      if (last < 22) assert.ok((await count(last + 1)) > (await count(last)), key);
    }
  });

  it('agrees with LLVM 22 on what has left it, and on what came after it', async function () {
    const tool = needsTool(this, 'llvm-as-22');
    for (const [key] of [...datedConstructs].filter(([, { first, last }]) => last < 22 || first > 22))
      assert.match(
        String(spawnSync(tool, ['-disable-output'], { input: moduleUsing(key) }).stderr),
        /<stdin>:\d/,
        key,
      );
  });

  it('knows when an intrinsic came', async () => {
    const text = withBody(
      '%m = call i32 @llvm.smax.i32(i32 1, i32 2)',
      'declare i32 @llvm.smax.i32(i32, i32)',
    );
    assert.match(
      (await mismatches(text, 'llvm-11')).join(),
      /^6:\d+ LLVM 11 lacks `llvm.smax`, which came with LLVM 12$/,
    );
    assert.deepEqual(await mismatches(text, 'llvm-12'), []);
  });

  it('is offered in the settings under each name', () => {
    assert.deepEqual(projectSchema.properties.consumer.enum, consumerNames);
    assert.deepEqual(contributes.configuration.properties['warplens.consumer'].enum, ['', ...consumerNames]);
  });

  it('follows an edit', async () => {
    const document = await openDocument(opaque, 'llvm');
    const lines = () => document.diagnostics({ consumer: 'llvm-14' }).map(({ range }) => range.start.line);
    assert.deepEqual(lines(), [0]);
    document.edit({ start: { line: 0, character: 15 }, end: { line: 0, character: 29 } }, '');
    assert.deepEqual(lines(), [3]);
  });

  // The text, and what is said of it before sm_100 and from then on.
  const cases: [string, RegExp?, RegExp?][] = [
    [withBody('store i32 1, i32* %p')],
    [header + version + opaque, /opaque pointer/],
    [
      withBody(
        '%b = load bfloat, bfloat* null\n%v = insertelement <2 x bfloat> undef, bfloat %b, i32 0\nstore volatile <2 x bfloat> %v, <2 x bfloat>* null',
      ),
      /`bfloat`/,
      /insertelement/,
    ],
    [withBody('fence seq_cst'), /cannot compile `fence`/],
    [withBody('%a = atomicrmw nand i32* %p, i32 1 monotonic'), /nand/],
    ...(
      [
        [withBody('').replace(version, ''), /needs `!nvvmir.version/],
        [withBody('').replace('i32 2, i32 0', 'i32 1, i32 8'), /^3:1 .* not 1\.8/],
        [withBody('').replace('-n16:32:64', ''), /^2:1 .*native integer/],
        [withBody('').replace(/target triple.*/, ''), /target triple/],
        [
          withBody(
            '%s = call float @llvm.sin.f32(float %x)\nstore volatile float %s, float* null',
            'declare float @llvm.sin.f32(float)',
          ),
          /lacks `llvm.sin`/,
        ],
      ] as const
    ).map(([text, message]): [string, RegExp, RegExp] => [text, message, message]),
  ];
  const jobs = cases.flatMap(([ir, older, newer]) => [
    { ir, arch: 'sm_80', message: older },
    { ir, arch: 'sm_100', message: newer },
  ]);

  it("tells libNVVM's two dialects apart", async () => {
    for (const { ir, arch, message = /^$/ } of jobs)
      assert.match((await mismatches(ir, 'libnvvm', arch)).join(), message, `${arch} ${ir}`);
  });

  it('agrees with the installed libNVVM on those cases', function () {
    needsTool(this, 'python3');
    needsTool(this, 'nvcc');
    const libnvvm = findLibnvvm();
    assert.ok(libnvvm);
    assert.deepEqual(
      askLibnvvm(libnvvm, jobs).map(isAccepted),
      jobs.map(({ message }) => !message),
    );
  });

  it(
    "follows the editor's setting",
    withSession(async (session) => {
      session.set('warplens.consumer', 'llvm-14');
      await session.open(opaque);
      assert.deepEqual(await session.codes(), ['consumer-mismatch']);
      session.set('warplens.consumer', '');
      assert.deepEqual((await session.nextDiagnostics()).diagnostics, []);
    }),
  );

  it('takes the consumer from the flag, then from warplens.json, and never stops `ptx`', () => {
    const cwd = folderWith({ 'a.ll': opaque, 'warplens.json': '{ "consumer": "llvm-14" }' });
    const run = (...args) => warplens(args, { cwd });
    assert.match(run('check', 'a.ll').stdout, /\[consumer-mismatch\]/);
    assert.equal(run('check', 'a.ll', '--consumer', 'llvm-15').status, 0);
    assert.equal(run('ptx', 'a.ll').status, 0);
    const { status, stderr } = run('check', 'a.ll', '--consumer', 'llvm-3');
    assert.match(`${status} ${stderr}`, /^2 .*llvm-7 to llvm-22/);
  });
});
