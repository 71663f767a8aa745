import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cancelled, UsageError } from '../base/errors';
import { measure, type Measurements } from '../engine/report';
import type { ResourceAnswer } from '../engine/resources';
import type { Block } from '../resources/model';
import { findTool } from '../toolchain/tools';
import type { OpenDocument } from './documents';
import type { Services } from './services';
import type { EngineThread } from './worker/thread';

/** After an edit, so that a burst of keys compiles once. */
const settleMilliseconds = 150;
const ptxasDelayMilliseconds = 300;

/** The resources of one version of a document. */
export interface Figures {
  readonly version: number;
  readonly answer: ResourceAnswer;
  /** `running` while ptxas is at work, and absent if it is not used. */
  measured?: Measurements | 'running';
}

interface Entry {
  readonly figures: Promise<Figures>;
  readonly controller: AbortController;
}

/** Compiles a document when its figures are first asked for, in a thread of its own, and then has ptxas measure it. */
export class Resources extends EventEmitter<{ refresh: [document: OpenDocument] }> {
  private readonly entries = new Map<OpenDocument, Entry>();
  private readonly editedAt = new WeakMap<OpenDocument, number>();
  /** Many edits, such as those to comments, leave the PTX as it was. */
  private readonly lastMeasured = new WeakMap<OpenDocument, { key: string; measured: Measurements }>();
  private readonly thread: EngineThread;

  constructor(private readonly services: Pick<Services, 'documents' | 'settings' | 'newThread'>) {
    super();
    const { documents, settings } = services;
    this.thread = services.newThread();
    documents.on('close', (document) => this.forget(document));
    documents.on('change', (document) => {
      this.editedAt.set(document, performance.now());
      this.forget(document);
    });
    const renew = (document: OpenDocument): void => {
      if (this.forget(document)) this.emit('refresh', document);
    };
    settings.on('change', renew).on('editorChange', () => [...this.entries.keys()].forEach(renew));
  }

  /** For the text as last edited: if it changes meanwhile, so does the answer. */
  async of(document: OpenDocument): Promise<Figures> {
    while (this.services.documents.isOpen(document)) {
      await this.services.settings.latest(document);
      const entry = this.entries.get(document) ?? this.start(document);
      const outcome = await entry.figures.catch((error: unknown) =>
        entry.controller.signal.aborted ? undefined : Promise.reject(error),
      );
      if (outcome && !entry.controller.signal.aborted) return outcome;
    }
    throw new Cancelled();
  }

  /** The memory findings depend on the block's shape, so this is computed apart. */
  async withBlock(
    document: OpenDocument,
    kernel: string,
    block: Block,
    signal: AbortSignal,
  ): Promise<ResourceAnswer> {
    const input = { ...(await this.services.settings.latest(document)), kernel, block };
    return (await this.thread.perform({ document, name: 'resources', input, signal })).output;
  }

  private forget(document: OpenDocument): boolean {
    this.entries.get(document)?.controller.abort();
    return this.entries.delete(document);
  }

  private start(document: OpenDocument): Entry {
    const controller = new AbortController();
    const entry = { controller, figures: this.compute(document, controller.signal) };
    this.entries.set(document, entry);
    return entry;
  }

  private async compute(document: OpenDocument, signal: AbortSignal): Promise<Figures> {
    const wait = (this.editedAt.get(document) ?? -Infinity) + settleMilliseconds - performance.now();
    if (wait > 0) await sleep(wait, undefined, { signal });
    const input = await this.services.settings.latest(document);
    const { version, output: answer } = await this.thread.perform({
      document,
      name: 'resources',
      input,
      signal,
    });
    const figures: Figures = { version, answer };
    if (answer.units.length === 0) return figures;
    try {
      const ptxas = await this.findPtxas();
      if (ptxas) this.startMeasuring(ptxas, document, figures, signal);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      figures.measured = { usages: new Map(), problem: `the setting warplens.tools.ptxas: ${error.message}` };
    }
    return figures;
  }

  private async findPtxas(): Promise<string | undefined> {
    const { settings } = this.services;
    if ((await settings.ofUser('useToolchain')) === false) return undefined;
    const named = ((await settings.ofUser('tools')) as { ptxas?: unknown } | null | undefined)?.ptxas;
    return findTool('ptxas', typeof named === 'string' ? named : undefined);
  }

  private startMeasuring(ptxas: string, document: OpenDocument, figures: Figures, signal: AbortSignal): void {
    const { units } = figures.answer;
    const key = [ptxas, ...units.flatMap(({ arch, ptx }) => [arch, ptx])].join('\n');
    const last = this.lastMeasured.get(document);
    figures.measured = last?.key === key ? last.measured : 'running';
    if (figures.measured !== 'running') return;
    const finish = (measured: Measurements): void => {
      if (signal.aborted) return;
      this.lastMeasured.set(document, { key, measured });
      figures.measured = measured;
      this.emit('refresh', document);
    };
    sleep(ptxasDelayMilliseconds, undefined, { signal })
      .then(() => measure(ptxas, units, signal))
      .then(finish, (error: unknown) => finish({ usages: new Map(), problem: String(error) }));
  }
}
