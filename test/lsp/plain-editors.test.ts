import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Range } from 'vscode-languageserver';
import { example, folderWith, product, root } from '../cli/product';
import { needsTool } from '../tools';
import { withSession } from './session';

const accented = 'define i32 @f(i32 %"é🧵") {\n  %r = add i32 %"é🧵", %missing\n  ret i32 %r\n}\n';

describe('editors other than VS Code', () => {
  for (const [encoding, width] of [
    ['utf-8', 6],
    ['utf-16', 3],
    ['utf-32', 2],
  ] as const) {
    it(
      `may count in ${encoding}`,
      withSession(
        async (session) => {
          const start = '  %r = add i32 %"", '.length + width;
          assert.equal(session.capabilities.positionEncoding, encoding);
          const { diagnostics } = await session.open(accented);
          assert.deepEqual(diagnostics[0].range, Range.create(1, start, 1, start + '%missing'.length));

          session.edit(diagnostics[0].range, '%"é🧵"');
          assert.deepEqual(await session.codes(), []);
          const highlights = await session.request('textDocument/documentHighlight', {
            position: { line: 1, character: start + 1 },
          });
          assert.deepEqual(highlights.at(-1).range, Range.create(1, start, 1, start + 3 + width));
          const { data } = await session.request('textDocument/semanticTokens/full');
          assert.equal(data[5 + 2], 3 + width);
        },
        { general: { positionEncodings: [encoding] } },
      ),
    );
  }

  it(
    'go from !dbg to the line of the source, and find symbols in files that are not open',
    withSession(async (session) => {
      writeFileSync(path.join(session.folder, 'k.cu'), '\n\n\n');
      writeFileSync(
        path.join(session.folder, 'other.ll'),
        'define void @_Z5scalePf(ptr %p) {\n  ret void\n}\n',
      );
      await session.open(
        'define void @f() {\n  ret void, !dbg !1\n}\n!0 = !DIFile(filename: "k.cu", directory: "/elsewhere")\n!1 = !DILocation(line: 3, column: 5, scope: !2)\n!2 = distinct !DISubprogram(file: !0)\n',
      );
      assert.deepEqual(
        await session.request('textDocument/definition', { position: { line: 1, character: 14 } }),
        [{ uri: pathToFileURL(path.join(session.folder, 'k.cu')).href, range: Range.create(2, 4, 2, 4) }],
      );
      const found = await session.request('workspace/symbol', { query: 'scal' });
      assert.deepEqual(
        found.map(({ name }) => name),
        ['scale(float*)'],
      );
    }),
  );

  it('work in Neovim, set up as the manual says', function () {
    this.timeout(120_000);
    const nvim = needsTool(this, 'nvim');
    const manual = /```lua\n([^]*?)```/.exec(
      readFileSync(path.join(root, 'docs/other-editors.md'), 'utf8'),
    )[1];
    const cwd = folderWith({
      'init.lua': manual.replace("'warplens', 'lsp'", `[[${process.execPath}]], [[${product}]], 'lsp'`),
      'reverse.ll': example('reverse.ll'),
      'reverse.reverse.launch.json': example('reverse.reverse.launch.json'),
      'gemm.tile': example('gemm.tile'),
    });
    const homes = Object.fromEntries(
      ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((name) => [`XDG_${name}_HOME`, cwd]),
    );
    const printed = execFileSync(
      nvim,
      ['--headless', '-n', '-u', 'init.lua', '-l', path.join(__dirname, 'neovim.lua')],
      {
        cwd,
        env: { ...process.env, ...homes },
        encoding: 'utf8',
        timeout: 100_000,
      },
    );
    const seen = JSON.parse(printed);
    assert.deepEqual(seen.codes, ['divergent-barrier']);
    assert.match(seen.renamed, /%first = shl[^]*add i32 %first/);
    assert.match(seen['Show PTX'], /\.entry reverse/);
    assert.match(seen['Show registers and occupancy'], /registers/i);
    assert.match(seen['Show optimized IR'], /define .*@reverse/);
    assert.match(seen['Show passes'], /^\+\+\+ after instcombine/m);
    assert.match(seen.Run, /args\[0\]/);
    assert.equal(seen.tileSymbol, '@gemm');
  });
});
