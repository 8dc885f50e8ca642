/** The layout, in each of the forms that CLUSTER gives it. */
import type { InfoFields } from '../../engine/engine.ts';
import { type Member, membersOf } from '../../engine/ports/replica-set.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { Shard } from './layout.ts';
import { hostnameOf, ipOf, type Place, portOf } from './membership.ts';

/** Nothing listens on a node's bus port, but tools expect to be told one. */
const BUS_PORT_DISTANCE = 10000;
const PORT_COUNT = 65536;

export function infoFields(place: Place): InfoFields {
  const { shards, epoch } = place.layout;
  const slotsOf = (some: readonly Shard[]): number => some.reduce((sum, { slotCount }) => sum + slotCount, 0);
  const failedSlots = slotsOf(shards.filter(({ servers }) => !place.sees(servers.primary)));
  return {
    cluster_state: place.isHealthy ? 'ok' : 'fail',
    cluster_slots_assigned: slotsOf(shards),
    cluster_slots_ok: slotsOf(shards) - failedSlots,
    cluster_slots_pfail: 0,
    cluster_slots_fail: failedSlots,
    cluster_known_nodes: shards.flatMap(({ servers }) => membersOf(servers)).length,
    cluster_size: shards.filter(({ slotCount }) => slotCount > 0).length,
    cluster_current_epoch: epoch,
    cluster_my_epoch: place.shard.servers.epoch,
    cluster_stats_messages_sent: 0,
    cluster_stats_messages_received: 0,
    total_cluster_links_buffer_limit_exceeded: 0,
  };
}

/** A line of CLUSTER NODES. */
export function nodeLine(place: Place, shard: Shard, member: Member): string {
  const { primary, epoch } = shard.servers;
  const [isSelf, isPrimary, isSeen] = [member === place.self, member === primary, place.sees(member)];
  const hostname = hostnameOf(member);
  const busPort = member.engine.settings['cluster-port'] || (member.port + BUS_PORT_DISTANCE) % PORT_COUNT;
  return [
    member.id,
    `${ipOf(member)}:${portOf(member)}@${busPort}${hostname && `,${hostname}`}`,
    `${isSelf ? 'myself,' : ''}${isPrimary ? 'master' : 'slave'}${isSeen ? '' : ',fail'}`,
    isPrimary ? '-' : primary.id,
    0,
    isSelf || !isSeen ? 0 : place.self.engine.store.now,
    epoch,
    isSeen ? 'connected' : 'disconnected',
    ...(isPrimary ? boundsOf(place, shard).map(([first, last]) => (first === last ? first : `${first}-${last}`)) : []),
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
export function slotsTree(place: Place): Tree {
  return place.layout.ranges().map(({ first, last, shard: { servers } }) => {
    const members = [servers.primary, ...servers.replicas.filter((replica) => place.sees(replica))];
    return [first, last, ...members.map((member) => slotsEntry(place, member))];
  });
}

function slotsEntry(place: Place, member: Member): Tree {
  const type = place.self.engine.settings['cluster-preferred-endpoint-type'];
  const hostname = hostnameOf(member);
  const otherNames = {
    ...(type !== 'ip' && { ip: ipOf(member) }),
    ...(type !== 'hostname' && hostname !== '' && { hostname }),
  };
  return [place.endpointOf(member), portOf(member), member.id, otherNames];
}

/** CLUSTER SHARDS. */
export function shardsTree(place: Place): Tree {
  return place.layout.shards.map((shard) => ({
    slots: boundsOf(place, shard).flat(),
    nodes: membersOf(shard.servers).map((member) => ({
      id: member.id,
      port: portOf(member),
      ip: ipOf(member),
      endpoint: place.endpointOf(member) ?? '',
      ...(hostnameOf(member) !== '' && { hostname: hostnameOf(member) }),
      role: member === shard.servers.primary ? 'master' : 'replica',
      'replication-offset': member.offset,
      health: place.sees(member) ? 'online' : 'fail',
    })),
  }));
}

function boundsOf({ layout }: Place, shard: Shard): [first: number, last: number][] {
  return layout.ranges().flatMap((range) => (range.shard === shard ? [[range.first, range.last]] : []));
}
