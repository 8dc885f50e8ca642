/**
 * A server's part in replication: which role it has, and the change from one to the other.
 *
 * Both roles share the `ReplicationHistory`. `Replicas` sends it downstream, and on a replica a `Link` fetches it from
 * upstream. All timeouts here run on real time, so a test that moves the server's clock breaks no link.
 */
import type { Endpoint } from '../../config/special-kinds.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { Pause } from '../../engine/pause.ts';
import { Durability, type ReplicaProgress } from '../../engine/ports/durability.ts';
import { stopwatch } from '../../util/clock.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Signal } from '../../util/signal.ts';
import { Counters } from './counters.ts';
import { GUARD_OPTIONS, installGuards } from './guards.ts';
import { NO_DATABASE, type Position, ReplicationHistory, uniqueId } from './history.ts';
import { Link, LocalExpiry } from './links.lazy.ts';
import { Replicas } from './replicas.ts';

const ROLE_CHANGED = new ReplyError(
  'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)',
);

export class Replication implements ReplicaProgress {
  readonly history = new ReplicationHistory();
  readonly counters = new Counters();
  readonly replicas: Replicas;
  /** Defined on a replica. */
  link: Link | undefined = undefined;
  /** This replica's link has come up, or it has applied more of the stream. */
  readonly advanced = new Signal();
  isHeld = false;
  /** The longest wait between two attempts to connect. */
  longestRetryMs = 1000;
  /** Over all links: the attempts to connect, and the time spent cut off. */
  totalAttempts = 0;
  downMs = 0;
  private nextSecondAt = 0;
  private isAwake = false;

  constructor(private readonly engine: Engine) {
    this.replicas = new Replicas(engine, this.history, this.counters);
    engine.service(Durability).replicas = this;
    engine.config.onChange(GUARD_OPTIONS, () => this.followSettings());
  }

  /** For a server whose settings name a primary. The link connects when the server starts. */
  beginAsReplica(primary: Link['primary']): void {
    this.setLink(new Link(this.engine, this, primary, false));
  }

  get isReplica(): boolean {
    return this.link !== undefined;
  }

  /** Whether this is a replica that has its primary's data and receives its stream. It may still lag: see `offset`. */
  get isLinkUp(): boolean {
    return this.link?.state === 'connected';
  }

  /** How much of the history this server's data holds. */
  get offset(): number {
    return this.history.offset;
  }

  /** The replicas that `min-replicas-to-write` counts. */
  get goodReplicas(): number {
    const maxLag = this.engine.settings['min-replicas-max-lag'];
    return this.replicas.countOnline((replica) => replica.lag <= maxLag);
  }

  /** SYNC and PSYNC. `position` is what the client has already. */
  accept(client: Client, position: Position | undefined): void {
    this.wake();
    this.replicas.attach(client, position);
  }

  /** REPLICAOF host port. */
  follow(host: string, port: number): Link {
    const { engine } = this;
    const primary: Endpoint = { host, port };
    const link = new Link(engine, this, primary, this.link === undefined || this.link.changedAt !== undefined);
    engine.dispatcher.asUnit(() => this.setLink(link));
    for (const [client] of engine.blocking.entries()) {
      engine.blocking.unblock(client, ROLE_CHANGED);
      engine.closeAfterReply(client);
    }
    engine.log.notice(`Now a replica of ${host}:${port}`);
    link.start();
    return link;
  }

  /** REPLICAOF NO ONE. What had arrived and was held is lost. */
  promote(): void {
    const { history, replicas } = this;
    if (this.link === undefined) return;
    this.setLink(undefined);
    this.isHeld = false;
    history.branch(uniqueId());
    history.db = NO_DATABASE;
    replicas.dropAll();
    if (history.isRecording) replicas.record();
    this.engine.log.notice(`Now a primary, with the replication id ${history.id}`);
  }

  /** Stops applying what the primary sends, as if the network were slow. The link stays up. */
  hold(): void {
    this.isHeld = true;
  }

  release(): void {
    const client = this.link?.stream?.client;
    this.isHeld = false;
    if (client !== undefined) this.engine.serve(client);
  }

  fsyncCounter(client: Client): () => number {
    const offset = this.replicas.lastWriteOf(client);
    return () => this.replicas.countOnline((replica) => replica.fsyncedOffset >= offset);
  }

  laggingCounter(): () => number {
    const { offset, replicas } = this;
    return () => replicas.all.filter((replica) => replica.acknowledges && !replica.holds(offset)).length;
  }

  requestAcks(): void {
    this.replicas.requestAcks();
  }

  /** A replica never expires a key by itself: its clock may differ, and a command on its way may still need the key. */
  private setLink(link: Link | undefined): void {
    const { engine } = this;
    this.wake();
    this.link?.stop();
    this.link = link;
    engine.role = link === undefined ? 'master' : 'replica';
    engine.service(Pause).updateExpiryMode();
    engine.config.record('replicaof', link?.primary);
    this.followSettings();
    if (link === undefined) engine.service(LocalExpiry).listen('off');
  }

  followSettings(): void {
    const { engine } = this;
    installGuards(engine, this);
    if (this.isReplica && !engine.settings['replica-read-only']) engine.service(LocalExpiry).listen('on');
  }

  /** Until it has a primary or a replica, a server installs none of these listeners. */
  private wake(): void {
    const { engine, replicas } = this;
    if (this.isAwake) return;
    this.isAwake = true;
    engine.service(Durability).fsynced.on(() => this.link?.acknowledge());
    engine.statsReset.on(() => this.counters.reset());
    engine.tick.on(() => this.tick());
    engine.clientClosed.on((client) => replicas.detach(client));
    engine.output.beforeFlush.on(() => replicas.pump());
    engine.dataReplaced.on(() => {
      replicas.forgetHistory();
      this.link?.disconnect('the data was replaced at this end');
    });
  }

  private tick(): void {
    const now = stopwatch();
    if (now < this.nextSecondAt) return;
    this.nextSecondAt = Math.max(this.nextSecondAt + 1000, now + 500);
    this.link?.everySecond();
    this.replicas.everySecond();
  }
}
