/**
 * A primary and its replicas, joined by ordinary replication, and the failover that changes who is which.
 *
 * A failover pauses the primary's writes, waits until the candidate has applied all of the stream, and then, within one
 * turn of the event loop, promotes the candidate and points the others at it. So no two nodes ever accept writes at
 * once, and no acknowledged write is lost, unless the candidate's stream is being held.
 */

import type { Engine } from '../../engine/engine.ts';
import { Pause } from '../../engine/pause.ts';
import type { Member, ReplicaSet } from '../../engine/ports/replica-set.ts';
import { Replication } from '../../features/replication/replication.ts';
import { stopwatch } from '../../util/clock.ts';
import { Signal } from '../../util/signal.ts';
import type { ServerOptions } from '../options.ts';
import type { Coordinator } from './coordinator.ts';
import { TopologyNode } from './node.ts';

/** A primary goes down after this long even if a replica still lags, as one may that a test has paused. */
const DRAIN_MS = 3000;
/** The primary is in this process, so trying again costs little, and a test is waiting. */
const LONGEST_RETRY_MS = 25;

export class ReplicaGroup implements ReplicaSet {
  epoch = 0;
  /** The roles are about to change. */
  readonly switching = new Signal();
  /** They have, and this was the primary. */
  readonly switched = new Signal<TopologyNode>();
  /** The primary first. */
  private nodes: TopologyNode[] = [];
  private readonly startingOrder: TopologyNode[] = [];
  private failovers = 0;
  /** When the primary was first seen to be down, by the servers' clock. */
  private downSince: number | undefined = undefined;

  constructor(
    private readonly coordinator: Coordinator,
    readonly id: string,
    /** Whether those who would vote on a failover to this replica could agree on it. */
    private readonly isElectable: (candidate: TopologyNode) => boolean,
  ) {}

  get primary(): TopologyNode {
    return this.nodes[0];
  }

  get replicas(): TopologyNode[] {
    return this.nodes.slice(1);
  }

  /** As Sentinel chooses: by `replica-priority`, and then by the highest replication offset within reach. */
  get candidate(): TopologyNode | undefined {
    const priority = (node: TopologyNode): number => node.engine.settings['replica-priority'];
    const reach = (node: TopologyNode): number => this.reachableOffset(node);
    // Breaks the tie when no replica shares the primary's history, as after it was reset while offline.
    const own = ({ replication: { history } }: TopologyNode): number => (history.isRecording ? history.offset : -1);
    const candidates = this.replicas.filter((node) => node.isUp && priority(node) > 0);
    return candidates
      .sort((a, b) => priority(a) - priority(b) || reach(b) - reach(a) || (this.primary.isUp ? 0 : own(b) - own(a)))
      .at(0);
  }

  /** The first node is the primary. Whenever a node starts, it takes up the role that it has by then. */
  add(options: ServerOptions, prepare?: (engine: Engine, node: TopologyNode) => void): TopologyNode {
    const { clock, topology } = this.coordinator;
    const takeUpRole = (engine: Engine): void => {
      const { host, port } = this.primary;
      if (node !== this.primary) engine.config.record('replicaof', { host, port });
      engine.service(Replication).longestRetryMs = LONGEST_RETRY_MS;
      engine.tick.on(this.reviewPrimary);
      prepare?.(engine, node);
    };
    const node: TopologyNode = new TopologyNode(options, clock, this, { prepare: takeUpRole, topology });
    this.nodes.push(node);
    this.startingOrder.push(node);
    return node;
  }

  /** Resolves once the replicas have what the primary has now. It skips those that are held or down. */
  async sync(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => this.catchUp(replica)));
  }

  hold(replica: TopologyNode): Promise<void> {
    return this.coordinator.inTurn(async () => {
      if (replica === this.primary) throw new Error('Only a replica has a stream to hold, and this is the primary');
      await this.catchUp(replica);
      replica.replication.hold();
    });
  }

  release(replica: TopologyNode): Promise<void> {
    return this.coordinator.inTurn(() => {
      replica.replication.release();
      return this.catchUp(replica);
    });
  }

  takeDown(node: TopologyNode, action: () => Promise<void>): Promise<void> {
    const { coordinator } = this;
    return coordinator.inTurn(async () => {
      if (coordinator.isClosed || node !== this.primary || !node.isUp) return action();
      await this.whilePaused(async () => {
        await Promise.allSettled([this.drain()]);
        await action();
      });
      this.reviewPrimary();
    });
  }

  bringUp(node: TopologyNode, action: () => Promise<void>): Promise<void> {
    return this.coordinator.inTurn(async () => {
      await action();
      this.reviewPrimary();
      await (node === this.primary ? this.sync() : this.catchUp(node));
    });
  }

  async failover(chosen?: Member): Promise<void> {
    this.failovers++;
    try {
      await this.coordinator.inTurn(async () => {
        this.coordinator.requireOpen();
        const candidate =
          chosen === undefined ? this.candidate : this.replicas.find((node) => node === chosen && node.isUp);
        if (candidate === undefined) throw new Error(`There is no ${chosen ? 'such ' : ''}replica online to take over`);
        await this.whilePaused(() => this.handOver(candidate));
        await this.sync();
      });
    } finally {
      this.failovers--;
    }
  }

  startFailover(candidate: Member): boolean {
    if (this.failovers > 0) return false;
    this.failover(candidate).catch((error: Error) =>
      candidate.engine.log.warning(`The failover failed: ${error.message}`),
    );
    return true;
  }

  /** Gives each node the role that it started with, without waiting for data. A closed node cannot be the primary. */
  restoreRoles(): void {
    const primary = this.startingOrder.find((node) => node.isUp) ?? this.primary;
    if (primary !== this.primary) this.switchTo(primary);
    this.nodes = [primary, ...this.startingOrder.filter((node) => node !== primary)];
  }

  /** Fails over once the primary has been down for as long as the topology allows. */
  private readonly reviewPrimary = (): void => {
    const { clock, failoverAfter, isSteady } = this.coordinator;
    if (failoverAfter === undefined) return;
    const now = clock.now();
    this.downSince = this.primary.isUp ? undefined : Math.min(this.downSince ?? now, now);
    if (this.downSince === undefined || now - this.downSince < failoverAfter || !isSteady) return;
    const { candidate } = this;
    if (candidate !== undefined && this.isElectable(candidate)) this.startFailover(candidate);
  };

  private get running(): TopologyNode[] {
    return this.nodes.filter(({ engine }) => !engine.isStopped);
  }

  /** A replica without a link is waited for too, since it may be about to resync. One that is loading gets longer. */
  private drain(): Promise<void> {
    const deadline = stopwatch() + DRAIN_MS;
    const isDone = (replica: TopologyNode): boolean =>
      this.isCaughtUp(replica) || (stopwatch() > deadline && replica.replication.link?.state !== 'sync');
    return this.coordinator.until('the replicas to catch up', () => this.replicas.every(isDone));
  }

  /** How much of the primary's history a replica has, or can still get. */
  private reachableOffset(replica: TopologyNode): number {
    const { isHeld, isLinkUp, history } = replica.replication;
    if (!isHeld && (this.primary.isUp || isLinkUp)) return Number.MAX_SAFE_INTEGER;
    return Math.min(history.offset, this.primary.replication.history.sharedWith(history.id));
  }

  private async handOver(candidate: TopologyNode): Promise<void> {
    await this.coordinator.until(
      `the replica on port ${candidate.port} to catch up, and for scripts to end`,
      () => this.isCaughtUp(candidate) && this.running.every(({ engine }) => !engine.dispatcher.isMidCommand),
    );
    this.switchTo(candidate);
  }

  private switchTo(candidate: TopologyNode): void {
    const former = this.primary;
    this.downSince = undefined;
    this.switching.emit();
    this.nodes = [candidate, ...this.replicas.map((node) => (node === candidate ? former : node))];
    candidate.replication.promote();
    for (const node of this.running) if (node !== candidate) node.follow(candidate);
    this.switched.emit(former);
  }

  private async whilePaused(work: () => Promise<void>): Promise<void> {
    const pause = this.primary.engine.service(Pause);
    pause.begin('failover', 'write');
    try {
      await work();
    } finally {
      pause.end('failover');
    }
  }

  /** Writes may go on meanwhile, so the goal is where the primary stands now. */
  private catchUp(replica: TopologyNode): Promise<void> {
    const goal = this.primary.offset;
    return this.coordinator.until(`the replica on port ${replica.port} to catch up`, () =>
      this.isCaughtUp(replica, goal),
    );
  }

  /** Whether the replica has come as far as the goal, or there is no use in waiting for it. */
  private isCaughtUp(replica: TopologyNode, goal = this.primary.offset): boolean {
    const { primary } = this;
    const { isHeld, isLinkUp, history } = replica.replication;
    if (replica === primary || isHeld || !replica.isUp) return true;
    // What a primary sent before it went down may still be on its way, ahead of the end of the connection.
    if (!primary.isUp) return !isLinkUp;
    return (
      isLinkUp && history.id === primary.replication.history.id && replica.offset >= Math.min(goal, primary.offset)
    );
  }
}
