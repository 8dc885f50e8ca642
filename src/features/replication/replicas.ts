/**
 * The replicas of this server, and the stream that they are fed.
 *
 * A primary writes the history from what its commands propagate. A replica in a chain writes none: its primary's bytes
 * are appended as they are applied, so every server down the chain counts the same offsets.
 */
import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Verdict } from '../../engine/guards.ts';
import { ANY_DATABASE } from '../../engine/propagation.ts';
import { Snapshots } from '../../engine/snapshots.ts';
import { Reply } from '../../protocol/reply.ts';
import { Slice, type Word } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';
import { Signal } from '../../util/signal.ts';
import type { Counters } from './counters.ts';
import { type Position, type ReplicationHistory, uniqueId } from './history.ts';
import { FullSync, ReplconfOptions, Replica } from './links.lazy.ts';

const KEPT_BUFFER_BYTES = 64 * 1024;
const COMMANDS_OF_REPLICAS = ['replconf', 'psync', 'sync'];

export class Replicas {
  readonly byClient = new Map<Client, Replica>();
  /** A replica has acknowledged an offset. */
  readonly acknowledged = new Signal();
  /** Off during a failover, which waits for the offset to stand still. */
  sendsPings = true;
  private readonly replconfs = new WeakMap<Client, ReplconfOptions>();
  private readonly syncs = new Map<Replica, FullSync>();
  private readonly lastWrites = new WeakMap<Client, number>();
  /** Whose command is running. */
  private writer: Client | undefined = undefined;
  private readonly encoded = new Reply();
  private wantsAcks = false;
  private pingedAt = 0;
  private neededAt = stopwatch();

  constructor(
    private readonly engine: Engine,
    private readonly history: ReplicationHistory,
    private readonly counters: Counters,
  ) {}

  get all(): Replica[] {
    return [...this.byClient.values()];
  }

  countOnline(test: (replica: Replica) => boolean): number {
    let count = 0;
    for (const replica of this.byClient.values()) if (replica.state === 'online' && test(replica)) count++;
    return count;
  }

  replconfOf(client: Client): ReplconfOptions {
    const replconf = this.replconfs.get(client) ?? new ReplconfOptions();
    this.replconfs.set(client, replconf);
    return replconf;
  }

  /** The offset just after the client's latest write. */
  lastWriteOf(client: Client): number {
    return this.lastWrites.get(client) ?? 0;
  }

  /** Makes the client a replica. `position` is what it has already, by PSYNC. */
  attach(client: Client, position: Position | undefined): void {
    const { engine, history, counters } = this;
    const replica = new Replica(engine, history, client, this.replconfOf(client), position ? 'psync' : 'sync');
    if (this.byClient.size === 0) this.pingedAt = stopwatch();
    this.byClient.set(client, replica);
    engine.guards.set('replica-link', this.guard);
    if (position !== undefined && history.canResume(position)) {
      counters.partialSyncs++;
      this.resume(replica, position.offset);
    } else {
      if (position !== undefined && position.id !== '?') counters.refusedPartialSyncs++;
      counters.fullSyncs++;
      this.startFullSync(replica);
    }
  }

  /**
   * Starts writing the history from this server's own commands. It stops after `repl-backlog-ttl` without a replica.
   */
  record(): void {
    this.neededAt = stopwatch();
    this.listen('on');
  }

  /** Nobody may resume from the history any more, so a replica that reconnects needs a full resync. */
  forgetHistory(): void {
    this.dropAll();
    this.wantsAcks = false;
    this.history.forget();
    this.listen('off');
  }

  /** All who ask in one turn of the event loop share one request. */
  requestAcks(): void {
    if (this.byClient.size === 0) return;
    this.wantsAcks = true;
    this.engine.output.schedule();
  }

  /** They reconnect, and so learn the new replication id or do a full resync. */
  dropAll(): void {
    for (const client of this.byClient.keys()) this.engine.closeClient(client);
  }

  everySecond(): void {
    const { engine, history } = this;
    const now = stopwatch();
    for (const replica of this.byClient.values()) {
      if (replica.hasTimedOut()) this.drop(replica, 'it has been silent for longer than repl-timeout');
      // An empty line is the one thing that a replica accepts ahead of its snapshot.
      else if (replica.state === 'wait_bgsave') replica.send('\n');
    }
    if (engine.role === 'replica' || !history.isRecording) return;
    const ttlMs = engine.settings['repl-backlog-ttl'] * 1000;
    if (this.byClient.size > 0) {
      this.neededAt = now;
      if (this.sendsPings && now - this.pingedAt >= engine.settings['repl-ping-replica-period'] * 1000) this.ping(now);
    } else if (ttlMs > 0 && now - this.neededAt > ttlMs) {
      this.forgetHistory();
    }
  }

  private ping(now: number): void {
    this.pingedAt = now;
    this.write(['ping']);
    this.engine.output.schedule();
  }

  private resume(replica: Replica, offset: number): void {
    const { history } = this;
    replica.cursor = offset;
    replica.state = 'online';
    replica.send(replica.replconf.supportsPsync2 ? `+CONTINUE ${history.id}\r\n` : '+CONTINUE\r\n');
    const missed = history.offset - offset;
    this.engine.log.notice(`Partial resynchronization request from ${replica.name} accepted: ${missed} bytes to send`);
  }

  private startFullSync(replica: Replica): void {
    const { engine, history } = this;
    engine.log.notice(`Full resync requested by replica ${replica.name}`);
    if (!history.isRecording) {
      history.begin({ id: uniqueId(), offset: history.offset });
      this.record();
    }
    const shared = [...this.syncs.values()].find((sync) => sync.admit(replica));
    const sync = shared ?? new FullSync(engine, history, replica);
    this.syncs.set(replica, sync);
    if (shared === undefined) engine.service(Snapshots).enqueue(sync);
  }

  detach(client: Client): void {
    const replica = this.byClient.get(client);
    if (replica === undefined) return;
    this.byClient.delete(client);
    this.syncs.get(replica)?.leave(replica);
    this.syncs.delete(replica);
    this.neededAt = stopwatch();
    this.engine.log.notice(`Connection with replica ${replica.name} lost`);
    if (this.byClient.size === 0) this.engine.guards.set('replica-link', undefined);
  }

  private drop(replica: Replica, cause: string): void {
    this.engine.log.warning(`Disconnecting replica ${replica.name}: ${cause}`);
    this.engine.closeClient(replica.client);
  }

  /** Hands each replica its next chunk, and trims the backlog. */
  pump(): void {
    const { engine, history } = this;
    if (!history.isRecording) return;
    if (this.wantsAcks && engine.role === 'master') this.write(['REPLCONF', 'GETACK', '*']);
    this.wantsAcks = false;
    let neededFrom = history.offset - engine.settings['repl-backlog-size'];
    for (const replica of this.byClient.values()) {
      this.engine.stats.replicationOutputBytes += replica.pump();
      if (replica.isOverLimit()) {
        engine.stats.outputLimitDisconnections++;
        this.drop(replica, 'it is further behind than client-output-buffer-limit allows');
      } else {
        neededFrom = Math.min(neededFrom, replica.cursor ?? Infinity);
      }
    }
    history.trim(neededFrom);
  }

  private write(words: readonly Word[]): void {
    const { encoded } = this;
    encoded.bulks(words);
    this.history.append(new Slice(encoded.buffer, 0, encoded.length));
    encoded.length = 0;
    if (encoded.buffer.length > KEPT_BUFFER_BYTES) encoded.release();
  }

  private listen(how: 'on' | 'off'): void {
    const { engine } = this;
    engine.propagation.toReplicas[how](this.feed);
    engine.commandStarting[how](this.noteStart);
    engine.unitEnded[how](this.noteEnd);
  }

  private readonly feed = (db: number, argv: readonly Slice[]): void => {
    const { history, writer } = this;
    if (db !== ANY_DATABASE && db !== history.db) {
      history.db = db;
      this.write(['SELECT', db]);
    }
    this.write(argv);
    if (writer !== undefined) this.lastWrites.set(writer, history.offset);
  };

  private readonly noteStart = (call: Call): void => {
    this.writer ??= call.client;
  };

  /** Only now, because a transaction that ends in REPLICAOF may have written first, and the history must say so. */
  private readonly noteEnd = (): void => {
    this.writer = undefined;
    if (this.engine.role === 'replica') this.listen('off');
  };

  /** A reply would land in the middle of the stream. */
  private readonly guard = ({ client, command }: Call): Verdict => {
    if (client.kind !== 'replica' || COMMANDS_OF_REPLICAS.includes(command.name)) return undefined;
    this.drop(this.byClient.get(client) as Replica, `it sent '${command.name}', which a replica may not`);
    return 'drop';
  };
}
