import type { Engine } from '../../engine/engine.ts';
import { type Member, membersOf } from '../../engine/ports/replica-set.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Layout, Shard } from './layout.ts';

const DISABLED = new ReplyError('ERR This instance has cluster support disabled');
const SHARD_DOWN = new ReplyError('CLUSTERDOWN A shard has no primary that is up');

/** The cluster as one node sees it: the shared layout, the node itself, and its shard. */
export class ClusterView {
  constructor(
    readonly layout: Layout,
    readonly shard: Shard,
    readonly self: Member,
  ) {}

  get isPrimary(): boolean {
    return this.shard.servers.primary === this.self;
  }

  /** Whether keys are served: most of the primaries are up, and unless told otherwise, so is one for every slot. */
  get isHealthy(): boolean {
    let [majority, servedSlots] = [0, 0];
    for (const { slotCount, servers } of this.layout.shards) {
      if (slotCount === 0) continue;
      const isUp = this.isReachable(servers.primary);
      majority += isUp ? 1 : -1;
      if (isUp) servedSlots += slotCount;
    }
    return majority > 0 && (servedSlots === SLOT_COUNT || !this.self.engine.settings['cluster-require-full-coverage']);
  }

  /** A node never considers itself failed. */
  isReachable(member: Member): boolean {
    return member === this.self || member.isUp;
  }

  /** Throws if one is down, since an answer without it would be partial. */
  otherPrimaries(): Engine[] {
    const primaries = this.layout.shards.filter((shard) => shard !== this.shard).map(({ servers }) => servers.primary);
    if (!primaries.every(({ isUp }) => isUp)) throw SHARD_DOWN;
    return primaries.map(({ engine }) => engine);
  }

  find(id: string): { readonly member: Member; readonly shard: Shard } | undefined {
    for (const shard of this.layout.shards) {
      const member = membersOf(shard.servers).find((each) => each.id === id);
      if (member !== undefined) return { member, shard };
    }
    return undefined;
  }

  /** How clients are to reach a node. Undefined tells them to use the host that they are talking to. */
  endpointOf(member: Member): string | undefined {
    const type = this.self.engine.settings['cluster-preferred-endpoint-type'];
    if (type === 'ip') return ipOf(member);
    return type === 'hostname' ? hostnameOf(member) || '?' : undefined;
  }
}

/** A coordinator sets `view` before the server starts. */
export class Membership {
  view: ClusterView | undefined = undefined;
}

export function clusterViewOf(engine: Engine): ClusterView {
  const { view } = engine.service(Membership);
  if (view === undefined) throw DISABLED;
  return view;
}

/**
 * `cluster-enabled yes` without a coordinator makes a cluster of one node, which has no slots until it is given some.
 */
export function singleNodeCluster(engine: Engine): ClusterView {
  const self: Member = {
    id: engine.random.hex(40),
    engine,
    host: '127.0.0.1',
    get port(): number {
      return engine.settings.port;
    },
    isUp: true,
    isLinkUp: false,
    offset: 0,
  };
  const id = engine.random.hex(40);
  const shard = new Shard({
    id,
    primary: self,
    replicas: [],
    candidate: undefined,
    epoch: 0,
    startFailover: () => false,
  });
  const layout = new Layout();
  layout.shards.push(shard);
  return new ClusterView(layout, shard, self);
}

export function ipOf({ engine, host }: Member): string {
  return engine.settings['cluster-announce-ip'] || host;
}

export function hostnameOf({ engine }: Member): string {
  return engine.settings['cluster-announce-hostname'];
}

export function portOf({ engine, port }: Member): number {
  return engine.settings['cluster-announce-port'] || port;
}
