import type { ServerClock } from '../../features/controls/server-clock.ts';
import { Network } from '../../features/net/index.ts';
import { Replication } from '../../features/replication/replication.ts';
import { Random } from '../../util/random.ts';
import type { ServerOptions } from '../options.ts';
import { EmbeddedServer, type Setup } from '../server.ts';
import type { ReplicaGroup } from './replica-group.ts';

const ID_DIGITS = 40;
const ID_SALT = 0x5bd1e995;

/** A server that others in its topology can ask about. */
export class TopologyServer extends EmbeddedServer {
  /** As CLUSTER MYID or SENTINEL MYID gives it. */
  readonly id: string;

  /** @internal */
  constructor(options: ServerOptions, clock: ServerClock, setup: Setup) {
    super(options, clock, setup);
    // With the server's own seed, this would come out equal to its run id.
    this.id = new Random(options.seed === undefined ? undefined : options.seed ^ ID_SALT).hex(ID_DIGITS);
  }

  /** @internal */
  get isUp(): boolean {
    return this.port !== 0 && !this.engine.isStopped && this.engine.service(Network).addresses.length > 0;
  }

  /** @internal */
  get isLinkUp(): boolean {
    return this.isUp && this.replication.isLinkUp;
  }

  /** @internal */
  get offset(): number {
    return this.port === 0 ? 0 : this.replication.offset;
  }

  /** @internal */
  get replication(): Replication {
    return this.engine.service(Replication);
  }

  /** Of this server alone. The clock is the topology's. */
  override checkpoint(): void {
    this.controls.checkpoint();
  }

  /** Of this server alone. The clock, roles and outages are the topology's to reset. */
  override reset(): void {
    this.clear();
    this.refill();
  }

  /** @internal Ends an outage of any kind, for a caller that has the topology's turn. */
  revive(): Promise<void> {
    return this.engine.isStopped ? super.restart() : super.goOnline();
  }
}

/** It has a server's controls, but for those over data. */
export class SentinelNode extends TopologyServer {
  /** @internal */
  override clear(): void {
    this.faults.clear();
  }
}

/**
 * A primary or a replica. Before a primary leaves the network, by any of its controls, its replicas get what it has
 * acknowledged. So a test loses a write only when it means to, by holding a stream.
 */
export class TopologyNode extends TopologyServer {
  /** @internal */
  constructor(
    options: ServerOptions,
    clock: ServerClock,
    private readonly group: ReplicaGroup,
    setup: Setup,
  ) {
    super(options, clock, setup);
  }

  /** Lets this replica catch up, and then stops it from applying what its primary sends, as a slow network would. */
  holdStream(): Promise<void> {
    return this.group.hold(this);
  }

  /** Resolves once this replica has caught up again. */
  releaseStream(): Promise<void> {
    return this.group.release(this);
  }

  /** @internal It also ends a hold on the stream. */
  override clear(): void {
    super.clear();
    this.replication.release();
  }

  /** A replica also loses its link, so it stops counting for WAIT and `min-replicas-to-write`. */
  override goOffline(): Promise<void> {
    return this.group.takeDown(this, async () => {
      await super.goOffline();
      this.replication.link?.stop();
    });
  }

  override goOnline(): Promise<void> {
    return this.group.bringUp(this, () => this.rejoin(() => super.goOnline()));
  }

  override restart(): Promise<void> {
    const stopped = this.group.takeDown(this, () => super.restart());
    return Promise.all([stopped, this.group.bringUp(this, () => stopped)]).then(() => undefined);
  }

  override close(): Promise<void> {
    return this.group.takeDown(this, () => super.close());
  }

  /** @internal One that is offline changes its role now, and connects when it is back. */
  follow({ host, port }: TopologyNode): void {
    const link = this.replication.follow(host, port);
    if (!this.isUp) link.stop();
  }

  /** @internal */
  override revive(): Promise<void> {
    return this.rejoin(() => super.revive());
  }

  private async rejoin(comeUp: () => Promise<void>): Promise<void> {
    const wasUp = this.isUp;
    await comeUp();
    if (!wasUp && this !== this.group.primary) this.follow(this.group.primary);
  }
}
