import { dropShardSubscribers } from '../../features/cluster/channels.ts';
import { Layout, Shard } from '../../features/cluster/layout.ts';
import { ClusterView, Membership } from '../../features/cluster/membership.ts';
import type { ServerClock } from '../../features/controls/server-clock.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { SLOT_COUNT, slotOfKey } from '../../util/hashes/hash-slot.ts';
import { checkInteger, checkOptions } from '../../util/option-checks.ts';
import { Random } from '../../util/random.ts';
import type { Deployment } from '../remote-control.ts';
import { Coordinator, deploymentOf, TOPOLOGY_OPTIONS, type TopologyOptions } from './coordinator.ts';
import type { TopologyNode } from './node.ts';
import { ReplicaGroup } from './replica-group.ts';
import { SlotMover } from './slot-mover.ts';

export interface ClusterOptions extends TopologyOptions {
  /** 3 by default. The slots are split evenly among them, in order. */
  readonly shards?: number;
  /** For each shard. 1 by default. */
  readonly replicas?: number;
}

/** A shard's nodes, by the roles that they have at the moment. */
export interface ClusterShard {
  readonly primary: TopologyNode;
  readonly replicas: readonly TopologyNode[];
}

export interface SlotMove {
  /** Moves the keys that are left, and hands the slot over. */
  finish(): Promise<void>;
}

type Key = string | Uint8Array;

/** A Redis Cluster inside the caller's process. */
export class EmbeddedCluster {
  /** Each shard's first primary, and then the replicas. A failover does not change the order. */
  readonly nodes: TopologyNode[] = [];
  readonly clock: ServerClock;
  private readonly coordinator: Coordinator;
  private readonly layout = new Layout();
  private readonly groups: ReplicaGroup[] = [];
  private resets = 0;
  /** The index of each slot's shard at the checkpoint. */
  private baseOwners: readonly number[] | undefined = undefined;

  /** @internal */
  constructor(private readonly options: ClusterOptions) {
    const { shards = 3, replicas = 1 } = options;
    checkInteger('shards', shards, 1);
    checkInteger('replicas', replicas, 0);
    const nodeCount = shards * (1 + replicas);
    const random = new Random(options.seed === undefined ? undefined : -1 - options.seed);
    this.coordinator = new Coordinator(options, nodeCount, () => this.deployment);
    this.clock = this.coordinator.clock;
    for (let index = 0; index < shards; index++) this.addShard(random.hex(40), index);
    this.splitSlots();
    for (let index = 0; index < nodeCount; index++) this.addNode(options.port, index);
  }

  get shards(): readonly ClusterShard[] {
    return this.groups;
  }

  /** @internal */
  get deployment(): Deployment {
    const twin = (): Deployment => {
      const cluster = new EmbeddedCluster({ ...this.options, port: 0 });
      cluster.baseOwners = this.baseOwners;
      return cluster.deployment;
    };
    return deploymentOf(this, this.nodes, this.nodes[0], twin);
  }

  slotOf(key: Key): number {
    return slotOfKey(Slice.of(Buffer.from(key)));
  }

  /** The index of the shard that owns the key's slot, or -1 if CLUSTER DELSLOTS has left it without one. */
  shardOf(key: Key): number {
    return this.ownerOf(this.slotOf(key));
  }

  /** Makes one of the shard's replicas its primary, and the primary a replica. */
  async failover(shard: number, replica?: TopologyNode): Promise<void> {
    await this.groups[this.checkShard(shard)].failover(replica);
  }

  /** Moves a slot and its keys to a shard. Clients see ASK while that lasts, and MOVED afterwards. */
  async moveSlot(slot: number, shard: number): Promise<void> {
    const mover = this.moverOf(slot, shard);
    await this.coordinator.inTurn(() => mover.finish().then(() => this.syncGroups()));
  }

  /** Stops a move halfway: the keys have gone over, but for those to `leave`, and the slot still has its old owner. */
  async beginMove(slot: number, shard: number, options: { readonly leave?: readonly Key[] } = {}): Promise<SlotMove> {
    checkOptions('beginMove', options, ['leave']);
    const mover = this.moverOf(slot, shard);
    const leave = new Set(options.leave?.map((key) => Buffer.from(key).toString('latin1')));
    const resets = await this.coordinator.inTurn(async () => {
      await mover.begin(leave);
      await this.syncGroups();
      return this.resets;
    });
    const finish = async (): Promise<void> => {
      if (this.resets !== resets) throw new Error(`The move of slot ${slot} was ended by a reset`);
      await mover.finish();
      await this.syncGroups();
    };
    return { finish: () => this.coordinator.inTurn(finish) };
  }

  /** Resolves once every replica has what its primary has now, but for those that are held or down. */
  sync(): Promise<void> {
    return this.coordinator.inTurn(() => this.syncGroups());
  }

  /** Makes the present data, scripts, settings, users, slots and clock what `reset` returns to. */
  checkpoint(): Promise<void> {
    const { coordinator, layout } = this;
    return coordinator.inTurn(async () => {
      if (layout.shards.some(({ migrating }) => migrating.size > 0)) throw new Error('A slot is still on the move');
      coordinator.checkpoint(this.groups);
      this.baseOwners = Array.from({ length: SLOT_COUNT }, (_, slot) => this.ownerOf(slot));
    });
  }

  /** Replaces all the data with that of an RDB file. Each shard takes the keys of its own slots. */
  load(path: string | URL): Promise<void> {
    return this.coordinator.inTurn(async () => {
      for (const [index, { primary }] of this.groups.entries()) {
        await primary.controls.load(path, (key) => this.ownerOf(slotOfKey(key)) === index);
      }
      await this.syncGroups();
    });
  }

  /** Back to the checkpoint, or else to the start, with every node online and in its first role. */
  reset(): Promise<void> {
    const rearrange = (): void => {
      this.resets++;
      for (const group of this.groups) group.restoreRoles();
      this.splitSlots();
      this.baseOwners?.forEach((owner, slot) => void this.layout.assign(slot, this.layout.shards[owner]));
    };
    return this.coordinator.reset(rearrange, () => this.syncGroups());
  }

  close(): Promise<void> {
    return this.coordinator.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async start(): Promise<this> {
    await this.coordinator.start(() => this.syncGroups());
    return this;
  }

  private ownerOf(slot: number): number {
    const owner = this.layout.ownerOf(slot);
    return owner === undefined ? -1 : this.layout.shards.indexOf(owner);
  }

  /** As in Redis, a replica needs the votes of most primaries. */
  private isElectable({ engine }: TopologyNode): boolean {
    const voters = this.groups.filter(({ primary }) => primary.isUp).length;
    return voters > this.groups.length / 2 && !engine.settings['cluster-replica-no-failover'];
  }

  /** As `redis-cli --cluster create` splits them, with none on the move. */
  private splitSlots(): void {
    const { layout } = this;
    const firstSlot = (at: number): number => Math.round((at * SLOT_COUNT) / layout.shards.length);
    layout.shards.forEach((shard, index) => {
      shard.migrating.clear();
      shard.importing.clear();
      for (let slot = firstSlot(index); slot < firstSlot(index + 1); slot++) layout.assign(slot, shard);
    });
  }

  private addShard(id: string, index: number): void {
    const { layout } = this;
    const group = new ReplicaGroup(this.coordinator, id, (candidate) => this.isElectable(candidate));
    this.groups.push(group);
    layout.shards.push(new Shard(group));
    group.epoch = index + 1;
    group.switched.on(({ engine }) => {
      group.epoch = layout.epoch + 1;
      dropShardSubscribers(engine);
    });
  }

  private addNode(firstPort: number | undefined, index: number): void {
    const { coordinator, layout, groups } = this;
    const shard = index % groups.length;
    const config = { ...coordinator.directives, 'cluster-enabled': true, databases: 1 };
    const node = coordinator.add(firstPort, index, (options) =>
      groups[shard].add({ ...options, config }, (engine, self) => {
        engine.service(Membership).view = new ClusterView(layout, layout.shards[shard], self);
      }),
    );
    this.nodes.push(node);
  }

  private moverOf(slot: number, shard: number): SlotMover {
    checkInteger('A slot', slot, 0);
    if (slot >= SLOT_COUNT) throw new TypeError(`There is no slot ${slot}. The last is ${SLOT_COUNT - 1}`);
    return new SlotMover(this.coordinator, this.layout, slot, this.layout.shards[this.checkShard(shard)]);
  }

  private checkShard(shard: number): number {
    checkInteger('A shard', shard, 0);
    if (shard >= this.groups.length)
      throw new TypeError(`There is no shard ${shard}. The last is ${this.groups.length - 1}`);
    return shard;
  }

  private async syncGroups(): Promise<void> {
    await Promise.all(this.groups.map((group) => group.sync()));
  }
}

/** Resolves once the replicas are in sync. */
export async function startCluster(options: ClusterOptions = {}): Promise<EmbeddedCluster> {
  checkOptions('startCluster', options, ['shards', 'replicas', ...TOPOLOGY_OPTIONS]);
  return new EmbeddedCluster(options).start();
}
