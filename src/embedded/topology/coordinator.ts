/**
 * What the servers of one topology have in common: a clock, settings, and an order of events. Failovers, slot moves and
 * outages are serialized, so each starts from a settled state and none has to allow for another.
 */

import { Config, type Directives, type OptionName } from '../../config/config.ts';
import { MAX_PORT } from '../../config/kinds.ts';
import { ConfigError } from '../../config/lines.ts';
import { ServerClock } from '../../features/controls/server-clock.ts';
import { toText } from '../../util/bytes/slice.ts';
import { setTimeout, stopwatch } from '../../util/clock.ts';
import { checkInteger } from '../../util/option-checks.ts';
import { directivesOf, type ServerConfig, type ServerOptions } from '../options.ts';
import type { Deployment } from '../remote-control.ts';
import type { TopologyNode, TopologyServer } from './node.ts';

export interface TopologyOptions extends Pick<ServerOptions, 'emulate'> {
  /** The first of a run of ports, one for each primary and then each replica. Free ones by default. */
  readonly port?: number;
  /** redis.conf directives for every primary and replica. */
  readonly config?: ServerConfig;
  /** Each server gets a seed of its own, derived from this. */
  readonly seed?: number;
  /** The time at which the servers' one clock starts. */
  readonly now?: Date | number;
  /** A primary that has been down for this many milliseconds of that clock is replaced. By default none is. */
  readonly failoverAfter?: number;
}

export const TOPOLOGY_OPTIONS: readonly string[] = ['port', 'config', 'emulate', 'seed', 'now', 'failoverAfter'];

/** Each takes a port and several sockets, all within one process's limit on open files. */
const MAX_SERVERS = 200;
const TIMEOUT_MS = 30_000;

/** The coordinator sets these, since each server needs its own value. */
const RESERVED: readonly OptionName[] = ['port', 'tls-port', 'http-port', 'unixsocket', 'replicaof', 'cluster-enabled'];

export class Coordinator {
  readonly clock: ServerClock;
  /** Directives for the servers that hold data. */
  readonly directives: Directives;
  /** As those directives leave them. */
  readonly settings: Config['values'];
  /** Whether those directives set a password or users. */
  readonly restrictsAccess: boolean;
  readonly failoverAfter: number | undefined;
  readonly servers: TopologyServer[] = [];
  isClosed = false;
  private isRearranging = true;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: TopologyOptions,
    serverCount: number,
    /** The whole, as the RESPLICA command drives it. */
    readonly topology: () => Deployment,
  ) {
    if (options.failoverAfter !== undefined) checkInteger('failoverAfter', options.failoverAfter, 0);
    this.failoverAfter = options.failoverAfter;
    if (options.seed !== undefined) checkInteger('seed', options.seed, Number.MIN_SAFE_INTEGER);
    if (serverCount > MAX_SERVERS)
      throw new TypeError(`A topology has at most ${MAX_SERVERS} servers, not ${serverCount}`);
    const { port: _firstPort, ...shared } = options;
    const directives = directivesOf(shared);
    const config = new Config(directives);
    checkShareable(config);
    this.clock = new ServerClock(options.now);
    this.settings = config.values;
    const { requirepass } = config.values;
    this.restrictsAccess = requirepass !== '' || config.users.length > 0 || config.values.aclfile !== '';
    this.directives = { ...(requirepass !== '' && { masterauth: toText(requirepass) }), ...directives };
  }

  /** False while the servers start, reset or close, when one that is down has not failed. */
  get isSteady(): boolean {
    return !this.isRearranging && !this.isClosed;
  }

  /** Makes a server, which gets the port at `index` in the run that begins with `firstPort`. */
  add<T extends TopologyServer>(firstPort: number | undefined, index: number, make: (options: ServerOptions) => T): T {
    const { seed } = this.options;
    if (firstPort !== undefined) checkInteger('A port', firstPort, 0);
    const port = firstPort ? firstPort + index : 0;
    if (port > MAX_PORT) throw new TypeError(`The ports from ${firstPort} on run past ${MAX_PORT}`);
    const server = make({ port, ...(seed !== undefined && { seed: seed + this.servers.length }) });
    this.servers.push(server);
    return server;
  }

  /** Starts the servers in the order in which they were added. If that or `settle` fails, none is left running. */
  async start(settle: () => Promise<void>): Promise<void> {
    const waiting = this.servers.splice(0);
    try {
      for (const server of waiting) this.servers.push(await server.start());
      await settle();
      this.isRearranging = false;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /**
   * Brings every server back, but for those that were closed, and resets them and the clock. `rearrange` runs in the
   * same turn of the event loop, so no client meets a topology that is half reset.
   */
  reset(rearrange: () => void, settle: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      this.requireOpen();
      const servers = this.servers.filter((server) => !server.isClosed);
      this.isRearranging = true;
      try {
        for (const server of servers) await server.revive();
        for (const server of servers) server.clear();
        rearrange();
        this.clock.reset();
        for (const server of servers) server.refill();
      } finally {
        this.isRearranging = false;
      }
      await settle();
    });
  }

  /** Every node of a group keeps its primary's data, since a reset may give it another role. */
  checkpoint(groups: readonly { primary: TopologyNode; replicas: TopologyNode[] }[]): void {
    this.requireOpen();
    for (const { primary, replicas } of groups) {
      const data = primary.snapshot();
      for (const node of [primary, ...replicas]) if (!node.engine.isStopped) node.controls.checkpoint(data);
    }
    this.clock.checkpoint();
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = Promise.allSettled([done]);
    return done;
  }

  /** Waits in real time, whatever the servers' clock is doing. */
  async until(what: string, isDone: () => boolean): Promise<void> {
    const deadline = stopwatch() + TIMEOUT_MS;
    for (this.requireOpen(); !isDone(); this.requireOpen()) {
      if (stopwatch() > deadline) throw new Error(`Gave up after ${TIMEOUT_MS / 1000} seconds of waiting for ${what}`);
      await nextTurn();
    }
  }

  requireOpen(): void {
    if (this.isClosed) throw new Error('The servers are closed');
  }

  /** What is under way rejects. Replicas go first, so that none tries to reconnect. */
  async close(): Promise<void> {
    this.isClosed = true;
    const outcomes = await Promise.allSettled(this.servers.toReversed().map((server) => server.close()));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}

/** A client begins at the `entrance`. */
export function deploymentOf(
  topology: Pick<Deployment, 'start' | 'reset' | 'checkpoint' | 'close'>,
  servers: readonly TopologyServer[],
  entrance: TopologyServer,
  twin: () => Deployment,
): Deployment {
  return {
    get url() {
      return entrance.url;
    },
    servers,
    start: () => topology.start(),
    reset: () => topology.reset(),
    checkpoint: () => topology.checkpoint(),
    close: () => topology.close(),
    twin,
  };
}

/** Gives the servers and their clients a turn of the event loop. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, 1));
}

function checkShareable(config: Config): void {
  const reserved = RESERVED.find((name) => config.wasGiven(name));
  if (reserved !== undefined)
    throw new ConfigError('config', `'${reserved}' cannot be set for the servers of a topology`);
  if (config.values.appendonly || config.values.save.length > 0) {
    throw new ConfigError(
      'config',
      "a topology keeps its data in memory only, so 'save' and 'appendonly' must stay off",
    );
  }
}
