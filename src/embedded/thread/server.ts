/** The test's side of `thread: true`. Each control is carried out by the embedded server in the worker. */
import { copyPlain } from '../../features/controls/copy-plain.ts';
import type { Data, GetDataOptions, SetDataOptions } from '../../features/controls/data.ts';
import { CommandEmitter } from '../../features/controls/events.ts';
import type { Fault, FaultKind } from '../../features/controls/faults.ts';
import { Listeners } from '../../features/controls/listeners.ts';
import { checkedSource } from '../../features/controls/server-clock.ts';
import { checkSnapshot, DataSnapshot } from '../../features/controls/snapshots.ts';
import { workerProgram } from '../../platform/threads.ts';
import type { ClockControls, FaultControls, ServerControls } from '../api.ts';
import type { Argument } from '../client.ts';
import type { ServerOptions } from '../options.ts';
import { ThreadLink } from './link.ts';
import type { Address } from './worker.ts';

export async function startThread(options: ServerOptions): Promise<ServerControls> {
  const link = new ThreadLink(workerProgram());
  try {
    return new ThreadServer(link, await link.call('start', options));
  } catch (error) {
    await link.close();
    throw error;
  }
}

class ThreadServer extends CommandEmitter implements ServerControls {
  readonly host: string;
  readonly port: number;
  readonly httpUrl: string | undefined;
  readonly httpToken: string | undefined;
  readonly uiUrl: string | undefined;
  readonly clock: ClockControls;
  readonly faults: FaultControls;
  private readonly ownListeners: Listeners;
  /** These two can still be read once the thread has ended. */
  private lastUrl: string;
  private lastHits: readonly number[] = [];
  private closing: Promise<void> | undefined = undefined;

  constructor(
    private readonly link: ThreadLink,
    address: Address,
  ) {
    super();
    ({ host: this.host, port: this.port, url: this.lastUrl } = address);
    ({ httpUrl: this.httpUrl, httpToken: this.httpToken, uiUrl: this.uiUrl } = address);
    this.clock = clockOver(link);
    this.faults = {
      fail: (options) => this.addFault('fail', options),
      delay: (options) => this.addFault('delay', options),
      dropReply: (options) => this.addFault('dropReply', options),
      disconnect: (options) => this.addFault('disconnect', options),
      clear: () => void (this.isLinked && link.callSync('clearFaults')),
    };
    this.ownListeners = new Listeners((name, isWanted) => this.isLinked && link.callSync('watch', name, isWanted));
    link.eventCame.on(({ name, event }) => {
      const copy = copyPlain(event);
      // What a listener throws becomes a rejection, as it does when the server is in this thread.
      for (const listener of this.ownListeners.take(name)) void (async () => listener(copy))();
    });
  }

  get url(): string {
    if (this.isLinked) this.lastUrl = this.link.callSync('address').url;
    return this.lastUrl;
  }

  /** The events that are on their way go to those who listened when they happened. */
  protected get listeners(): Listeners {
    this.link.drain();
    return this.ownListeners;
  }

  private get isLinked(): boolean {
    return this.link.endedBy === undefined;
  }

  call(command: string, ...args: Argument[]): Promise<unknown> {
    return this.link.call('server', 'call', command, ...args);
  }

  callBuffer(command: string, ...args: Argument[]): Promise<unknown> {
    return this.link.call('server', 'callBuffer', command, ...args);
  }

  getData(options?: GetDataOptions): Record<string, unknown> {
    return this.link.callSync('server', 'getData', options) as Record<string, unknown>;
  }

  setData(data: Data, options?: SetDataOptions): void {
    this.link.callSync('server', 'setData', data, options);
  }

  snapshot(): DataSnapshot {
    const { chunks, takenAt } = this.link.callSync('server', 'snapshot') as DataSnapshot;
    return new DataSnapshot(chunks, takenAt);
  }

  restore(snapshot: DataSnapshot): void {
    this.link.callSync('restore', checkSnapshot(snapshot));
  }

  load(path: string | URL): Promise<void> {
    return this.link.call('load', String(path), typeof path === 'object');
  }

  checkpoint(): void {
    this.link.callSync('server', 'checkpoint');
  }

  pushCheckpoint(): void {
    this.link.callSync('server', 'pushCheckpoint');
  }

  popCheckpoint(): void {
    this.link.callSync('server', 'popCheckpoint');
  }

  unref(): void {
    this.link.unref();
  }

  reset(): void {
    this.link.callSync('server', 'reset');
  }

  async goOffline(): Promise<void> {
    await this.link.call('server', 'goOffline');
  }

  async goOnline(): Promise<void> {
    await this.link.call('server', 'goOnline');
  }

  async restart(): Promise<void> {
    await this.link.call('server', 'restart');
  }

  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async end(): Promise<void> {
    try {
      await this.link.call('server', 'close');
    } finally {
      this.readHits();
      this.ownListeners.close();
      await this.link.close();
    }
  }

  private addFault(kind: FaultKind, options: unknown): Fault {
    const index = this.link.callSync('addFault', kind, options);
    const readHits = (): number => this.readHits()[index] ?? 0;
    return {
      get hits(): number {
        return readHits();
      },
      remove: () => void (this.isLinked && this.link.callSync('removeFault', index)),
    };
  }

  private readHits(): readonly number[] {
    if (this.isLinked) this.lastHits = this.link.callSync('hits');
    return this.lastHits;
  }
}

function clockOver(link: ThreadLink): ClockControls {
  return {
    now: () => link.callSync('clock', 'now') as number,
    advance: (milliseconds) => void link.callSync('clock', 'advance', milliseconds),
    set: (time) => void link.callSync('clock', 'set', time),
    freeze: () => void link.callSync('clock', 'freeze'),
    resume: () => void link.callSync('clock', 'resume'),
    follow(now) {
      link.shareTime(checkedSource(now));
      link.callSync('follow');
    },
  };
}
