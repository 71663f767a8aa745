import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { MessageType, ShowMessageNotification } from 'vscode-languageserver';
import writeFileAtomic from 'write-file-atomic';
import type { Services } from '../services';

/** Results as files in a folder of this server's own, which is all that a plain editor can be asked to show. */
export class ShownFiles {
  private folder: string | undefined;

  constructor(private readonly services: Pick<Services, 'connection' | 'client'>) {}

  async showText(name: string, text: string): Promise<void> {
    const file = path.join(this.ownFolder(), name.replace(/[^\w.-]/g, '_').slice(-120));
    await writeFileAtomic(file, text, { fsync: false });
    await this.show(file);
  }

  async show(file: string): Promise<void> {
    const { connection, client } = this.services;
    if (client.capabilities.window?.showDocument?.support)
      await connection.window.showDocument({ uri: pathToFileURL(file).href, takeFocus: true });
    else
      await connection.sendNotification(ShowMessageNotification.type, {
        type: MessageType.Info,
        message: `Warplens wrote ${file}`,
      });
  }

  private ownFolder(): string {
    if (this.folder !== undefined) return this.folder;
    const folder = (this.folder = mkdtempSync(path.join(os.tmpdir(), 'warplens-')));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }
}
