/** The server's side of `thread: true`: an ordinary embedded server, whose controls are worked by messages. */
import type { Engine } from '../../engine/engine.ts';
import { copyPlain } from '../../features/controls/copy-plain.ts';
import type { EventName } from '../../features/controls/events.ts';
import type { Fault, FaultKind } from '../../features/controls/faults.ts';
import { ServerClock } from '../../features/controls/server-clock.ts';
import { DataSnapshot } from '../../features/controls/snapshots.ts';
import type { ServerOptions } from '../options.ts';
import { EmbeddedServer } from '../server.ts';
import type { Notice, Outcome, Request, Wiring } from './messages.ts';
import { SharedState } from './shared-state.ts';

export interface Address {
  readonly host: string;
  readonly port: number;
  readonly url: string;
  readonly httpUrl: string | undefined;
  readonly httpToken: string | undefined;
  readonly uiUrl: string | undefined;
}

export function serveThread({ port, syncPort, memory }: Wiring): void {
  const shared = new SharedState(memory);
  const operations = new Operations(shared, (notice) => port.postMessage(notice));
  port.on('message', async ({ operation, args, id }: Request) => {
    const run = async (): Promise<unknown> => Reflect.apply(Reflect.get(operations, operation), operations, args);
    const outcome: Outcome = await run().then(
      (value) => ({ value }),
      (error) => ({ error: { ...error, name: error.name, message: error.message ?? String(error) } }),
    );
    if (id !== undefined) return port.postMessage({ kind: 'outcome', id, outcome } satisfies Notice);
    syncPort.postMessage(outcome);
    shared.endCall();
  });
}

/** What the test's thread can ask for. Arguments and results must survive `postMessage`. */
export class Operations {
  private embedded!: EmbeddedServer;
  private readonly faults: Fault[] = [];
  private readonly relays = { command: this.relay('command'), reply: this.relay('reply') };

  constructor(
    private readonly shared: SharedState,
    private readonly notify: (notice: Notice) => void,
  ) {}

  async start(options: ServerOptions): Promise<Address> {
    const prepare = (engine: Engine): void => {
      this.notify({ kind: 'state', isServing: true });
      engine.shutDown.on(() => this.notify({ kind: 'state', isServing: false }));
    };
    this.embedded = await new EmbeddedServer(options, new ServerClock(options.now), { prepare }).start();
    return this.address();
  }

  address(): Address {
    const { host, port, url, httpUrl, httpToken, uiUrl } = this.embedded;
    return { host, port, url, httpUrl, httpToken, uiUrl };
  }

  /** For the controls that need nothing translated. */
  server(method: keyof EmbeddedServer, ...args: unknown[]): unknown {
    return Reflect.apply(Reflect.get(this.embedded, method) as () => unknown, this.embedded, args);
  }

  clock(method: 'now' | 'advance' | 'set' | 'freeze' | 'resume', argument?: Date | number): unknown {
    return this.embedded.clock[method](argument as number);
  }

  follow(): void {
    const { shared, notify } = this;
    this.embedded.clock.followLeader({
      now: () => shared.readTime(),
      refresh: () => shared.refreshTime(() => notify({ kind: 'time wanted' })),
    });
  }

  load(path: string, isUrl: boolean): Promise<void> {
    return this.embedded.load(isUrl ? new URL(path) : path);
  }

  restore(snapshot: DataSnapshot): void {
    this.embedded.restore(new DataSnapshot(copyPlain(snapshot.chunks), snapshot.takenAt));
  }

  /** Gives the fault's index. */
  addFault(kind: FaultKind, options: unknown): number {
    return this.faults.push(this.embedded.faults[kind](options as never)) - 1;
  }

  removeFault(index: number): void {
    this.faults[index].remove();
  }

  clearFaults(): void {
    this.embedded.faults.clear();
  }

  hits(): number[] {
    return this.faults.map(({ hits }) => hits);
  }

  watch(name: EventName, isWanted: boolean): void {
    this.embedded[isWanted ? 'on' : 'off'](name, this.relays[name]);
  }

  private relay(name: EventName): (event: Extract<Notice, { kind: 'event' }>['event']) => void {
    return (event) => this.notify({ kind: 'event', name, event });
  }
}
