// Tile IR in real VS Code.
import { example, folderWith } from '../cli/product';
import { Workbench } from '../editor/workbench';
import { needsTool } from '../tools';

const sums = example('row-sums.tile');

describe('Tile IR in VS Code', function () {
  this.timeout(180_000);
  const editor = new Workbench();

  before(async function () {
    const programs = { codeServer: needsTool(this, 'code-server'), chromium: needsTool(this, 'chromium') };
    await editor.start(programs, folderWith({ 'sums.tile': sums }));
  });

  after(() => editor.stop());

  it('has the lenses, shows the lowered IR, and squiggles a wrong shape as it is typed', async () => {
    await editor.open('sums.tile');
    await editor.source.locator('.codelens-decoration a', { hasText: /\d+\sregisters/ }).waitFor();
    await editor.clickLens('Show NVVM IR');
    await editor.beside.getByText('ptx_kernel').first().waitFor();
    if (process.env.WARPLENS_SCREENSHOTS)
      await editor.page.screenshot({ path: `${process.env.WARPLENS_SCREENSHOTS}/tile.png` });
    await editor.goTo(sums, '1 identities');
    await editor.typeOver('1', '0');
    await editor.waitForMark(editor.source, '.squiggly-error', /reduce/);
  });
});
