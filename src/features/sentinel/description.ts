/** Servers as SENTINEL describes them. The fields that time Redis's pings have nothing to measure, and are zero. */
import type { InfoFields } from '../../engine/engine.ts';
import type { Member } from '../../engine/ports/replica-set.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { Watch, Watched } from './watch.ts';

/** Redis's defaults. */
export const DOWN_AFTER_MS = 30_000;
const FAILOVER_TIMEOUT_MS = 180_000;

export function describePrimary({ watched, quorum }: Watch): Tree {
  const { name, servers, sentinels } = watched;
  return describe(watched, servers.primary, name, 'master', {
    'config-epoch': servers.epoch,
    'num-slaves': servers.replicas.length,
    'num-other-sentinels': sentinels.length - 1,
    quorum,
    'failover-timeout': FAILOVER_TIMEOUT_MS,
    'parallel-syncs': 1,
  });
}

export function describeReplica({ watched }: Watch, replica: Member): Tree {
  const { servers } = watched;
  const { settings } = replica.engine;
  return describe(watched, replica, `${replica.host}:${replica.port}`, 'slave', {
    'master-link-down-time': 0,
    'master-link-status': replica.isLinkUp ? 'ok' : 'err',
    'master-host': servers.primary.host,
    'master-port': servers.primary.port,
    'slave-priority': settings['replica-priority'],
    'slave-repl-offset': replica.offset,
    'replica-announced': Number(settings['replica-announced']),
  });
}

export function describeSentinel({ watched }: Watch, sentinel: Member): Tree {
  return describe(watched, sentinel, sentinel.id, 'sentinel', {
    'last-hello-message': 0,
    'voted-leader': '?',
    'voted-leader-epoch': 0,
  });
}

/** Every value is a string, numbers too. */
function describe(
  watched: Watched,
  member: Member,
  name: string,
  role: 'master' | 'slave' | 'sentinel',
  more: InfoFields,
): Tree {
  const fields: InfoFields = {
    name,
    ip: member.host,
    port: member.port,
    runid: role === 'sentinel' ? member.id : member.engine.runId,
    flags: member.isUp ? role : `s_down,${role === 'master' ? 'o_down,' : ''}${role},disconnected`,
    'link-pending-commands': 0,
    'link-refcount': 1,
    'last-ping-sent': 0,
    'last-ok-ping-reply': 0,
    'last-ping-reply': 0,
    'down-after-milliseconds': watched.failoverAfter ?? DOWN_AFTER_MS,
    ...(role !== 'sentinel' && { 'info-refresh': 0, 'role-reported': role, 'role-reported-time': 0 }),
    ...more,
  };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, String(value)]));
}

export function infoFields({ watched: { name, servers, sentinels } }: Watch): InfoFields {
  const { primary, replicas } = servers;
  const state = `status=${primary.isUp ? 'ok' : 'odown'},address=${primary.host}:${primary.port}`;
  return {
    sentinel_masters: 1,
    sentinel_tilt: 0,
    sentinel_tilt_since_seconds: -1,
    sentinel_total_tilt: 0,
    sentinel_running_scripts: 0,
    sentinel_scripts_queue_length: 0,
    sentinel_simulate_failure_flags: 0,
    master0: `name=${name},${state},slaves=${replicas.length},sentinels=${sentinels.length}`,
  };
}
