/** The lines of INFO that come from the engine and the store. Other features add theirs. */

import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { InfoSections } from '../../engine/feature.ts';
import { PubSub } from '../../engine/pubsub.ts';
import type { CommandStats } from '../../engine/stats.ts';
import {
  cpuUsage,
  EXECUTABLE,
  MULTIPLEXER,
  NODE_VERSION,
  PID,
  systemName,
  threadCpuUsage,
} from '../../platform/host.ts';
import type { Database } from '../../store/database.ts';
import { EARLIEST } from '../../structures/deadline-heap.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { REDIS_VERSION, RESPLICA_VERSION } from '../../util/version.ts';
import { NEUTRAL_CPU, NEUTRAL_SERVER, NEUTRAL_STATS } from './neutral-fields.ts';
import { type Counter, Rates } from './rates.ts';
import { SlowLog } from './slow-log.ts';

const TTL_SAMPLES = 100;
const SYSTEM_NAME = systemName();
/** A client counts as active for so long after a request. */
const ACTIVE_MS = 512;
const DAY_SECONDS = 86_400;

export const sections: InfoSections = {
  server,
  clients,
  threads: ({ clients, stats }) => ({
    io_thread_0: `clients=${clients.size},reads=${stats.reads},writes=${stats.writes}`,
  }),
  stats: counters,
  replication: ({ role }) => ({ role: role === 'master' ? 'master' : 'slave' }),
  cpu,
  commandstats: commandStats,
  errorstats: errorStats,
  latencystats: (engine) => (engine.dispatcher.tracksDurations ? percentiles(engine) : {}),
  cluster: ({ mode }) => ({ cluster_enabled: Number(mode === 'cluster') }),
  keyspace: ({ store }) =>
    Object.fromEntries(
      store.databases.filter((db) => db.size > 0).map((db) => [`db${db.id}`, keyspace(db, store.now)]),
    ),
};

function server(engine: Engine): InfoFields {
  const { store, settings, mode, runId, startedAt } = engine;
  const uptime = Math.max(0, Math.floor((store.now - startedAt) / 1000));
  return {
    redis_version: REDIS_VERSION,
    resplica_version: RESPLICA_VERSION,
    redis_git_sha1: '00000000',
    redis_git_dirty: 0,
    redis_mode: mode,
    os: SYSTEM_NAME,
    arch_bits: 64,
    monotonic_clock: 'performance.now',
    multiplexing_api: MULTIPLEXER,
    node_version: NODE_VERSION,
    process_id: PID,
    process_supervised: 'no',
    run_id: runId,
    tcp_port: settings.port,
    server_time_usec: store.now * 1000,
    uptime_in_seconds: uptime,
    uptime_in_days: Math.floor(uptime / DAY_SECONDS),
    hz: settings.hz,
    configured_hz: settings.hz,
    lru_clock: Math.floor(store.now / 1000) % 2 ** 24,
    executable: toByteString(EXECUTABLE),
    config_file: toByteString(engine.config.file ?? ''),
    io_threads_active: 0,
    ...NEUTRAL_SERVER,
  };
}

function clients(engine: Engine): InfoFields {
  const { blocking, settings } = engine;
  const clients = [...engine.clients.values()];
  const most = (buffer: 'pendingInput' | 'pendingOutput'): number =>
    clients.reduce((max, { transport }) => Math.max(max, transport[buffer]), 0);
  const waits = [...blocking.entries()].map(([, wait]) => wait);
  return {
    connected_clients: clients.filter(({ kind }) => kind !== 'replica').length,
    cluster_connections: 0,
    maxclients: settings.maxclients,
    client_recent_max_input_buffer: most('pendingInput'),
    client_recent_max_output_buffer: most('pendingOutput'),
    blocked_clients: blocking.clientCount + clients.filter(({ heldRequest }) => heldRequest !== undefined).length,
    active_clients: clients.filter(({ lastActiveAt }) => engine.store.now - lastActiveAt < ACTIVE_MS).length,
    pubsub_clients: engine.service(PubSub).subscribers.size,
    clients_in_timeout_table: waits.filter(({ timeoutMs }) => timeoutMs > 0).length,
    total_blocking_keys: blocking.keyCount,
    total_blocking_keys_on_nokey: new Set(waits.flatMap(({ type, keys }) => (type ? [] : keys.map(String)))).size,
  };
}

function counters(engine: Engine): InfoFields {
  const { stats, store } = engine;
  const rates = engine.service(Rates);
  const kbps = (counter: Counter): string => (rates.perSecond(counter) / 1024).toFixed(2);
  const { channels, patterns, shardChannels } = engine.service(PubSub);
  return {
    total_connections_received: stats.connections,
    total_commands_processed: stats.commands,
    instantaneous_ops_per_sec: Math.round(rates.perSecond('commands')),
    total_net_input_bytes: stats.inputBytes,
    total_net_output_bytes: stats.outputBytes,
    instantaneous_input_kbps: kbps('inputBytes'),
    instantaneous_output_kbps: kbps('outputBytes'),
    instantaneous_input_repl_kbps: kbps('replicationInputBytes'),
    instantaneous_output_repl_kbps: kbps('replicationOutputBytes'),
    rejected_connections: stats.rejectedConnections,
    expired_subkeys: store.stats.expiredFields,
    expired_subkeys_active: stats.activelyExpiredFields,
    expired_keys: store.stats.expiredKeys,
    expired_keys_active: stats.activelyExpiredKeys,
    expired_time_cap_reached_count: stats.unfinishedExpiryCycles,
    expire_cycle_cpu_milliseconds: Math.floor(stats.activeExpiryMs),
    evicted_keys: store.stats.evictedKeys,
    keyspace_hits: store.stats.hits,
    keyspace_misses: store.stats.misses,
    pubsub_channels: channels.byTopic.size,
    pubsub_patterns: patterns.byTopic.size,
    pubsubshard_channels: shardChannels.byTopic.size,
    total_reads_processed: stats.reads,
    total_writes_processed: stats.writes,
    total_error_replies: stats.errorReplies,
    client_query_buffer_limit_disconnections: stats.inputLimitDisconnections,
    client_output_buffer_limit_disconnections: stats.outputLimitDisconnections,
    ...engine.service(SlowLog).totals(),
    ...NEUTRAL_STATS,
  };
}

function commandStats(engine: Engine): InfoFields {
  const { commands, stats } = engine;
  return Object.fromEntries(
    stats.byCommand.flatMap((counts, id) => (counts ? [[`cmdstat_${commands.at(id).name}`, commandLine(counts)]] : [])),
  );
}

/** The average time to live is estimated from evenly spaced samples. */
function keyspace({ size, keyspace: { deadlines, fieldDeadlines } }: Database, now: number): string {
  const samples = Math.min(deadlines.size, TTL_SAMPLES);
  let total = 0;
  for (let i = 0; i < samples; i++) {
    const deadline = deadlines.deadlineAt(EARLIEST + Math.floor((i * deadlines.size) / samples));
    total += Math.max(0, deadline - now);
  }
  return `keys=${size},expires=${deadlines.size},avg_ttl=${Math.round(total / (samples || 1))},subexpiry=${fieldDeadlines.size}`;
}

function cpu(): InfoFields {
  const [whole, thread] = [cpuUsage(), threadCpuUsage()];
  const seconds = (microseconds: number): string => (microseconds / 1e6).toFixed(6);
  return {
    used_cpu_sys: seconds(whole.system),
    used_cpu_user: seconds(whole.user),
    ...NEUTRAL_CPU,
    used_cpu_sys_main_thread: seconds(thread.system),
    used_cpu_user_main_thread: seconds(thread.user),
  };
}

function errorStats(engine: Engine): InfoFields {
  return Object.fromEntries(
    [...engine.stats.errorsByCode]
      .sort()
      .map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
  );
}

function percentiles(engine: Engine): InfoFields {
  const { commands, settings, stats } = engine;
  const wanted = settings['latency-tracking-info-percentiles'];
  const fields: Record<string, string> = {};
  for (const [id, counters] of stats.byCommand.entries()) {
    const histogram = counters?.durations;
    if (histogram === undefined) continue;
    fields[`latency_percentiles_usec_${commands.at(id).name}`] = wanted
      .map((percent) => `p${Number(percent.toFixed(6))}=${(histogram.percentile(percent) / 1000).toFixed(3)}`)
      .join(',');
  }
  return fields;
}

function commandLine(counts: CommandStats): string {
  const { calls, microseconds, rejected, failed, slowCalls } = counts;
  const timing = `usec=${Math.round(microseconds)},usec_per_call=${(microseconds / (calls || 1)).toFixed(2)}`;
  const line = `calls=${calls},${timing},rejected_calls=${rejected},failed_calls=${failed}`;
  if (slowCalls === 0) return line;
  const [sum, max] = [counts.slowMicroseconds, counts.slowestMicroseconds].map((time) => (time / 1000).toFixed(2));
  return `${line},slowlog_count=${slowCalls},slowlog_time_ms_sum=${sum},slowlog_time_ms_max=${max}`;
}
