import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Range } from 'vscode-languageserver';
import { Notifications, Requests, type ReportResult, type SassResult } from '../../server/src/lsp/protocol';
import { readNotes } from '../../server/src/resources/machine-code';
import { folderWith, storingKernels, warplens } from '../cli/product';
import { summingKernel } from '../resources/kernels';
import { needsTool } from '../tools';
import { withSession } from './session';

const ptx = `// Comments and blank lines count as lines.

.version 8.0
.target sm_90a
.address_size 64
.visible .entry fill(.param .u64 out)
{
  .reg .b64 %rd<2>;
  ld.param.u64 %rd1, [out];
  setmaxnreg.inc.sync.aligned.u32 64;
  st.global.u32 [%rd1], 7;
  ret;
}
`;

/** The line of the text that the first such line of SASS is linked to. */
const origin = ({ sass, sourceLines }: SassResult, text: string, pattern: RegExp) =>
  text.split('\n')[sourceLines[sass.split('\n').findIndex((line) => pattern.test(line))]];

describe('SASS', () => {
  beforeEach(function () {
    needsTool(this, 'ptxas');
    needsTool(this, 'nvdisasm');
  });

  it(
    'is that of one kernel, linked to the IR, and is refused for broken code or a wrong tool',
    withSession(async (session) => {
      const text = storingKernels('first', 'second');
      await session.open(text);
      const answer = await session.request<SassResult>(Requests.Sass, { kernel: 'second' });
      assert.match(answer.sass, /^second:[^]*STG.* \d+ live {2}line \d+$/m);
      assert.doesNotMatch(answer.sass, /first|NOP/);
      assert.match(origin(answer, text, /STG/), /store/);

      session.edit(undefined, text.replace('store', 'oops'));
      const broken = await session.request<SassResult>(Requests.Sass);
      assert.deepEqual([broken.sass, broken.diagnostics.length > 0], [null, true]);
      session.set('warplens.tools', { nvdisasm: 'relative' });
      await assert.rejects(session.request(Requests.Sass), /not the absolute path/);
    }),
  );

  it(
    "is linked to anyone's PTX, with the notes of ptxas",
    withSession(async (session) => {
      const uri = 'untitled:fill.ptx';
      const textDocument = { uri, languageId: 'ptx', version: 1, text: ptx.replaceAll('\n', '\r\n') };
      await session.connection.sendNotification('textDocument/didOpen', { textDocument });
      const answer = await session.connection.sendRequest<SassResult>(Requests.Sass, {
        textDocument: { uri },
      });
      assert.match(origin(answer, ptx, /STG/), /st\.global/);
      assert.match(origin(answer, ptx, /Performance Loss/), /setmaxnreg/);

      const asked = { textDocument: { uri }, range: Range.create(5, 0, 5, 0), context: { diagnostics: [] } };
      const [{ command }] = await session.connection.sendRequest('textDocument/codeAction', asked);
      const told = session.nextMessage();
      await session.connection.sendRequest('workspace/executeCommand', command);
      assert.match(readFileSync((await told).replace('Warplens wrote ', ''), 'utf8'), /^fill:[^]*STG/m);
    }),
  );

  it(
    "gives the editor's report its live registers",
    withSession(async (session) => {
      await session.open(summingKernel(20));
      let report: ReportResult;
      for (;;) {
        const changed = new Promise((resolve) =>
          session.connection.onNotification(Notifications.ReportChanged, resolve),
        );
        report = await session.request<ReportResult>(Requests.Report, { kernel: 'sums' });
        if (report.kernels[0].measuredPressure) break;
        await changed;
      }
      const [{ measuredPressure, registers }] = report.kernels;
      const most = Math.max(...measuredPressure.map((point) => point.registers));
      assert.ok(most > 20 && most <= registers, `${most} of ${registers}`);
    }),
  );

  it('puts spills and notes on lines, and draws the live registers, only with the toolchain', () => {
    const cwd = folderWith({ 'a.ll': summingKernel(60, '"nvvm.maxnreg"="32"'), 'b.ptx': ptx });
    const report = (...args) => warplens(['report', ...args], { cwd }).stdout;
    const page = report('a.ll', '--format', 'html');
    assert.match(page, /class="measured" d="M/);
    assert.match(page, /the SASS of this line has \d+ spill store/);
    assert.doesNotMatch(report('a.ll', '--format', 'html', '--no-toolchain'), /class="measured"|SASS/);
    const [{ diagnostics }] = JSON.parse(report('b.ptx', '--format', 'json')).kernels;
    assert.deepEqual(
      diagnostics.map(({ code, line }) => [code, line]),
      [['ptxas-note', 10]],
    );
  });
});

describe('the notes of ptxas', () => {
  it('get a line only where it can be told', () => {
    const two = ['a', 'b']
      .map((name) => `.entry ${name}() {\nwgmma.mma_async;\nsetmaxnreg.inc;\n}\n`)
      .join('');
    const log = `ptxas info : (C7510) Potential Performance Loss: wgmma.mma_async instructions are serialized in the function 'b'
      ptxas info : (C7519) warpgroup.arrive is injected in around line 2 by compiler in function 'a'
      ptxas info : (C7508) Potential Performance Loss: 'setmaxnreg' ignored`;
    assert.deepEqual(
      readNotes(log, two).map(({ kernel, line }) => [kernel, line]),
      [
        ['b', 5],
        ['a', 1],
        [undefined, undefined],
      ],
    );
  });
});
