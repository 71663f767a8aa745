// The packaged extension in real VS Code. With WARPLENS_SCREENSHOTS=folder, it leaves pictures there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { example, folderWith, lineOf, storingKernels, warplens } from '../cli/product';
import { lateFault } from '../passes/late-fault';
import { bareFlags, cudaKernel, tritonCache } from '../sources/inputs';
import { needsTool } from '../tools';
import { Workbench } from './workbench';

const reverse = example('reverse.ll');
const twoKernels = storingKernels('first', 'second');
const squiggle = '.squiggly-error, .squiggly-warning';
const oneThread = { grid: [1, 1, 1], block: [1, 1, 1] };

const files = {
  'reverse.ll': reverse,
  'reverse.ptx': '',
  'reverse.reverse.launch.json': example('reverse.reverse.launch.json'),
  'divergent-barrier.ll': example('divergent-barrier.ll'),
  'transpose.ll': example('transpose.ll'),
  'late.ll': lateFault.replace('ptx_kernel void @other', 'void @other'),
  'gaps.ll': 'define i32 @f(i32 %0) {\n  %7 = add i32 %0, 1\n  ret i32 %7\n}\n',
  'sums.tile': example('row-sums.tile'),
  'two.ll': twoKernels,
  'guarded.cu': cudaKernel,
  '.vscode/settings.json': JSON.stringify({ 'warplens.clang.flags': bareFlags }),
  'endless.ll': twoKernels.replace('ret void', 'br label %loop\nloop:\n  br label %loop'),
  'launch.json': JSON.stringify({ kernel: 'first', ...oneThread, args: [{ type: 'i32', length: 1 }] }),
};

describe('the extension in VS Code', function () {
  this.timeout(180_000);
  // VS Code's focus and timers are beyond a test's control. A second try is announced, and gets a new VS Code.
  this.retries(1);
  const editor = new Workbench();
  let folder: string;

  async function screenshot(name: string): Promise<void> {
    const place = process.env.WARPLENS_SCREENSHOTS;
    if (place)
      await editor.page
        .locator('.part.editor')
        .first()
        .screenshot({ path: path.join(place, `${name}.png`) });
  }

  async function start(context: Mocha.Context): Promise<void> {
    const programs = {
      codeServer: needsTool(context, 'code-server'),
      chromium: needsTool(context, 'chromium'),
    };
    folder = folderWith({ ...files, 'reverse.ptx': warplens(['ptx', '-'], { input: reverse }).stdout });
    await editor.start(programs, folder, { TRITON_CACHE_DIR: folderWith(tritonCache) });
  }

  async function tidy(): Promise<boolean> {
    rmSync(path.join(folder, 'warplens.json'), { force: true });
    await editor.page.locator('.explorer-item', { hasText: 'warplens.json' }).waitFor({ state: 'detached' });
    await editor.closeEverything();
    return true;
  }

  before(async function () {
    await start(this);
  });

  afterEach(async function () {
    const test = this.currentTest;
    if (!test || test.isPending()) return;
    if (test.isPassed() && (await tidy().catch(() => false))) return;
    console.log(`\n  Restarting VS Code after "${test.title}".`);
    await screenshot(`failed ${test.title}`);
    await editor.stop();
    await start(this);
  });

  after(() => editor.stop());

  it("opens the walkthrough's example, with its squiggle", async () => {
    await editor.command('Warplens: Open an example');
    await editor.source.locator(squiggle).first().waitFor();
  });

  it('squiggles a barrier as its branch is typed to vary by thread', async () => {
    await editor.open('reverse.ll');
    await editor.source.locator('.codelens-decoration a').first().waitFor();
    assert.equal(await editor.source.locator(squiggle).count(), 0);

    await editor.goTo(reverse, '%mul, %count');
    await editor.typeOver('%mul', '%add');
    await editor.waitForMark(editor.source, squiggle, /call void @llvm\.nvvm\.barrier/);

    await editor.goTo(reverse, '%mul, %count');
    await editor.typeOver('%add', '%mul');
    await editor.source.locator(squiggle).first().waitFor({ state: 'detached' });
  });

  it('shows PTX beside the source that follows edits and that ptxas accepts', async function () {
    const ptxas = needsTool(this, 'ptxas');
    await editor.open('reverse.ll');
    await editor.clickLens('Show PTX');
    await editor.beside.getByText('.entry').waitFor();

    await editor.goTo(reverse, '63, %1');
    await editor.typeOver('63', '%missing');
    await editor.beside.locator('.view-line', { hasText: /line\s\d+:.*%missing/ }).waitFor();
    assert.doesNotMatch(await editor.textOf(editor.beside), /\.entry/);

    await editor.goTo(reverse, '63, %1');
    await editor.typeOver('%missing', '47');
    await editor.waitForMark(editor.beside, '.cdr[class*=TextEditorDecorationType]', /\b47\b/);

    const ptx = await editor.textOf(editor.beside);
    assert.equal(
      ptx,
      warplens(['ptx', '-', '--kernel', 'reverse'], { input: reverse.replace('63, %1', '47, %1') }).stdout,
    );
    const cwd = folderWith({ 'shown.ptx': ptx });
    execFileSync(ptxas, ['-arch=sm_80', 'shown.ptx', '-o', 'shown.cubin'], { cwd });
  });

  it('shows SASS beside the source, linked to its lines', async function () {
    needsTool(this, 'ptxas');
    needsTool(this, 'nvdisasm');
    await editor.open('reverse.ll');
    await editor.source.locator('.codelens-decoration a').first().waitFor();
    await editor.command('Warplens: Show SASS for this kernel');
    await editor.beside.locator('.view-line', { hasText: /EXIT/ }).first().waitFor();
    await editor.goTo(reverse, 'call void @llvm.nvvm.barrier');
    await editor.waitForMark(editor.beside, '.cdr[class*=TextEditorDecorationType]', /BAR\.SYNC/);
  });

  it('shows remarks, a late fault, the optimized IR as it is edited, and a pass as a diff', async () => {
    await editor.open('late.ll');
    await editor.waitForMark(editor.source, '.squiggly-error', /wmma/);
    await editor.source.locator('.view-line', { hasText: /call\si32\s@stride.*inlined/ }).waitFor();
    await editor.clickLens('Show optimized IR');
    await editor.beside.locator('.view-line', { hasText: /i32\s17\)/ }).waitFor();

    await editor.goTo(lateFault, '17]');
    await editor.typeOver('17', '48');
    await editor.beside.locator('.view-line', { hasText: /i32\s48\)/ }).waitFor();
    await editor.source.locator(squiggle).first().waitFor({ state: 'detached' });

    await editor.command('View: Close Editors in Other Groups');
    await editor.clickLens('Show passes');
    await editor.page.locator('.quick-input-list .label-name', { hasText: /^\d+\. inline$/ }).click();
    await editor.page
      .locator('.monaco-diff-editor .view-line', { hasText: /call\si32\s@stride/ })
      .first()
      .waitFor();
    await screenshot('pass');
  });

  it('draws the control flow, goes to a block that is clicked, and renumbers values', async () => {
    await editor.open('divergent-barrier.ll');
    await editor.source.locator('.codelens-decoration a').first().waitFor();
    await editor.command('Warplens: Show control flow of this function');
    const graph = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    await graph.locator('.block.barrier').click();
    assert.equal(await graph.locator('.edge.divergent').count(), 2);
    const line = lineOf(files['divergent-barrier.ll'], 'fill:') + 1;
    await editor.page.locator('.statusbar-item', { hasText: `Ln ${line}, Col 1` }).waitFor();
    await screenshot('control-flow');

    await editor.open('gaps.ll');
    await editor.command('Warplens: Renumber values');
    await editor.source.locator('.view-line', { hasText: /ret\si32\s%2/ }).waitFor();
  });

  it('shows the PTX of the kernel at the cursor, for the GPU of a new warplens.json', async () => {
    await editor.open('two.ll');
    await editor.goTo(twoKernels, '@second');
    await editor.command('Warplens: Show PTX for this kernel');
    await editor.beside.locator('.view-line', { hasText: /\.entry\ssecond/ }).waitFor();
    writeFileSync(path.join(folder, 'warplens.json'), '{ "version": 1, "arch": "sm_86" }');
    await editor.beside.locator('.view-line', { hasText: /\.target\ssm_86/ }).waitFor();
  });

  it('marks the IR of the PTX at the cursor, and explains the instruction', async () => {
    await editor.open('two.ll');
    await editor.clickLens('Show PTX');
    await editor.beside
      .locator('.view-line')
      .getByText(/^\s*st\b/)
      .first()
      .click();
    await editor.waitForMark(editor.source, '.cdr[class*=TextEditorDecorationType]', /store i32/);
    await editor.command('Show or Focus Hover');
    await editor.beside.locator('.monaco-hover', { hasText: /Stores to memory.*global memory/s }).waitFor();
  });

  it('switches the target and the level from the status bar', async () => {
    await editor.open('reverse.ll');
    await editor.clickLens('Show PTX');
    await editor.beside.locator('.view-line', { hasText: /\.target\ssm_80/ }).waitFor();
    await editor.chooseAt('sm_80', 'sm_89');
    await editor.beside.locator('.view-line', { hasText: /\.target\ssm_89/ }).waitFor();
    await editor.statusItem('sm_89').waitFor();

    await editor.chooseAt('-O2', '-O0');
    await editor.statusItem('-O0').waitFor();
    const { stdout } = warplens(['ptx', '-', '--kernel', 'reverse', '--arch', 'sm_89', '-O0'], {
      input: reverse,
    });
    await editor.waitForText(editor.beside, stdout);

    await editor.chooseAt('sm_89', 'Automatic');
    await editor.beside.locator('.view-line', { hasText: /\.target\ssm_80/ }).waitFor();
    await editor.chooseAt('-O0', '-O2');
    await editor.statusItem('-O2').waitFor();
  });

  for (const [other, shown] of [
    ['sm_90', /\.target\ssm_90/],
    ['llc', /Generated\sby\sopt.*llc/],
  ] as const) {
    it(`compares the PTX with that of ${other}`, async function () {
      if (other === 'llc') needsTool(this, 'llc-22');
      await editor.open('reverse.ll');
      await editor.goTo(reverse, '@reverse');
      await editor.command('Warplens: Compare PTX with…');
      await editor.choose(other);
      await editor.beside.locator('.tab', { hasText: `reverse ↔ ${other}` }).waitFor();
      await editor.beside.locator('.editor.modified .view-line', { hasText: shown }).waitFor();
      await editor.beside.locator('.line-insert').first().waitFor({ state: 'attached' });
      await screenshot(`compare ${other}`);
    });
  }

  it('explains a pointer and a squiggle on hover', async () => {
    const text = files['divergent-barrier.ll'];
    await editor.open('divergent-barrier.ll');
    await editor.clickLens('Show PTX');
    await editor.goTo(text, 'slot =');
    await editor.command('Show or Focus Hover');
    await editor.source.locator('.monaco-hover', { hasText: /shared memory/i }).waitFor();
    await editor.page.keyboard.press('Escape');

    await editor.goTo(text, 'call void @llvm.nvvm.barrier');
    await editor.command('Show or Focus Hover');
    await editor.source.locator('.monaco-hover', { hasText: 'divergent-barrier' }).waitFor();
    await editor.waitForMark(editor.beside, '.cdr[class*=TextEditorDecorationType]', /bar/);
    await screenshot('editor');
  });

  for (const name of ['reverse.ll', 'reverse.ptx']) {
    it(`runs the kernel of ${name}, and shows its buffers and counts`, async () => {
      await editor.open(name);
      await editor.clickLens('Run');
      await editor.webview.getByText('Finished with no fault').waitFor();
      const firstRow = await editor.webview.locator('.values tr').first().locator('td').allTextContents();
      assert.deepEqual(firstRow, ['63', '62', '61', '60', '59', '58', '57', '56']);
      assert.match(await editor.annotations(), /4 warp instructions/);
    });
  }

  it('puts the fault of a run on its line, until an edit', async () => {
    await editor.open('reverse.ll');
    await editor.goTo(reverse, '%mul, %1');
    await editor.typeOver('%mul', '%count');
    await editor.clickLens('Run');
    await editor.webview.locator('.fault', { hasText: 'out-of-bounds' }).first().waitFor();
    await editor.waitForMark(editor.source, squiggle, /load float/);

    await editor.webview.locator('.fault a').first().click();
    await editor.waitForMark(editor.source, '.current-line', /load float/);
    await editor.page.keyboard.type(' ');
    await editor.source.locator(squiggle).first().waitFor({ state: 'detached' });
    await editor.webview.getByText('The source has changed').waitFor();
  });

  it('writes a launch file where there is none, and runs with what the user makes of it', async () => {
    await editor.open('two.ll');
    // VS Code drops a pending request for lenses when the editor loses the focus.
    await editor.source.locator('.codelens-decoration a').first().waitFor();
    await editor.goTo(twoKernels, '@second');
    await editor.command('Warplens: Run this kernel');
    await editor.beside.locator('.tab.active', { hasText: 'two.second.launch.json' }).waitFor();
    const written = readFileSync(path.join(folder, 'two.second.launch.json'), 'utf8');
    assert.match(written, /"kernel": "second"/);

    await editor.replaceText(editor.beside, JSON.stringify({ kernel: 'second', ...oneThread, args: [] }));
    await editor.notification('Wrote').getByRole('button', { name: 'Run' }).click();
    await editor.notification(/two\.second\.launch\.json: .*argument/).waitFor();
    await editor.beside.locator('.squiggly-error').first().waitFor();

    await editor.replaceText(editor.beside, files['launch.json'].replace('first', 'second'));
    await editor.source.locator('.codelens-decoration a', { hasText: 'Run' }).last().click();
    await editor.webview.locator('.values td', { hasText: '1234' }).waitFor();
    assert.equal(readFileSync(path.join(folder, 'two.second.launch.json'), 'utf8'), written);
  });

  it('checks a launch file against its schema', async () => {
    await editor.open('reverse.reverse.launch.json');
    await editor.goTo(files['reverse.reverse.launch.json'], 'f32');
    await editor.typeOver('f32', 'f33');
    await editor.waitForMark(editor.source, squiggle, /f33/);
  });

  it('shows the progress of a long run, shows PTX meanwhile, and cancels it', async () => {
    await editor.open('endless.ll');
    await editor.clickLens('Run');
    const progress = editor.notification(/Running first.*warp instructions/);
    await progress.waitFor();
    await editor.clickLens('Show PTX');
    await editor.beside.getByText('.entry').waitFor();
    await progress.getByRole('button', { name: 'Cancel' }).click();
    await progress.waitFor({ state: 'detached' });
    assert.equal(await editor.notification('Warplens:').count(), 0);
  });

  it('opens a report from the lens, which follows edits, its fields and the theme', async function () {
    needsTool(this, 'ptxas');
    const text = files['transpose.ll'];
    const { webview } = editor;
    await editor.open('transpose.ll');
    await editor.clickLens('registers (ptxas)');
    await webview.getByText(/32-way bank conflict/).waitFor();
    await editor.source.locator('.view-line', { hasText: /peak:\s\d+\slive/ }).waitFor();
    await screenshot('report');

    const ground = () =>
      webview
        .locator('body')
        .evaluate((body) => body.ownerDocument.defaultView?.getComputedStyle(body).backgroundColor);
    const dark = await ground();
    await editor.command('Preferences: Toggle between Light/Dark Themes');
    await webview.locator('body.vscode-light').waitFor();
    assert.notEqual(await ground(), dark);
    await editor.command('Preferences: Toggle between Light/Dark Themes');

    await webview.getByLabel('Dynamic shared bytes').fill('90000');
    await webview.getByText(/50%: 32 of 64 warps.*limited by shared memory/).waitFor();

    await editor.goTo(text, '"32,32"');
    await editor.typeOver('"32,32"', '"16,16"');
    await webview.getByText(/blocks of 256 threads/).waitFor();
    await editor.goTo(text, '%turned, ptr');
    await editor.typeOver('%turned', '%missing');
    await webview.getByText(/No report/).waitFor();
    assert.equal(await webview.locator('svg').count(), 0);
  });

  it('goes from the pressure chart to the line, by mouse and by keyboard', async function () {
    needsTool(this, 'ptxas');
    const line = lineOf(files['transpose.ll'], '%value =') + 1;
    const cursorAt = (number: number | string) =>
      editor.page.locator('.statusbar-item', { hasText: `Ln ${number},` }).waitFor();
    await editor.open('transpose.ll');
    await editor.goTo(files['transpose.ll'], 'define');
    await editor.command('Warplens: Show registers and occupancy for this kernel');
    await editor.webview.getByText(/\(ptxas\)/).waitFor();
    await editor.webview.locator(`.bar[href="#L${line}"]`).click();
    await cursorAt(line);

    await editor.webview.locator('.bar[tabindex="0"]').press('End');
    await editor.page.keyboard.press('ArrowLeft');
    await editor.page.keyboard.press('Enter');
    await cursorAt((await editor.webview.locator('.bar').nth(-2).getAttribute('href'))?.slice(2) ?? '');
  });

  it('squiggles a divergent barrier in a CUDA file as it is saved', async function () {
    needsTool(this, 'clang-22');
    await editor.open('guarded.cu');
    await editor.command('Warplens: Open kernel IR');
    await editor.beside.locator('.tab.active', { hasText: 'guarded.ll' }).waitFor();
    await editor.beside.locator('.codelens-decoration a').first().waitFor();
    assert.equal(await editor.source.locator(squiggle).count(), 0);

    await editor.goTo(cudaKernel, 'count > 16');
    await editor.typeOver('count', 'thread');
    await editor.page.keyboard.press('Control+s');
    await editor.waitForMark(editor.source, squiggle, /__nvvm_bar_sync/);
    await screenshot('cuda');

    await editor.page.keyboard.type(' @');
    await editor.page.keyboard.press('Control+s');
    await editor.notification(/guarded\.cu:\d+:\d+: error/).waitFor();
    await editor.waitForMark(editor.source, '.squiggly-info', /__nvvm_bar_sync/);
  });

  it("opens a kernel of Triton's cache with the launch that its metadata gives", async () => {
    await editor.command("Warplens: Open a kernel from Triton's cache");
    await editor.choose('add');
    await editor.source.locator('.tab.active', { hasText: 'add.llir' }).waitFor();
    await editor.webview
      .getByText(/in blocks of 128 threads/)
      .first()
      .waitFor();
    await editor.webview.getByText(/32,768 bytes dynamic/).waitFor();
  });

  it('reports on a file of PTX', async () => {
    await editor.open('reverse.ptx');
    await editor.goTo('', '');
    await editor.clickLens('occupancy');
    await editor.webview.getByText(/The peak is \d+ live registers/).waitFor();
  });

  it('shows what a tile kernel is lowered to, and squiggles a wrong shape as it is typed', async () => {
    await editor.open('sums.tile');
    await editor.source.locator('.codelens-decoration a', { hasText: /\d+\sregisters/ }).waitFor();
    await editor.clickLens('Show NVVM IR');
    await editor.beside.getByText('ptx_kernel').first().waitFor();
    await editor.goTo(files['sums.tile'], '1 identities');
    await editor.typeOver('1', '0');
    await editor.waitForMark(editor.source, '.squiggly-error', /reduce/);
  });

  it("shows a tile kernel's IR for another vendor", async () => {
    await editor.open('sums.tile');
    await editor.clickLens('Inspect target IR');
    await editor.choose('LLVM IR for Intel');
    await editor.beside.getByText('spirv64').first().waitFor();
  });
});
