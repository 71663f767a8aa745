import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Browser, type FrameLocator, type Locator, type Page } from 'playwright-core';
import { folderWith, root } from '../cli/product';

const patienceMilliseconds = 45_000;

const settings = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.tips.enabled': false,
  'workbench.editor.restoreViewState': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.activityBar.location': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.hover.above': false,
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.occurrencesHighlight': 'off',
  'breadcrumbs.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'warplens.run.maxSteps': 1e15,
};

const offlineFlags = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

function addressOf(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let log = '';
    const read = (chunk: Buffer): void => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec((log += chunk.toString()))?.[1];
      if (address) resolve(address);
    };
    server.stdout?.on('data', read);
    server.stderr?.on('data', read);
    server.on('error', reject).on('exit', () => reject(new Error(`code-server ended:\n${log}`)));
  });
}

/** Repeats a gesture that VS Code may have lost. */
async function patiently(
  gesture: (timeout: number) => Promise<void>,
  recover?: () => Promise<void>,
): Promise<void> {
  for (const deadline = Date.now() + patienceMilliseconds; ; await recover?.()) {
    try {
      return await gesture(5000);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Real VS Code, as code-server in Chromium, with the packaged extension installed. */
export class Workbench {
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  async start(
    programs: { codeServer: string; chromium: string },
    folder: string,
    variables: NodeJS.ProcessEnv = {},
  ): Promise<void> {
    const data = folderWith({
      'User/settings.json': JSON.stringify(settings),
      'config.yaml': 'auth: none\n',
    });
    const vsix = path.join(data, 'warplens.vsix');
    execFileSync(process.execPath, [path.join(root, 'scripts/package.mjs'), vsix], {
      timeout: patienceMilliseconds,
    });

    // code-server needs the Node that was installed beside it.
    const codeServer = realpathSync(programs.codeServer);
    const PATH = [path.dirname(codeServer), process.env.PATH].join(path.delimiter);
    // Without VSCODE_CLI, extensions get the PATH of a login shell.
    const own = { PATH, VSCODE_CLI: '1', EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: data };
    const env = { ...process.env, ...variables, ...own };
    const places = [
      '--config',
      path.join(data, 'config.yaml'),
      '--user-data-dir',
      data,
      '--extensions-dir',
      path.join(data, 'extensions'),
    ];
    execFileSync(codeServer, [...places, '--install-extension', vsix], {
      env,
      timeout: patienceMilliseconds,
    });

    const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'];
    // Its launcher is a shell script, so it gets a process group that can be ended as one.
    this.server = spawn(codeServer, [...places, ...quiet, '--bind-addr', '127.0.0.1:0'], {
      env,
      detached: true,
    });
    const address = await addressOf(this.server);

    this.browser = await chromium.launch({ executablePath: programs.chromium, args: offlineFlags });
    const permissions = ['clipboard-read', 'clipboard-write'];
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 800 }, permissions });
    this.page.setDefaultTimeout(patienceMilliseconds);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await this.page.locator('.explorer-item').first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) process.kill(-this.server.pid, 'SIGKILL');
  }

  get source(): Locator {
    return this.page.locator('.editor-group-container').nth(0);
  }

  get beside(): Locator {
    return this.page.locator('.editor-group-container').nth(1);
  }

  get webview(): FrameLocator {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** The quick input closes when anything else takes the focus, as happens while VS Code starts; it is then opened again. */
  private async pick(opener: string | Locator, text: string, choice: Locator): Promise<void> {
    await patiently(
      async (timeout) => {
        await (typeof opener === 'string' ? this.page.keyboard.press(opener) : opener.click({ timeout }));
        await this.page.locator('.quick-input-box input').fill(text, { timeout });
        await choice.first().click({ timeout });
      },
      () => this.page.keyboard.press('Escape'),
    );
  }

  /** Runs a command by its title in the palette. */
  async command(title: string): Promise<void> {
    await this.pick(
      'F1',
      `>${title}`,
      this.page.locator('.quick-input-list .label-name').getByText(title, { exact: true }),
    );
  }

  /** Picks from the list of an item in the status bar. */
  async chooseAt(item: string, label: string): Promise<void> {
    const choice = this.page.locator('.quick-input-list .label-name').getByText(label, { exact: true });
    await this.pick(this.statusItem(item), label, choice);
  }

  /** Picks from a list that is open or about to open. */
  async choose(label: string): Promise<void> {
    const list = this.page.locator('.quick-input-list .label-name');
    await this.page.locator('.quick-input-box input:not([placeholder^="Type the name"])').fill(label);
    await list.getByText(label, { exact: true }).first().click();
  }

  statusItem(text: string): Locator {
    return this.page.locator('.statusbar-item[id*=warplens]', { hasText: text });
  }

  async waitForText(group: Locator, text: string): Promise<void> {
    for (const deadline = Date.now() + patienceMilliseconds; Date.now() < deadline; await sleep(200))
      if ((await this.textOf(group)) === text) return;
    throw new Error(`the editor holds ${await this.textOf(group)}, not ${text}`);
  }

  /** A click misses if a file comes or goes at that moment, and the explorer's rows move. */
  async open(name: string): Promise<void> {
    await patiently(async (timeout) => {
      // A file opens in the group that had the focus last, which a web view may have taken.
      if ((await this.beside.count()) > 0) await this.source.locator('.tab.active').click({ timeout });
      await this.page.locator('.explorer-item').getByText(name, { exact: true }).dblclick({ timeout });
      await this.source.locator('.tab.active', { hasText: name }).waitFor({ timeout });
    });
    await this.source.locator('.view-line').first().waitFor();
  }

  /** VS Code drops a pending request for lenses when the editor loses the focus, and asks again when it returns. */
  async clickLens(title: string): Promise<void> {
    await patiently(
      (timeout) =>
        this.source.locator('.codelens-decoration a', { hasText: title }).first().click({ timeout }),
      async () => {
        await this.page.keyboard.press('Control+0');
        await this.source.locator('.tab.active').click();
      },
    );
  }

  /** Puts the cursor at the start of `part`, given the source's text. */
  async goTo(text: string, part: string): Promise<void> {
    const before = text.slice(0, text.indexOf(part)).split('\n');
    await this.source.locator('.tab.active').click();
    const entry = this.page.locator('.quick-input-list .label-name', { hasText: `line ${before.length}` });
    await this.pick('Control+g', `:${before.length}:${(before.at(-1)?.length ?? 0) + 1}`, entry);
    await this.page.locator('.quick-input-widget').waitFor({ state: 'hidden' });
  }

  /** Types over `old`, which stands at the cursor. */
  async typeOver(old: string, typed: string): Promise<void> {
    for (let left = old.length; left > 0; left--) await this.page.keyboard.press('Delete');
    await this.page.keyboard.type(typed);
  }

  /** The whole text of an editor; the page holds only the lines on screen. */
  async textOf(group: Locator): Promise<string> {
    await group.locator('.view-lines').click();
    await this.page.keyboard.press('Control+a');
    await this.page.keyboard.press('Control+c');
    await this.page.keyboard.press('Control+Home');
    return this.page.evaluate<string>('navigator.clipboard.readText()');
  }

  async replaceText(group: Locator, text: string): Promise<void> {
    await group.locator('.view-lines').click();
    await this.page.keyboard.press('Control+a');
    await this.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
    await this.page.keyboard.press('Control+v');
    await group.locator('.view-lines', { hasText: text }).waitFor();
  }

  /** Waits until a mark such as a squiggle is drawn on a line that matches. Marks and text share only their height. */
  async waitForMark(group: Locator, mark: string, line: RegExp): Promise<void> {
    const rowsOf = (rows: Locator): Promise<[string, string][]> =>
      rows.evaluateAll((all) => all.map((row): [string, string] => [row.style.top, row.textContent ?? '']));
    let marked: string[] = [];
    for (const deadline = Date.now() + patienceMilliseconds; Date.now() < deadline; await sleep(100)) {
      const texts = new Map(await rowsOf(group.locator('.view-line')));
      const marks = await rowsOf(group.locator('.view-overlays > div', { has: this.page.locator(mark) }));
      marked = marks.map(([top]) => texts.get(top)?.replace(/\s/g, ' ') ?? '');
      if (marked.some((text) => line.test(text))) return;
    }
    throw new Error(`${mark} is on ${JSON.stringify(marked)}, not on ${line}`);
  }

  /** The texts that the extension has added to the ends of the source's lines. */
  async annotations(): Promise<string> {
    const spans = this.source.locator('.view-line [class*=TextEditorDecorationType]');
    await spans.first().waitFor({ state: 'attached' });
    return spans.evaluateAll((all) =>
      all.map((span) => span.ownerDocument.defaultView?.getComputedStyle(span, '::after').content).join(),
    );
  }

  /** Closes every editor and notification, and saves nothing. */
  async closeEverything(): Promise<void> {
    await this.page.keyboard.press('Escape');
    await this.source.locator('.tab.active').click();
    await this.command('Notifications: Clear All Notifications');
    const tabs = this.page.locator('.part.editor .tab');
    for (let open = await tabs.count(); open > 0; open--) {
      // From the right: a web view that comes to the front would take the focus from the palette.
      const tab = tabs.nth(open - 1);
      if ((await tab.getAttribute('class'))?.includes('dirty')) {
        await tab.click();
        await this.command('View: Revert and Close Editor');
      } else await tab.click({ button: 'middle' });
      await tab.waitFor({ state: 'detached' });
    }
  }
}
