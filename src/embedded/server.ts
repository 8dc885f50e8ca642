import { Config, type Directives, type OptionName } from '../config/config.ts';
import type { Call } from '../engine/call.ts';
import type { Origin } from '../engine/client.ts';
import type { Engine } from '../engine/engine.ts';
import { DataSnapshot, emptyData, Faults, loadFile } from '../features/controls/controls.lazy.ts';
import { ServerClock } from '../features/controls/server-clock.ts';
import { Network } from '../features/net/index.ts';
import { TemporaryFolder } from '../features/persistence/temporary-folder.ts';
import { Replication } from '../features/replication/replication.lazy.ts';
import { Server } from '../server.ts';
import { checkInteger, checkOptions } from '../util/option-checks.ts';
import { Random } from '../util/random.ts';
import { EmbeddedClient } from './client.lazy.ts';
import type { Argument } from './client.ts';
import { urlOf } from './url.ts';

export interface ServerOptions {
  /** A free one by default. */
  readonly port?: number;
  /** redis.conf directives, such as `{ maxmemory: '10mb' }`. */
  readonly config?: Directives;
  /** Makes every random choice and every hash-table order repeat. */
  readonly seed?: number;
  /** The time at which the server's clock starts. */
  readonly now?: Date | number;
}

export interface CommandEvent {
  /** In upper case. A subcommand is the first of the arguments. */
  readonly name: string;
  readonly args: string[];
  readonly db: number;
  /** `network` for a client's commands, `embedded` for those of `call`, `script` for those inside a script. */
  readonly origin: Origin;
}

/** A server inside the caller's process. It prints nothing, writes no file and installs no signal handler. */
export class EmbeddedServer {
  host = '';
  port = 0;
  private readonly random: Random;
  private readonly listeners = new Set<(event: CommandEvent) => void>();
  private faultsInUse: Faults | undefined = undefined;
  // A restart replaces these two.
  private server!: Server;
  private startingSettings!: Config['values'];
  /** Starting and stopping are serialized, so that a `close` during a `restart` leaves nothing behind. */
  private turn: Promise<unknown> = Promise.resolve();
  private isOffline = false;
  /** @internal */
  isClosed = false;

  /** @internal `prepare` sees each engine before it starts. Topologies make their nodes with it. */
  constructor(
    private readonly options: ServerOptions,
    readonly clock: ServerClock,
    private readonly prepare?: (engine: Engine) => void,
    private readonly isSentinel = false,
  ) {
    this.random = new Random(options.seed);
  }

  /** With the password, if `requirepass` is set. */
  get url(): string {
    return urlOf(this.host, this.port, this.engine.settings);
  }

  get faults(): Faults {
    this.faultsInUse ??= new Faults(this.engine);
    return this.faultsInUse;
  }

  /** @internal */
  get engine(): Engine {
    return this.server.engine;
  }

  private get client(): EmbeddedClient {
    return this.engine.service(EmbeddedClient);
  }

  /** Runs a command. The reply is a string, a number, null or an array of those; an error reply rejects. */
  // biome-ignore lint/suspicious/noExplicitAny: the type depends on the command, and tests should need no cast
  call(command: string, ...args: Argument[]): Promise<any> {
    return this.client.call([command, ...args], 'text');
  }

  /** As `call`, with Buffers for strings. */
  // biome-ignore lint/suspicious/noExplicitAny: as above
  callBuffer(command: string, ...args: Argument[]): Promise<any> {
    return this.client.call([command, ...args], 'buffers');
  }

  snapshot(): DataSnapshot {
    return new DataSnapshot(this.engine);
  }

  /** Replaces all the data. Times to live, and idle times in consumer groups, are as they were in the snapshot. */
  restore(snapshot: DataSnapshot): void {
    if (!(snapshot instanceof DataSnapshot)) throw new TypeError('restore takes what snapshot() returned');
    snapshot.restoreTo(this.engine);
  }

  /** Replaces all the data with that of an RDB file, which is only read. */
  load(path: string | URL): Promise<void> {
    return loadFile(this.engine, path);
  }

  /** Back to an empty server with its starting settings, clock and seed. Connections and listeners stay. */
  reset(): void {
    this.resetState();
    this.clock.reset();
    this.restoreRole();
  }

  /** @internal All of `reset` but the clock, the role and an outage, which in a topology are not one server's own. */
  protected resetState(): void {
    const { engine } = this;
    emptyData(engine);
    this.faultsInUse?.clear();
    this.restoreSettings();
    engine.serverReset.emit();
    for (const [client, wait] of engine.blocking.entries()) if (wait.timeoutMs > 0) engine.blocking.unblock(client);
    engine.output.schedule();
    engine.resetStats();
    this.client.reset();
    this.reseed();
  }

  /** Drops the connections and refuses new ones. The data stays, and `call` still works. */
  goOffline(): Promise<void> {
    this.isOffline = true;
    return this.inTurn(() => this.engine.service(Network).close());
  }

  /** Listens again, on the same port. */
  goOnline(): Promise<void> {
    this.isOffline = false;
    return this.inTurn(async () => {
      if (this.engine.isStopped) throw new Error('The server was shut down. restart() starts it again.');
      await this.engine.service(Network).listen();
    });
  }

  /** Stops without a last save, and starts again on the same port. Only what was persisted comes back. */
  restart(): Promise<void> {
    this.isOffline = false;
    return this.inTurn(async () => {
      const inherit = this.engine.service(TemporaryFolder).handOver();
      await this.server.stop();
      await this.start(inherit);
    });
  }

  /** Calls the listener for each command that runs, before its reply is sent. */
  on(event: 'command', listener: (event: CommandEvent) => void): this {
    if (event !== 'command') throw new TypeError(`There is no event '${event}'. There is: command`);
    if (typeof listener !== 'function') throw new TypeError('The listener must be a function');
    this.listeners.add(listener);
    this.engine.commandStarting.on(this.report);
    return this;
  }

  off(_event: 'command', listener: (event: CommandEvent) => void): this {
    this.listeners.delete(listener);
    if (this.listeners.size === 0) this.engine.commandStarting.off(this.report);
    return this;
  }

  /** Saves first, if the settings have `save` points. It rejects if that fails, but stops all the same. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.turn;
    try {
      if (!this.engine.isStopped) this.engine.shuttingDown.emit({});
    } finally {
      await this.server.stop();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async start(inherit?: (engine: Engine) => void): Promise<this> {
    const { options, clock, random } = this;
    const port = this.port || options.port;
    const config = new Config(port === undefined ? { ...options.config } : { ...options.config, port });
    if (!config.wasGiven('port')) config.record('port', 0);
    this.server = new Server(config, { clock: clock.source, random, isSentinel: this.isSentinel });
    const { engine } = this;
    this.faultsInUse?.attach(engine);
    clock.drive(engine);
    this.prepare?.(engine);
    inherit?.(engine);
    await this.server.start();
    if (this.listeners.size > 0) engine.commandStarting.on(this.report);
    if (this.port === 0) this.reseed();
    ({ host: this.host, port: this.port } = engine.service(Network));
    this.startingSettings = config.copyOfValues();
    return this;
  }

  /** Commands draw from a sequence apart from the start-up's, so that `reset` can begin it again. */
  private reseed(): void {
    if (this.options.seed !== undefined) this.random.reseed(~this.options.seed);
  }

  private restoreSettings(): void {
    const { config } = this.engine;
    const kept = config.hasBorrowedDir ? ['replicaof', 'dir'] : ['replicaof'];
    const changed = (Object.keys(config.values) as OptionName[]).filter(
      (name) => !kept.includes(name) && config.values[name] !== this.startingSettings[name],
    );
    if (changed.length === 0) return;
    const pending = config.set(changed.map((name) => [name, config.text(name, this.startingSettings)]));
    if (pending !== undefined) void this.inTurn(() => pending);
  }

  /** Online, in its starting role. */
  private restoreRole(): void {
    const { replicaof } = this.startingSettings;
    const replication = this.engine.service(Replication);
    if (replicaof === undefined) replication.promote();
    else replication.follow(replicaof.host, replicaof.port);
    if (this.isOffline) void this.goOnline();
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.isClosed ? Promise.reject(new Error('The server is closed')) : this.turn.then(work);
    this.turn = Promise.allSettled([this.turn, done]);
    return done;
  }

  /** Listeners run once the command is over, so they may use any control, and cannot break it by throwing. */
  private readonly report = ({ client, argv, db }: Call): void => {
    if (this.engine.blocking.isBlocked(client)) return;
    const [name, ...args] = argv.map((word) => word.view().toString());
    const event: CommandEvent = { name: name.toUpperCase(), args, db: db.id, origin: client.origin };
    for (const listener of this.listeners) void Promise.resolve(event).then(listener);
  };
}

export async function startServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  checkOptions('startServer', options, ['port', 'config', 'seed', 'now']);
  if (options.seed !== undefined) checkInteger('seed', options.seed, Number.MIN_SAFE_INTEGER);
  return new EmbeddedServer(options, new ServerClock(options.now)).start();
}
