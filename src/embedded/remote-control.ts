/** What the RESPLICA command can ask of an embedded server, beyond what its engine can do alone. */
import { OPTION_NAMES, type OptionName } from '../config/options.ts';
import type { Engine } from '../engine/engine.ts';
import type { Controls } from '../features/controls/controls.ts';
import type { Host } from '../features/controls/host.ts';
import { ServerClock } from '../features/controls/server-clock.ts';
import { Http } from '../features/http/index.ts';
import { toByteString } from '../util/bytes/slice.ts';
import { clearTimeout, setTimeout, type Timer } from '../util/clock.ts';
import { messageOf } from '../util/errors.ts';
import { EmbeddedServer } from './server.ts';

/** One server, or a whole topology. */
export interface Deployment {
  /** Where a client begins. */
  readonly url: string;
  readonly servers: readonly EmbeddedServer[];
  start(): Promise<unknown>;
  reset(): void | Promise<void>;
  checkpoint(): void | Promise<void>;
  close(): Promise<void>;
  /** Another like it, on free ports and not yet started. */
  twin(): Deployment;
}

/** With those that they spawn in turn. */
const MAX_SPAWNED_SERVERS = 128;

/** The settings by which a spawned server would share a port, a file or a primary with its parent. */
const UNSHARED: readonly OptionName[] = [
  ...OPTION_NAMES.filter((name) => /(^|-)port$/.test(name)),
  ...(['unixsocket', 'replicaof', 'pidfile', 'logfile'] as const),
  ...(['dir', 'dbfilename', 'save', 'appendonly'] as const),
];

export class RemoteControl implements Host {
  /** The servers that descend from the same first one. All of them hold this one set. */
  private family = new Set<EmbeddedServer>();
  private readonly children = new Map<Deployment, Promise<unknown>>();
  private outage: Timer | undefined = undefined;

  constructor(private readonly server: EmbeddedServer) {}

  get controls(): Controls {
    return this.server.controls;
  }

  private get deployment(): Deployment {
    return this.server.setup.topology?.() ?? alone(this.server);
  }

  reset(): void | Promise<void> {
    return this.deployment.reset();
  }

  checkpoint(): void | Promise<void> {
    return this.deployment.checkpoint();
  }

  async goOffline(milliseconds: number): Promise<void> {
    const { server } = this;
    await server.goOffline();
    const comeBack = (): Promise<void> => server.goOnline().catch((error) => this.warn(error));
    if (!server.isClosed) this.outage = setTimeout(comeBack, milliseconds).unref();
  }

  /** Another control has taken over, so the outage must not end by itself. */
  cancelReturn(): void {
    clearTimeout(this.outage);
  }

  restart(): Promise<void> {
    return this.server.restart();
  }

  /** The child starts from what its parent would reset to. */
  async spawn(): Promise<string> {
    const { deployment, family, children } = this;
    if (this.server.isClosed) throw new Error('The server is closed');
    if (family.size + deployment.servers.length > MAX_SPAWNED_SERVERS) {
      throw new Error(`At most ${MAX_SPAWNED_SERVERS} servers can be spawned at a time. SHUTDOWN ends one.`);
    }
    const child = deployment.twin();
    const { servers } = child;
    for (const server of servers) {
      family.add(server);
      server.remoteControl.family = family;
    }
    const starting = child.start().then(() => {
      for (const [i, server] of servers.entries()) inherit(server, deployment.servers[i]);
      return child.reset();
    });
    children.set(child, Promise.allSettled([starting]));
    try {
      await starting;
    } catch (error) {
      await this.end(child, servers);
      throw error;
    }
    Promise.all(servers.map(({ stopped }) => stopped))
      .then(() => this.end(child, servers))
      .catch((error) => this.warn(error));
    return child.url;
  }

  /** The server has stopped for good. */
  async close(): Promise<void> {
    this.cancelReturn();
    await Promise.allSettled([...this.children].map(([child, started]) => started.then(() => child.close())));
  }

  private async end(child: Deployment, servers: readonly EmbeddedServer[]): Promise<void> {
    for (const server of servers) this.family.delete(server);
    await child.close().finally(() => this.children.delete(child));
  }

  private warn(error: unknown): void {
    this.server.engine.log.warning(`RESPLICA failed: ${messageOf(error)}`);
  }
}

export function alone(server: EmbeddedServer): Deployment {
  return {
    get url() {
      return server.url;
    },
    servers: [server],
    start: () => server.start(),
    reset: () => server.reset(),
    checkpoint: () => server.checkpoint(),
    close: () => server.close(),
    twin() {
      const { port: _port, data: _data, ui: _ui, ...options } = server.options;
      const given = server.setup.commandLine;
      const commandLine = given && { file: undefined, lines: given.lines, isEmbedded: true };
      const prepare = (engine: Engine): void => {
        isolate(engine);
        // Whoever asked for it can learn its `http_port` from INFO, but not a new token.
        engine.service(Http).token = server.httpToken;
      };
      return alone(new EmbeddedServer(options, new ServerClock(options.now), { commandLine, prepare }));
    },
  };
}

function isolate({ config, settings }: Engine): void {
  if (settings.aclfile !== '') config.record('aclfile', toByteString(config.userPath(settings.aclfile)));
  config.forget(UNSHARED);
  config.record('port', 0);
  config.record('save', []);
}

function inherit({ controls, engine }: EmbeddedServer, parent: EmbeddedServer): void {
  const checkpoint = parent.controls.lastCheckpoint;
  if (checkpoint === undefined) return;
  const own = Object.fromEntries([...UNSHARED, 'aclfile' as const].map((name) => [name, engine.settings[name]]));
  const settings = Object.assign(engine.config.copyOfValues(), checkpoint.settings, own);
  controls.lastCheckpoint = { ...checkpoint, settings };
}
