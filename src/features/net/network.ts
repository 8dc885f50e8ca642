/**
 * The listening sockets. The settings say where to listen, and `reconcile` makes it so: at the start, after CONFIG
 * SET, and when a server that was taken offline comes back.
 */

import type { OptionName } from '../../config/config.ts';
import { TLS_OPTIONS } from '../../config/defaults.ts';
import type { Engine } from '../../engine/engine.ts';
import { Descriptors, RESERVED_DESCRIPTORS } from '../../platform/descriptors.ts';
import { IS_BROWSER } from '../../platform/host.ts';
import { type AddressInfo, createServer, once, type Server, type Socket } from '../../platform/sockets.ts';
import { Connections } from './connections.ts';
import { CAN_TAKE_OVER, DirectSockets } from './direct-socket.ts';
import { addressesOnPort, configuredAddresses, type ListenAddress, listenAt, nameOf } from './listeners.ts';
import { TlsGate } from './tls.lazy.ts';

interface Listener {
  readonly address: ListenAddress;
  readonly server: Server;
}

const LOOPBACK_OF: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };
/** The longest that Linux takes. */
const MAX_KEEPALIVE_SECONDS = 32767;

export class Network {
  /** An address at which this machine reaches the server. */
  host = '127.0.0.1';
  private listeners: Listener[] = [];
  /** Includes sockets that are still in a TLS handshake, or closing. */
  private readonly sockets = new Set<Socket>();
  readonly connections: Connections;
  private readonly descriptors = new Descriptors();
  private hasWarnedOfDescriptors = false;
  private gate: TlsGate | undefined = undefined;
  private isOnline = false;
  private holdsProcess = true;
  private needsFreePort: boolean;
  /** Serialises opening and closing. */
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(private readonly engine: Engine) {
    const { config } = engine;
    this.connections = engine.service(Connections);
    this.needsFreePort = !IS_BROWSER && config.launch === 'embedded' && config.values.port === 0;
    config.onChange(TLS_OPTIONS, () => {
      try {
        this.configureTls();
      } catch (error) {
        throw this.refusal(error, 'Unable to update TLS configuration. Check server logs.');
      }
    });
    this.relistenOn(['bind'], 'Failed to bind to specified addresses.');
    this.relistenOn(['port', 'tls-port'], 'Unable to listen on this port. Check server logs.');
  }

  get port(): number {
    return this.engine.settings.port;
  }

  get addresses(): ListenAddress[] {
    return this.listeners.map(({ address }) => address);
  }

  listen(): Promise<void> {
    return this.serialized(async () => {
      this.configureTls();
      this.isOnline = true;
      if (this.needsFreePort) await this.takeFreePort();
      await this.reconcile();
      if (this.listeners.length === 0 && !IS_BROWSER) throw new Error('Configured to not listen anywhere');
    });
  }

  /** Drops the connections and refuses new ones, until `listen` is called again. */
  close(): Promise<void> {
    return this.serialized(async () => {
      this.isOnline = false;
      const closed = this.listeners.splice(0).map(({ server }) => once(server.close(), 'close'));
      this.connections.closeAll();
      for (const socket of this.sockets) socket.destroy();
      await Promise.all(closed);
    });
  }

  /** From now on, only connections keep the process alive. */
  unref(): void {
    this.holdsProcess = false;
    for (const { server } of this.listeners) server.unref();
  }

  private serialized(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change, change);
    return this.lastChange as Promise<void>;
  }

  private relistenOn(names: readonly OptionName[], reason: string): void {
    this.engine.config.onChange(names, (finish) =>
      finish(this.serialized(() => this.reconcile()).catch((error) => Promise.reject(this.refusal(error, reason)))),
    );
  }

  private refusal(error: unknown, reason: string): Error {
    this.engine.log.warning((error as Error).message);
    return new Error(reason);
  }

  private configureTls(): void {
    if (this.engine.settings['tls-port'] === 0) return;
    try {
      this.gate = new TlsGate(this.engine, this.connections);
    } catch (error) {
      throw new Error(`Cannot set up TLS: ${(error as Error).message}`);
    }
  }

  /** The port goes into the settings, so that INFO shows it and a restart reuses it. */
  private async takeFreePort(): Promise<void> {
    for (const address of addressesOnPort('tcp', 0, this.engine.settings)) {
      const listener = await this.open(address);
      if (listener === undefined) continue;
      this.engine.config.record('port', listener.address.port);
      this.needsFreePort = false;
      return;
    }
  }

  private async reconcile(): Promise<void> {
    if (!this.isOnline) return;
    const wanted = configuredAddresses(this.engine.config);
    const stale = this.listeners.filter(({ address }) => !wanted.some((other) => isSame(address, other)));
    for (const { server } of stale) server.close();
    this.listeners = this.listeners.filter((listener) => !stale.includes(listener));
    for (const address of wanted) if (!this.addresses.some((other) => isSame(address, other))) await this.open(address);
    const first = this.addresses.find(({ kind }) => kind !== 'unix');
    if (first !== undefined) this.host = LOOPBACK_OF[first.host] ?? first.host;
  }

  private async open(address: ListenAddress): Promise<Listener | undefined> {
    const { config, settings, log } = this.engine;
    const isDirect = CAN_TAKE_OVER && config.launch !== 'embedded' && address.kind !== 'tls';
    const direct = isDirect ? new DirectSockets() : undefined;
    const server = createServer(
      { noDelay: true, allowHalfOpen: true, pauseOnConnect: direct !== undefined },
      (socket) => this.accept(direct?.takeOver(socket) ?? socket, address),
    );
    if (!(await listenAt(server, address, settings))) return undefined;
    server.on('error', (error) => log.warning(`Cannot accept a client on ${nameOf(address)}: ${error.message}`));
    const listener = { server, address: { ...address, port: (server.address() as AddressInfo).port ?? 0 } };
    this.listeners.push(listener);
    if (!this.holdsProcess) server.unref();
    return listener;
  }

  private accept(socket: Socket, address: ListenAddress): void {
    const keepAlive = Math.min(this.engine.settings['tcp-keepalive'], MAX_KEEPALIVE_SECONDS);
    this.engine.output.noteArrival();
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    socket.on('error', () => socket.destroy());
    if (keepAlive > 0) socket.setKeepAlive(true, keepAlive * 1000);
    if (!this.descriptors.canSpare(RESERVED_DESCRIPTORS)) this.refuse(socket, address);
    else if (address.kind === 'tls') this.gate?.enter(socket, 'admit');
    else this.connections.admit(socket, address.kind === 'unix' ? address.host : undefined);
  }

  /** A TLS client can be told why only after its handshake, which may take long. Half of the reserve is lent for that. */
  private refuse(socket: Socket, address: ListenAddress): void {
    const { log, stats } = this.engine;
    if (!this.hasWarnedOfDescriptors)
      log.warning("Refusing clients: file descriptors are running out. Raise 'ulimit -n'.");
    this.hasWarnedOfDescriptors = true;
    if (address.kind !== 'tls') {
      this.connections.refuse(socket);
    } else if (this.descriptors.canSpare(RESERVED_DESCRIPTORS / 2)) {
      this.gate?.enter(socket, 'refuse');
    } else {
      stats.rejectedConnections++;
      socket.destroy();
    }
  }
}

/** There is only one Unix socket, and it stays where it is when `dir` changes. */
function isSame(a: ListenAddress, b: ListenAddress): boolean {
  return a.kind === b.kind && (a.kind === 'unix' || (a.host === b.host && a.port === b.port));
}
