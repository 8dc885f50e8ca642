/** The layout, in each of the forms that CLUSTER gives it. */
import type { InfoFields } from '../../engine/engine.ts';
import { type Member, membersOf } from '../../engine/ports/replica-set.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { Shard } from './layout.ts';
import { type ClusterView, hostnameOf, ipOf, portOf } from './membership.ts';

/** Nothing listens on a node's bus port, but tools expect to be told one. */
const BUS_PORT_DISTANCE = 10000;
const PORT_COUNT = 65536;

export function infoFields(view: ClusterView): InfoFields {
  const { shards, epoch } = view.layout;
  const slotsOf = (some: readonly Shard[]): number => some.reduce((sum, { slotCount }) => sum + slotCount, 0);
  const failedSlots = slotsOf(shards.filter(({ servers }) => !view.isReachable(servers.primary)));
  return {
    cluster_state: view.isHealthy ? 'ok' : 'fail',
    cluster_slots_assigned: slotsOf(shards),
    cluster_slots_ok: slotsOf(shards) - failedSlots,
    cluster_slots_pfail: 0,
    cluster_slots_fail: failedSlots,
    cluster_known_nodes: shards.flatMap(({ servers }) => membersOf(servers)).length,
    cluster_size: shards.filter(({ slotCount }) => slotCount > 0).length,
    cluster_current_epoch: epoch,
    cluster_my_epoch: view.shard.servers.epoch,
    cluster_stats_messages_sent: 0,
    cluster_stats_messages_received: 0,
    total_cluster_links_buffer_limit_exceeded: 0,
  };
}

/** A line of CLUSTER NODES. */
export function nodeLine(view: ClusterView, shard: Shard, member: Member): string {
  const { primary, epoch } = shard.servers;
  const [isSelf, isPrimary, isReachable] = [member === view.self, member === primary, view.isReachable(member)];
  const hostname = hostnameOf(member);
  const busPort = member.engine.settings['cluster-port'] || (member.port + BUS_PORT_DISTANCE) % PORT_COUNT;
  return [
    member.id,
    `${ipOf(member)}:${portOf(member)}@${busPort}${hostname && `,${hostname}`}`,
    `${isSelf ? 'myself,' : ''}${isPrimary ? 'master' : 'slave'}${isReachable ? '' : ',fail'}`,
    isPrimary ? '-' : primary.id,
    0,
    isSelf || !isReachable ? 0 : view.self.engine.store.now,
    epoch,
    isReachable ? 'connected' : 'disconnected',
    ...(isPrimary ? boundsOf(view, shard).map(([first, last]) => (first === last ? first : `${first}-${last}`)) : []),
    ...(isPrimary && isSelf ? moveMarks(shard) : []),
  ].join(' ');
}

function moveMarks({ migrating, importing }: Shard): string[] {
  return [...new Set([...migrating.keys(), ...importing.keys()])]
    .sort((a, b) => a - b)
    .map((slot) => {
      const other = (migrating.get(slot) ?? importing.get(slot)) as Shard;
      return `[${slot}${migrating.has(slot) ? '->-' : '-<-'}${other.servers.primary.id}]`;
    });
}

/** CLUSTER SLOTS. It leaves out the replicas that could not serve a read. */
export function slotsTree(view: ClusterView): Tree {
  return view.layout.ranges().map(({ first, last, shard: { servers } }) => {
    const members = [servers.primary, ...servers.replicas.filter((replica) => view.isReachable(replica))];
    return [first, last, ...members.map((member) => slotsEntry(view, member))];
  });
}

function slotsEntry(view: ClusterView, member: Member): Tree {
  const type = view.self.engine.settings['cluster-preferred-endpoint-type'];
  const hostname = hostnameOf(member);
  const otherNames = {
    ...(type !== 'ip' && { ip: ipOf(member) }),
    ...(type !== 'hostname' && hostname !== '' && { hostname }),
  };
  return [view.endpointOf(member), portOf(member), member.id, otherNames];
}

/** CLUSTER SHARDS. */
export function shardsTree(view: ClusterView): Tree {
  return view.layout.shards.map((shard) => ({
    slots: boundsOf(view, shard).flat(),
    nodes: membersOf(shard.servers).map((member) => ({
      id: member.id,
      port: portOf(member),
      ip: ipOf(member),
      endpoint: view.endpointOf(member) ?? '',
      ...(hostnameOf(member) !== '' && { hostname: hostnameOf(member) }),
      role: member === shard.servers.primary ? 'master' : 'replica',
      'replication-offset': member.offset,
      health: view.isReachable(member) ? 'online' : 'fail',
    })),
  }));
}

function boundsOf({ layout }: ClusterView, shard: Shard): [first: number, last: number][] {
  return layout.ranges().flatMap((range) => (range.shard === shard ? [[range.first, range.last]] : []));
}
