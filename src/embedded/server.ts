import { type CommandLine, Config } from '../config/config.ts';
import type { Engine } from '../engine/engine.ts';
import { Controls } from '../features/controls/controls.lazy.ts';
import type { Data, GetDataOptions, SetDataOptions } from '../features/controls/data.ts';
import { CommandEmitter } from '../features/controls/events.ts';
import type { Faults } from '../features/controls/faults.ts';
import { Hosting } from '../features/controls/host.ts';
import type { Listeners } from '../features/controls/listeners.ts';
import type { ServerClock } from '../features/controls/server-clock.ts';
import type { DataSnapshot } from '../features/controls/snapshots.ts';
import { Http } from '../features/http/index.ts';
import { Network } from '../features/net/index.ts';
import { TemporaryFolder } from '../features/persistence/temporary-folder.lazy.ts';
import { Replication } from '../features/replication/replication.lazy.ts';
import { Inspector } from '../inspector/http/inspector.lazy.ts';
import { Server } from '../server.ts';
import { Random } from '../util/random.ts';
import { EmbeddedClient } from './client.lazy.ts';
import type { Argument } from './client.ts';
import { directivesOf, type ServerOptions } from './options.ts';
import { RemoteControl } from './remote-control.lazy.ts';
import type { Deployment } from './remote-control.ts';
import { urlOf } from './url.ts';

/** @internal What topologies and the `resplica` command add to a server. */
export interface Setup {
  /** Sees each engine before it starts. */
  readonly prepare?: (engine: Engine) => void;
  readonly isSentinel?: boolean;
  readonly commandLine?: CommandLine | undefined;
  /** What the server is a part of. */
  readonly topology?: () => Deployment;
}

/** A server inside the caller's process. It logs nothing, writes no file and installs no signal handler. */
export class EmbeddedServer extends CommandEmitter {
  host = '';
  port = 0;
  /** Under `emulate: 'upstash'`, where its REST protocol is served, and the bearer token that it asks for. */
  httpUrl: string | undefined = undefined;
  httpToken: string | undefined = undefined;
  /** With `ui`, where the inspector is served. It holds a secret, and stays the same through a restart. */
  uiUrl: string | undefined = undefined;
  /** @internal */
  readonly options: ServerOptions;
  /** @internal */
  readonly setup: Setup;
  /** @internal Resolves once the server has been closed or shut down. A restart does not count. */
  readonly stopped: Promise<void>;
  /** @internal */
  isClosed = false;
  private readonly random: Random;
  private markStopped: (stopping: Promise<void>) => void = () => undefined;
  private controlsInUse: Controls | undefined = undefined;
  private remoteInUse: RemoteControl | undefined = undefined;
  private inspector: Inspector | undefined = undefined;
  /** A restart replaces it. */
  private server!: Server;
  /** Starting and stopping are serialized, so that a `close` during a `restart` leaves nothing behind. */
  private turn: Promise<unknown> = Promise.resolve();
  private isOffline = false;
  private holdsProcess = true;
  /** Each puts back the checkpoint that `pushCheckpoint` found. */
  private readonly outerCheckpoints: (() => void)[] = [];

  /** @internal */
  constructor(
    options: ServerOptions,
    readonly clock: ServerClock,
    setup: Setup = {},
  ) {
    super();
    this.options = options;
    this.setup = setup;
    this.random = new Random(options.seed);
    this.stopped = new Promise((resolve) => {
      this.markStopped = resolve;
    });
    // Whoever stopped the server hears of a failure. Others need not be listening.
    this.stopped.catch(() => undefined);
  }

  /** With the password, if `requirepass` is set. */
  get url(): string {
    return urlOf(this.host, this.port, this.engine.settings);
  }

  get faults(): Faults {
    return this.controls.faults;
  }

  /** @internal */
  get engine(): Engine {
    return this.server.engine;
  }

  /** @internal */
  get controls(): Controls {
    this.controlsInUse ??= new Controls(this.engine, this.clock);
    return this.controlsInUse;
  }

  /** @internal */
  get remoteControl(): RemoteControl {
    this.remoteInUse ??= new RemoteControl(this);
    return this.remoteInUse;
  }

  protected get listeners(): Listeners {
    return this.controls.listeners;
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

  /** A database's keys as plain values, in the form that `setData` takes. It is a Map if a key is not text. */
  // biome-ignore lint/suspicious/noExplicitAny: as above
  getData(options?: GetDataOptions): Record<string, any> {
    return this.controls.getData(options);
  }

  /** Replaces a database's keys. An array is a list, a Set a set, an object a hash, and a Map a sorted set. */
  setData(data: Data, options?: SetDataOptions): void {
    this.controls.setData(data, options);
  }

  snapshot(): DataSnapshot {
    return this.controls.snapshot();
  }

  /** Replaces all the data. Times to live, and idle times in consumer groups, are as they were in the snapshot. */
  restore(snapshot: DataSnapshot): void {
    this.controls.restore(snapshot);
  }

  /** Replaces all the data with that of an RDB file, which is only read. */
  load(path: string | URL): Promise<void> {
    return this.controls.load(path);
  }

  /** Makes the present data, scripts, settings, users and clock what `reset` returns to. */
  checkpoint(): void {
    this.controls.checkpoint();
    this.clock.checkpoint();
  }

  /** @internal Keeps the last checkpoint for `popCheckpoint`, whatever others are taken until then. */
  pushCheckpoint(): void {
    const { controls, clock } = this;
    const [checkpoint, time] = [controls.lastCheckpoint, clock.base];
    this.outerCheckpoints.push(() => {
      controls.lastCheckpoint = checkpoint;
      clock.base = time;
    });
  }

  /** @internal */
  popCheckpoint(): void {
    this.outerCheckpoints.pop()?.();
  }

  /** @internal From now on, only its connections keep the process alive. */
  unref(): void {
    this.holdsProcess = false;
    this.server.unref();
    this.engine.service(Network).unref();
    this.engine.service(Http).unref();
    this.inspector?.unref();
  }

  /** Back to the checkpoint, or else to the start, with no faults and the first seed. Connections and listeners stay. */
  reset(): void {
    this.clear();
    this.clock.reset();
    this.restoreRole();
    this.refill();
  }

  /** @internal The first half of a reset. The clock, the role and an outage are not a topology's server's own. */
  clear(): void {
    const pending = this.controls.clear();
    if (pending !== undefined) void this.inTurn(() => pending);
    this.client.reset();
  }

  /** @internal The second half. Commands draw from a sequence apart from the start-up's, which can thus begin again. */
  refill(): void {
    this.controlsInUse?.refill();
    if (this.options.seed !== undefined) this.random.reseed(~this.options.seed);
  }

  /** Drops the connections and refuses new ones. The data stays, and `call` still works. */
  goOffline(): Promise<void> {
    this.intend('offline');
    return this.inTurn(async () => {
      await Promise.all([this.engine.service(Network).close(), this.engine.service(Http).close()]);
    });
  }

  /** Listens again, on the same port. */
  goOnline(): Promise<void> {
    this.intend('online');
    return this.inTurn(async () => {
      if (this.engine.isStopped) throw new Error('The server was shut down. restart() starts it again.');
      await this.engine.service(Network).listen();
      await this.engine.service(Http).listen();
    });
  }

  /** Stops without a last save, and starts again on the same port. Only what was persisted comes back. */
  restart(): Promise<void> {
    this.intend('online');
    return this.inTurn(async () => {
      const handOvers = [this.engine.service(TemporaryFolder).handOver(), this.engine.service(Http).handOver()];
      await this.server.stop();
      await this.startEngine(handOvers).catch((error) => {
        this.markStopped(Promise.reject(error));
        throw error;
      });
    });
  }

  /** Saves first, if the settings have `save` points. It rejects if that fails, but stops all the same. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.turn;
    this.controlsInUse?.listeners.close();
    try {
      if (!this.engine.isStopped) this.engine.shuttingDown.emit({});
    } finally {
      await this.stop(this.server);
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async start(): Promise<this> {
    const { data, ui = false } = this.options;
    await this.startEngine();
    // A missing module would otherwise show only later, as unknown commands.
    for (const warning of this.engine.config.moduleWarnings) console.warn(`resplica: ${warning}`);
    try {
      if (data !== undefined) {
        this.setData(data);
        this.controls.checkpoint();
      }
      if (ui !== false) await this.serveUi(ui === true ? 0 : ui);
    } catch (error) {
      await this.server.stop();
      throw error;
    }
    this.refill();
    return this;
  }

  /** @internal */
  async serveUi(port: number): Promise<void> {
    this.inspector = await Inspector.open(() => this.engine, port);
    this.uiUrl = this.inspector.url;
  }

  private async startEngine(handOvers: readonly ((successor: Engine) => void)[] = []): Promise<void> {
    const { options, clock, random } = this;
    const { commandLine, prepare, isSentinel = false } = this.setup;
    const port = this.port || options.port;
    const config = new Config(directivesOf({ ...options, ...(port !== undefined && { port }) }), commandLine);
    if (config.launch === 'embedded' && !config.wasGiven('port')) config.record('port', 0);
    const server = new Server(config, { clock: clock.source, random, isSentinel });
    const { engine } = server;
    this.server = server;
    this.controlsInUse?.attach(engine);
    clock.drive(engine);
    engine.service(Hosting).findHost = () => this.remoteControl;
    engine.shutDown.on(() => this.markStopped(server.stopped.then(() => this.stop(server))));
    prepare?.(engine);
    if (this.port !== 0) config.record('port', this.port);
    for (const inherit of handOvers) inherit(engine);
    await server.start();
    if (!this.holdsProcess) this.unref();
    ({ host: this.host, port: this.port } = engine.service(Network));
    ({ url: this.httpUrl, token: this.httpToken } = engine.service(Http));
  }

  /** The servers that this one has spawned end with it. */
  private stop(server: Server): Promise<void> {
    const stopping = server.stop().finally(() => Promise.all([this.remoteInUse?.close(), this.inspector?.close()]));
    this.markStopped(stopping);
    return stopping;
  }

  private intend(state: 'online' | 'offline'): void {
    this.isOffline = state === 'offline';
    this.remoteInUse?.cancelReturn();
  }

  /** Online, in its starting role. */
  private restoreRole(): void {
    const { replicaof } = this.controls.baseSettings;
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
}
