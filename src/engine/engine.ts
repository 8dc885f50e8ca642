/**
 * One server, without its sockets: the data, the clients, and the parts that run commands. It is also where features
 * meet. They listen to its signals, install guards, and keep their state in services.
 */

import type { Config, Settings } from '../config/config.ts';
import { KeyspaceStats, Store } from '../store/store.ts';
import { ownedSlices, type Slice } from '../util/bytes/slice.ts';
import { type Clock, setImmediate } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { ReplyError } from '../util/reply-error.ts';
import { Signal } from '../util/signal.ts';
import type { Call } from './call.ts';
import { Client, NO_TRANSPORT, type Origin, type Transport } from './client.ts';
import type { CommandTable } from './command-table.ts';
import { Blocking } from './common.lazy.ts';
import { Dispatcher } from './dispatcher.ts';
import type { Feature } from './feature.ts';
import { Guards } from './guards.ts';
import { Log } from './log.ts';
import type { Module } from './module.ts';
import { Output } from './output.ts';
import { Propagation } from './propagation.ts';
import { Stats } from './stats.ts';

/** Lines of INFO, by field name. */
export type InfoFields = Readonly<Record<string, string | number | bigint>>;

export interface ClientDetails {
  /** One letter for each state that the client is in. */
  flags: string;
  watchedKeys: number;
  /** The id of the client that gets its invalidations; -1 if it tracks no keys. */
  redirect: number;
}

export interface ShutdownOptions {
  /** Undefined saves if `save` points are configured. */
  readonly save?: boolean | undefined;
  /** Shut down even if saving fails. */
  readonly force?: boolean;
}

export class Engine {
  readonly settings: Settings;
  readonly store: Store;
  readonly log: Log;
  readonly dispatcher: Dispatcher;
  readonly output: Output;
  readonly guards = new Guards();
  readonly propagation = new Propagation();
  /** The connected clients by id. Those of scripts and of AOF replay are not among them. */
  readonly clients = new Map<number, Client>();
  /** Tells this run of the server from any other. */
  readonly runId: string;
  readonly startedAt: number;
  stats: Stats;
  isStopped = false;
  /** DEBUG SET-DISABLE-DENY-SCRIPTS lifts the `noscript` flag. */
  scriptsMayRunAnything = false;
  /** DEBUG PAUSE-CRON stops the server's tick, and with it the housekeeping. */
  isTickPaused = false;
  /** What HELLO and INFO say that this server is. */
  mode: 'standalone' | 'cluster' | 'sentinel' = 'standalone';
  role: 'master' | 'replica' = 'master';

  /** Around every command that runs, nested ones too. The number is its duration in microseconds. */
  readonly commandStarting = new Signal<Call>();
  readonly commandEnded = new Signal<Call, number>();
  /** A request was answered with an error, and not run. */
  readonly commandRefused = new Signal<Client, readonly Slice[], ReplyError>();
  /** A top-level command or a background change is over, and has been propagated. */
  readonly unitEnded = new Signal();
  readonly clientConnected = new Signal<Client>();
  readonly clientClosed = new Signal<Client>();
  /** RESET: every feature forgets what it keeps for the client. */
  readonly clientReset = new Signal<Client>();
  /** By EXEC, DISCARD or RESET. */
  readonly transactionEnded = new Signal<Client>();
  readonly statsReset = new Signal();
  /** Follows each feature's `reset`. A service that is made on demand listens here, so a reset need not make it. */
  readonly serverReset = new Signal();
  /** A test or DEBUG put other data in the place of what there was, without a command that replicas could be sent. */
  readonly dataReplaced = new Signal();
  /** `hz` times a second, never in the middle of a command. */
  readonly tick = new Signal();
  /** Features fill in their part of a client's line in CLIENT LIST. */
  readonly describingClient = new Signal<Client, ClientDetails>();
  /** The last chance to save. A listener that throws keeps the server running. */
  readonly shuttingDown = new Signal<ShutdownOptions>();
  /** All agreed to shut down, and the wiring should now stop the server. */
  readonly shutDown = new Signal();

  private readonly services = new Map<unknown, unknown>();
  private madeBlocking: Blocking | undefined = undefined;
  private nextClientId = 1;

  constructor(
    readonly config: Config,
    readonly commands: CommandTable,
    readonly clock: Clock,
    readonly random: Random,
    readonly features: readonly Feature[] = [],
    readonly modules: readonly Module[] = [],
  ) {
    this.settings = config.values;
    this.store = new Store(config, clock, random, new Map(modules.flatMap(({ types = {} }) => Object.entries(types))));
    this.runId = random.hex(40);
    this.startedAt = clock.now();
    this.log = new Log(config.values);
    this.stats = new Stats(commands.size);
    this.dispatcher = new Dispatcher(this);
    this.output = new Output(this);
    this.store.implicitWrite.on((db, words) => {
      if (this.propagation.isActive) this.propagation.add(db.id, ownedSlices(words));
    });
  }

  get blocking(): Blocking {
    this.madeBlocking ??= new Blocking(this);
    return this.madeBlocking;
  }

  /** Whether a key that clients wait for has changed. */
  get hasReadyKeys(): boolean {
    return this.madeBlocking?.hasReadyKeys === true;
  }

  /** Whether `propagation-error-behavior` says to stop when a command from the AOF or from a primary fails. */
  get panicsOnFailedReplay(): boolean {
    const behavior = this.settings['propagation-error-behavior'];
    return behavior === 'panic' || (behavior === 'panic-on-replicas' && this.role === 'replica');
  }

  /** This server's one instance of a feature's state, made on first use. */
  service<T>(type: new (engine: Engine) => T): T {
    let instance = this.services.get(type) as T | undefined;
    if (instance === undefined) {
      instance = new type(this);
      this.services.set(type, instance);
    }
    return instance;
  }

  /** A client that shows in CLIENT LIST. */
  connect(origin: Origin, transport: Transport): Client {
    const client = new Client(this.nextClientId++, origin, transport, this.store.databases[0], this.clock.now());
    this.clients.set(client.id, client);
    this.clientConnected.emit(client);
    return client;
  }

  /** A client for the server's own use, whose replies its owner reads from `reply`. */
  internalClient(origin: Origin): Client {
    return new Client(0, origin, NO_TRANSPORT, this.store.databases[0], this.clock.now());
  }

  /** Runs the requests that the client has ready, in order, until there are no more or it is suspended. */
  serve(client: Client): void {
    client.lastActiveAt = this.clock.now();
    this.store.usage.setTime(client.lastActiveAt);
    this.dispatcher.startBatch();
    try {
      while (client.suspensions === 0 && client.state === 'open') {
        const argv = client.heldRequest ?? client.transport.nextRequest();
        if (argv === undefined) break;
        client.heldRequest = undefined;
        this.dispatcher.dispatch(client, argv);
      }
    } catch (error) {
      this.abandon(client, error);
    }
    this.output.schedule(client);
  }

  /** Lifts one suspension. What the client sent meanwhile runs on the next turn, never inside another's command. */
  resume(client: Client): void {
    client.suspensions--;
    this.output.schedule(client);
    if (client.heldRequest === undefined && client.transport.pendingInput === 0) return;
    setImmediate(() => this.serve(client));
  }

  endTransaction(client: Client): void {
    client.transaction?.dispose();
    client.transaction = undefined;
    this.transactionEnded.emit(client);
  }

  /** Closes the client once the replies written so far have left. */
  closeAfterReply(client: Client): void {
    if (client.state === 'open') client.state = 'closing';
    this.output.schedule(client);
  }

  closeClient(client: Client, graceful = false): void {
    if (client.state === 'closed') return;
    client.state = 'closed';
    this.clients.delete(client.id);
    if (client.transaction !== undefined) this.endTransaction(client);
    this.clientClosed.emit(client);
    client.transport.close(graceful);
  }

  resetStats(): void {
    this.stats = new Stats(this.commands.size);
    this.store.stats = new KeyspaceStats();
    this.statsReset.emit();
  }

  /** Throws, and goes on serving, if the data could not be saved. */
  shutdown(options: ShutdownOptions = {}): void {
    this.shuttingDown.emit(options);
    for (const client of this.clients.values()) this.closeAfterReply(client);
    this.shutDown.emit();
  }

  /** After a malformed request the rest of the stream means nothing, so the connection ends. */
  private abandon(client: Client, error: unknown): void {
    if (error instanceof ReplyError && client.reply.length + error.text.length + 3 < client.reply.limit) {
      this.stats.countError(error.text);
      client.reply.error(error.text);
      this.closeAfterReply(client);
    } else {
      this.log.warning(`Closing client ${client.id}: ${(error as Error).stack ?? (error as ReplyError).text}`);
      this.closeClient(client);
    }
  }
}
