/**
 * A replica's link to its primary. It connects, does the handshake and a partial or full resync, and then applies the
 * replication stream. However that ends, it reconnects, until it is stopped.
 */
import type { Endpoint } from '../../config/special-kinds.ts';
import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import type { Dataset } from '../../rdb/dataset.ts';
import { clearTimeout, setTimeout, stopwatch, type Timer } from '../../util/clock.ts';
import { handshake, requestSync } from './handshake.ts';
import type { Position } from './history.ts';
import { PrimaryStream, type StreamOwner } from './primary-stream.ts';
import type { Replication } from './replication.ts';
import { Transfer } from './transfer.ts';
import { Wire } from './wire.ts';

/** The wait before another attempt doubles from this to `longestRetryMs`. */
const FIRST_RETRY_MS = 25;
const POLL_MS = 5;

export class Link implements StreamOwner {
  wire: Wire | undefined = undefined;
  transfer: Transfer | undefined = undefined;
  stream: PrimaryStream | undefined = undefined;
  /** Since the link was made. */
  attempts = 0;
  /** When it last came up or went down; undefined while the server has never had a primary's data. */
  changedAt: number | undefined;
  /** For FAILOVER: asks the other server to take over, and is told whether it has. */
  onHandover: ((isAccepted: boolean) => void) | undefined = undefined;
  private isStopped = false;
  private timer: Timer | undefined = undefined;
  private retryMs = 0;
  private lastLoggedCause = '';
  private owesAck = false;
  private fsyncedOffset = -1;
  /** Once the AOF is fsynced up to this position, it holds the history up to this offset. */
  private awaitedFsync: { readonly position: number; readonly offset: number } | undefined = undefined;

  constructor(
    private readonly engine: Engine,
    private readonly replication: Replication,
    readonly primary: Endpoint,
    /** A server that starts as a replica has no position to offer. */
    hasPosition: boolean,
  ) {
    this.changedAt = hasPosition ? stopwatch() : undefined;
  }

  /** By ROLE's names. */
  get state(): 'connect' | 'connecting' | 'handshake' | 'sync' | 'connected' {
    if (this.stream?.client.state === 'open') return 'connected';
    if (this.transfer !== undefined) return 'sync';
    if (this.wire === undefined || this.stream !== undefined) return 'connect';
    return this.wire.isConnected ? 'handshake' : 'connecting';
  }

  get isHeld(): boolean {
    return this.replication.isHeld;
  }

  /** A replica takes no writes that it cannot keep. It resumes when its disk has recovered. */
  private get diskFault(): string | undefined {
    const { engine } = this;
    return engine.settings['replica-ignore-disk-write-errors'] ? undefined : engine.service(Durability).disk.refusal;
  }

  start(): void {
    if (this.isStopped || this.engine.isStopped || this.wire !== undefined) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.attempt(), this.retryMs);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.disconnect('replication was stopped');
  }

  everySecond(): void {
    const { wire, stream, transfer } = this;
    if (wire === undefined) return;
    const isReading = stream === undefined || !wire.socket.isPaused();
    if (isReading && stopwatch() - wire.lastHeardAt > this.engine.settings['repl-timeout'] * 1000) {
      this.disconnect('it has been silent for longer than repl-timeout');
    } else if (transfer !== undefined) {
      wire.socket.write('\n');
    } else {
      this.acknowledge();
    }
  }

  /** The ACK is sent once the pending input has been applied, so that its offset includes the GETACK itself. */
  requestAck(): void {
    this.owesAck = true;
  }

  acknowledge(): void {
    if (this.state !== 'connected') return;
    this.owesAck = false;
    this.followFsyncs();
    const fsynced = this.fsyncedOffset < 0 ? [] : ['FACK', this.fsyncedOffset];
    this.wire?.send(['REPLCONF', 'ACK', this.replication.offset, ...fsynced]);
  }

  onCaughtUp(): void {
    if (this.owesAck) this.acknowledge();
    this.replication.advanced.emit();
  }

  onDiverged(cause: string): void {
    const { engine, replication } = this;
    engine.log.warning(`== CRITICAL == Breaking the link with the primary for a full resync: ${cause}`);
    replication.counters.failedCommands++;
    replication.replicas.forgetHistory();
    this.retryMs = this.replication.longestRetryMs;
    this.disconnect(cause);
    if (!engine.panicsOnFailedReplay) return;
    engine.log.warning('Shutting down without saving, as propagation-error-behavior asks');
    engine.shutdown({ save: false, force: true });
  }

  private async attempt(): Promise<void> {
    const { engine, replication, primary } = this;
    this.attempts++;
    replication.totalAttempts++;
    try {
      if (this.diskFault !== undefined) throw new Error(this.diskFault);
      const wire = new Wire(engine, primary);
      this.wire = wire;
      await handshake(wire, engine.settings);
      await this.synchronize(wire);
      await this.apply(wire);
    } catch (error) {
      this.recover((error as Error).message);
    }
  }

  private async synchronize(wire: Wire): Promise<void> {
    const { history, replicas } = this.replication;
    const { onHandover } = this;
    const answer = await requestSync(
      wire,
      this.changedAt === undefined ? undefined : history,
      onHandover !== undefined,
    );
    wire.check();
    this.onHandover = undefined;
    onHandover?.(answer.kind !== 'refused');
    if (answer.kind === 'refused') throw new Error(`it answered PSYNC with ${answer.text}`);
    if (answer.kind === 'full') return this.reload(wire, answer.position);
    if (!history.isRecording) throw new Error('it offered to resume a history that this server does not have');
    if (answer.id !== undefined && answer.id !== history.id) {
      history.branch(answer.id);
      replicas.dropAll();
    }
    this.engine.log.notice('Successful partial resynchronization with master');
  }

  private async reload(wire: Wire, position: Position): Promise<void> {
    const { store, dispatcher, log } = this.engine;
    log.notice(`Full resync from master: ${position.id}:${position.offset}`);
    this.transfer = new Transfer(store, wire);
    const dataset = await this.transfer.receive();
    try {
      wire.check();
      while (dispatcher.isMidCommand || this.isHeld) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        wire.check();
      }
      dispatcher.asUnit(() => this.install(dataset, position));
    } finally {
      dataset.dispose();
    }
    this.transfer = undefined;
    log.notice(`MASTER <-> REPLICA sync: Finished with success, with ${dataset.keyCount} keys`);
  }

  private install(dataset: Dataset, position: Position): void {
    const { store } = this.engine;
    const { history, replicas } = this.replication;
    const durability = this.engine.service(Durability);
    const db = Number(dataset.properties.get('repl-stream-db') ?? 0);
    if (store.databases[db] === undefined) throw new Error(`it writes to database ${db}, which this server lacks`);
    durability.install(dataset);
    store.dirty += dataset.keyCount + 1;
    replicas.dropAll();
    history.begin(position);
    history.db = db;
    this.fsyncedOffset = -1;
    this.awaitedFsync = undefined;
    durability.disk.restartAof();
  }

  private apply(wire: Wire): Promise<never> {
    wire.check();
    const stream = new PrimaryStream(this.engine, this.replication.history, wire, this);
    this.stream = stream;
    this.replication.downMs += stopwatch() - (this.changedAt ?? stopwatch());
    this.changedAt = stopwatch();
    this.retryMs = 0;
    this.lastLoggedCause = '';
    this.acknowledge();
    this.replication.advanced.emit();
    return wire.pipe((chunk) => {
      const { diskFault } = this;
      if (diskFault === undefined) stream.receive(chunk);
      else this.disconnect(diskFault);
    });
  }

  private recover(cause: string): void {
    const { engine, primary } = this;
    this.disconnect(cause);
    if (this.stream !== undefined) this.changedAt = stopwatch();
    // A full resync is costly for the primary, and one that failed is likely to fail again.
    if (this.transfer !== undefined) this.retryMs = this.replication.longestRetryMs;
    this.wire = this.transfer = this.stream = undefined;
    if (this.isStopped) return;
    if (cause !== this.lastLoggedCause) engine.log.warning(`No link with ${primary.host}:${primary.port}: ${cause}`);
    this.lastLoggedCause = cause;
    this.start();
    this.retryMs = Math.min(this.retryMs * 2 || FIRST_RETRY_MS, this.replication.longestRetryMs);
  }

  /** The link starts over, unless it is stopped. */
  disconnect(cause: string): void {
    this.wire?.close(cause);
    if (this.stream !== undefined) this.engine.closeClient(this.stream.client);
  }

  private followFsyncs(): void {
    const { aofPosition, fsyncedPosition } = this.engine.service(Durability).disk;
    const now = { position: aofPosition, offset: this.replication.offset };
    const reached = [now, this.awaitedFsync].find((each) => each !== undefined && each.position <= fsyncedPosition);
    if (fsyncedPosition < 0) this.fsyncedOffset = -1;
    else if (reached !== undefined) this.fsyncedOffset = reached.offset;
    if (reached !== undefined || this.awaitedFsync === undefined) this.awaitedFsync = now;
  }
}
