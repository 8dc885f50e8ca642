/** The library's server where there are no sockets or files, as in a browser. */
import { Hosting } from '../features/controls/host.ts';
import { ServerClock } from '../features/controls/server-clock.ts';
import { usesDisk } from '../features/persistence/on-demand.ts';
import { noFiles, noSockets } from '../platform/browser/missing.ts';
import { checkInteger, checkOptions } from '../util/option-checks.ts';
import type { ServerControls } from './api.ts';
import type { ServerOptions } from './options.ts';
import { EmbeddedServer } from './server.ts';

const OPTIONS = ['config', 'emulate', 'seed', 'now', 'data'] as const;

export type SocketlessOptions = Pick<ServerOptions, (typeof OPTIONS)[number]>;

type Control =
  'call' | 'callBuffer' | 'clock' | 'faults' | 'waitFor' | 'restart' | 'close' | typeof Symbol.asyncDispose;
type DataControl = 'getData' | 'setData' | 'snapshot' | 'restore' | 'checkpoint' | 'reset';

export type SocketlessControls = Pick<ServerControls, Control | DataControl | 'on' | 'once' | 'off'>;

class SocketlessServer extends EmbeddedServer {
  constructor(options: SocketlessOptions) {
    super(options, new ServerClock(options.now), {
      prepare: (engine) => {
        // These would fail only later, and tell nobody.
        if (usesDisk(engine.config)) noFiles();
        if (engine.settings.replicaof !== undefined) noSockets();
        engine.service(Hosting).findHost = () => ({
          controls: this.controls,
          reset: () => this.reset(),
          checkpoint: () => this.checkpoint(),
          restart: () => this.restart(),
        });
      },
    });
  }

  override get url(): string {
    return noSockets();
  }

  override async goOffline(): Promise<void> {
    noSockets();
  }
}

/** @internal */
export function startServer(options?: SocketlessOptions): Promise<EmbeddedServer>;
export function startServer(options?: SocketlessOptions): Promise<SocketlessControls>;
export async function startServer(options: SocketlessOptions = {}): Promise<SocketlessControls> {
  checkOptions('startServer', options, OPTIONS);
  if (options.seed !== undefined) checkInteger('seed', options.seed, Number.MIN_SAFE_INTEGER);
  return new SocketlessServer(options).start();
}
