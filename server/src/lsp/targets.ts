import { EventEmitter } from 'node:events';
import { unwatchFile, watchFile } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  DidChangeConfigurationNotification,
  MessageType,
  ShowMessageNotification,
  type ClientCapabilities,
  type Connection,
} from 'vscode-languageserver';
import { UsageError } from '../base/errors';
import type { TargetOptions } from '../engine';
import { archProblem, projectFileCandidates, projectSettings } from '../toolchain/project-settings';
import type { Documents, OpenDocument } from './documents';

const pollMilliseconds = 1000;

interface Tracked {
  latest: Promise<TargetOptions>;
  known?: TargetOptions;
  problems: readonly string[];
  stopWatching(): void;
}

function folderOf(uri: string): string | undefined {
  try {
    return path.dirname(fileURLToPath(uri));
  } catch {
    return undefined; // Not a file: never saved, or on a virtual file system.
  }
}

/** Each document's default target: that of the nearest `warplens.json`, or else the setting `warplens.arch`. */
export class Targets extends EventEmitter<{ change: [document: OpenDocument] }> {
  private readonly tracked = new Map<OpenDocument, Tracked>();
  private capabilities: ClientCapabilities['workspace'];
  /** From an editor that pushes its settings and cannot be asked for them. */
  private pushedArch: unknown;

  constructor(
    private readonly connection: Connection,
    documents: Documents,
  ) {
    super();
    documents.on('open', (document) => this.track(document));
    documents.on('close', (document) => {
      this.tracked.get(document)?.stopWatching();
      this.tracked.delete(document);
    });
    connection.onDidChangeConfiguration(({ settings }: { settings?: { warplens?: { arch?: unknown } } }) => {
      this.pushedArch = settings?.warplens?.arch;
      for (const document of documents.all()) this.refresh(document);
    });
  }

  start({ workspace }: ClientCapabilities): void {
    this.capabilities = workspace;
    if (!workspace?.didChangeConfiguration?.dynamicRegistration) return;
    this.connection.client
      .register(DidChangeConfigurationNotification.type, { section: 'warplens' })
      .catch((error: unknown) =>
        this.connection.console.warn(`Cannot follow the settings: ${String(error)}`),
      );
  }

  /** Undefined for a moment after the document opens. A `change` event follows. */
  known(document: OpenDocument): TargetOptions | undefined {
    return this.tracked.get(document)?.known;
  }

  async latest(document: OpenDocument): Promise<TargetOptions> {
    return (await this.tracked.get(document)?.latest) ?? {};
  }

  private track(document: OpenDocument): void {
    // An editor's own watcher sees neither folders above its workspace nor files opened outside it.
    const folder = folderOf(document.uri);
    const files = folder === undefined ? [] : projectFileCandidates(folder);
    const refresh = (): void => this.refresh(document);
    for (const file of files) watchFile(file, { persistent: false, interval: pollMilliseconds }, refresh);
    const stopWatching = (): void => files.forEach((file) => unwatchFile(file, refresh));
    this.tracked.set(document, { latest: Promise.resolve({}), problems: [], stopWatching });
    refresh();
  }

  private refresh(document: OpenDocument): void {
    const tracked = this.tracked.get(document);
    if (!tracked) return;
    // Chained, so that an older reading never replaces a newer one.
    tracked.latest = tracked.latest.then(async () => {
      const problems: string[] = [];
      const defaultArch =
        (await this.projectArch(document.uri, problems)) ?? (await this.editorArch(document.uri, problems));
      this.warnOfNew(problems);
      tracked.problems = problems;
      if (tracked.known && tracked.known.defaultArch === defaultArch) return tracked.known;
      tracked.known = { defaultArch };
      this.emit('change', document);
      return tracked.known;
    });
  }

  private async projectArch(uri: string, problems: string[]): Promise<string | undefined> {
    const folder = folderOf(uri);
    if (folder === undefined) return undefined;
    try {
      return (await projectSettings(folder)).arch;
    } catch (error) {
      problems.push(error instanceof UsageError ? error.message : String(error));
      return undefined;
    }
  }

  private async editorArch(scopeUri: string, problems: string[]): Promise<string | undefined> {
    const arch: unknown = this.capabilities?.configuration
      ? await this.connection.workspace
          .getConfiguration({ scopeUri, section: 'warplens.arch' })
          .catch(() => null)
      : this.pushedArch;
    if (!arch) return undefined;
    const problem = archProblem(arch);
    if (!problem) return arch as string;
    problems.push(`the setting warplens.arch: ${problem}`);
    return undefined;
  }

  private warnOfNew(problems: readonly string[]): void {
    const shown = [...this.tracked.values()].flatMap((tracked) => tracked.problems);
    for (const problem of problems.filter((problem) => !shown.includes(problem))) {
      // VS Code makes links of Markdown's [text](target) in a notification.
      const message = `Warplens ignores ${problem.replaceAll('](', '] (')}`;
      void this.connection.sendNotification(ShowMessageNotification.type, {
        type: MessageType.Warning,
        message,
      });
    }
  }
}
