import type { Engine } from '../../engine/engine.ts';
import type { ServerClock } from '../../features/controls/server-clock.ts';
import { Watch, type Watched } from '../../features/sentinel/watch.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { checkInteger, checkOptions } from '../../util/option-checks.ts';
import { ReplyError } from '../../util/reply-error.ts';
import type { Deployment } from '../remote-control.ts';
import { Coordinator, deploymentOf, TOPOLOGY_OPTIONS, type TopologyOptions } from './coordinator.ts';
import { SentinelNode, type TopologyNode } from './node.ts';
import { ReplicaGroup } from './replica-group.ts';

const ROLE_COMMANDS: readonly string[] = ['replicaof', 'slaveof', 'failover'];

export interface SentinelOptions extends TopologyOptions {
  /** 2 by default. */
  readonly replicas?: number;
  /** 3 by default. */
  readonly sentinels?: number;
  /** What clients ask the sentinels for. `mymaster` by default. */
  readonly name?: string;
  /** The first of a run of ports, one for each sentinel. Free ones by default. */
  readonly sentinelPort?: number;
}

/** A primary, its replicas, and the sentinels that tell clients which is which, inside the caller's process. */
export class SentinelGroup {
  readonly name: string;
  readonly sentinels: SentinelNode[] = [];
  readonly clock: ServerClock;
  private readonly coordinator: Coordinator;
  private readonly group: ReplicaGroup;

  /** @internal */
  constructor(private readonly options: SentinelOptions) {
    const { replicas = 2, sentinels = 3, name = 'mymaster', sentinelPort, failoverAfter } = options;
    checkInteger('replicas', replicas, 0);
    checkInteger('sentinels', sentinels, 1);
    // Events and INFO set the name among other words, with nothing to quote it by.
    if (typeof name !== 'string' || !/^[^\s,]+$/.test(name))
      throw new TypeError(`name must be one word, not '${name}'`);
    const coordinator = new Coordinator(options, 1 + replicas + sentinels, () => this.deployment);
    const hasQuorum = (): boolean => this.sentinels.filter(({ isUp }) => isUp).length > sentinels / 2;
    const group = new ReplicaGroup(coordinator, name, hasQuorum);
    this.name = name;
    this.clock = coordinator.clock;
    this.coordinator = coordinator;
    this.group = group;
    for (let index = 0; index <= replicas; index++) {
      coordinator.add(options.port, index, (own) => group.add({ ...own, config: coordinator.directives }, guardRole));
    }
    const watched: Watched = { name: toByteString(name), servers: group, sentinels: this.sentinels, failoverAfter };
    for (let index = 0; index < sentinels; index++) this.addSentinel(watched, sentinelPort, index);
    group.switching.on(() => {
      for (const { engine } of [group.primary, ...group.replicas]) dropClients(engine);
    });
    group.switched.on((former) => {
      group.epoch++;
      for (const { engine, isUp } of this.sentinels) if (isUp) engine.service(Watch).announceSwitch(former);
    });
  }

  get primary(): TopologyNode {
    return this.group.primary;
  }

  get replicas(): TopologyNode[] {
    return this.group.replicas;
  }

  /** @internal */
  get deployment(): Deployment {
    const twin = (): Deployment => new SentinelGroup({ ...this.options, port: 0, sentinelPort: 0 }).deployment;
    return deploymentOf(this, [...this.coordinator.servers], this.sentinels[0], twin);
  }

  /** Makes a replica the primary, and the primary a replica. All of them drop their clients, as under Redis's Sentinel. */
  failover(replica?: TopologyNode): Promise<void> {
    return this.group.failover(replica);
  }

  /** Resolves once every replica has what the primary has now, but for those that are held or down. */
  sync(): Promise<void> {
    return this.coordinator.inTurn(() => this.group.sync());
  }

  /** Makes the present data, scripts, settings, users and clock what `reset` returns to. */
  checkpoint(): Promise<void> {
    return this.coordinator.inTurn(async () => this.coordinator.checkpoint([this.group]));
  }

  /** Replaces all the data with that of an RDB file. */
  async load(path: string | URL): Promise<void> {
    await this.primary.load(path);
    await this.sync();
  }

  /** Back to the checkpoint, or else to the start, with every server online and in its first role, and no stream held. */
  reset(): Promise<void> {
    const { coordinator, group } = this;
    return coordinator.reset(
      () => group.restoreRoles(),
      () => group.sync(),
    );
  }

  close(): Promise<void> {
    return this.coordinator.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async start(): Promise<this> {
    await this.coordinator.start(() => this.group.sync());
    return this;
  }

  /** A sentinel can be reached from wherever the servers can. It shares none of their other settings. */
  private addSentinel(watched: Watched, firstPort: number | undefined, index: number): void {
    const { coordinator } = this;
    const { settings, topology } = coordinator;
    const config = {
      bind: settings.bind,
      'protected-mode': settings['protected-mode'],
      // It asks for no password, so it must not be a way to reset servers that do.
      'enable-test-controls': coordinator.restrictsAccess ? 'no' : settings['enable-test-controls'],
    };
    const prepare = (engine: Engine): void => engine.service(Watch).begin(watched, this.sentinels[index]);
    const setup = { prepare, topology, isSentinel: true };
    this.sentinels.push(
      coordinator.add(firstPort, index, (own) => new SentinelNode({ ...own, config }, this.clock, setup)),
    );
  }
}

/** The sentinels would not notice a role that was changed by hand, and would send clients to the wrong server. */
function guardRole(engine: Engine): void {
  engine.guards.set('cluster', ({ command: { name } }) => {
    if (!ROLE_COMMANDS.includes(name)) return undefined;
    return new ReplyError(
      `ERR ${name.toUpperCase()} not allowed under resplica's sentinels. Use SENTINEL FAILOVER instead.`,
    );
  });
}

/** A client that stayed would go on using a server whose role has changed. Dropped, it asks the sentinels again. */
function dropClients(engine: Engine): void {
  for (const client of engine.clients.values()) {
    if (client.origin === 'network' && client.kind !== 'replica') engine.closeAfterReply(client);
  }
}

/** Resolves once the replicas are in sync. */
export async function startSentinel(options: SentinelOptions = {}): Promise<SentinelGroup> {
  checkOptions('startSentinel', options, ['replicas', 'sentinels', 'name', 'sentinelPort', ...TOPOLOGY_OPTIONS]);
  return new SentinelGroup(options).start();
}
