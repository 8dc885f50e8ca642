/** Replication's lines in INFO. Sentinel knows a server by these alone. */
import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { InfoSections } from '../../engine/feature.ts';
import { stopwatch } from '../../util/clock.ts';
import { Failover } from './failover.ts';
import { needsReplicas } from './guards.ts';
import type { Link } from './link.ts';
import { Replication } from './replication.ts';
import type { Transfer } from './transfer.ts';

export const sections: InfoSections = { replication: roleFields, memory: memoryFields, stats: counterFields };

function memoryFields(engine: Engine): InfoFields {
  const { memoryUsage } = engine.service(Replication).history;
  return { mem_replication_backlog: memoryUsage, mem_total_replication_buffers: memoryUsage };
}

function counterFields(engine: Engine): InfoFields {
  const { counters } = engine.service(Replication);
  return {
    total_net_repl_input_bytes: engine.stats.replicationInputBytes,
    total_net_repl_output_bytes: engine.stats.replicationOutputBytes,
    sync_full: counters.fullSyncs,
    sync_partial_ok: counters.partialSyncs,
    sync_partial_err: counters.refusedPartialSyncs,
    unexpected_error_replies: counters.failedCommands,
  };
}

function roleFields(engine: Engine): InfoFields {
  const { link, history, replicas, goodReplicas } = engine.service(Replication);
  const lines = replicas.all.map(({ host, replconf, state, ackedOffset, lag }, index) => [
    `slave${index}`,
    `ip=${host},port=${replconf.port},state=${state},offset=${ackedOffset},lag=${lag},io-thread=0`,
  ]);
  return {
    ...(link && linkFields(engine, link)),
    connected_slaves: lines.length,
    ...(needsReplicas(engine) && { min_slaves_good_slaves: goodReplicas }),
    ...Object.fromEntries(lines),
    master_failover_state: engine.service(Failover).state,
    master_replid: history.id,
    master_replid2: history.forkId,
    master_repl_offset: history.offset,
    second_repl_offset: history.fork === undefined ? -1 : history.fork.offset + 1,
    repl_backlog_active: Number(history.isRecording),
    repl_backlog_size: engine.settings['repl-backlog-size'],
    repl_backlog_first_byte_offset: history.isRecording ? history.start + 1 : 0,
    repl_backlog_histlen: history.length,
  };
}

function linkFields(engine: Engine, link: Link): InfoFields {
  const { settings } = engine;
  const { isLinkUp, offset, totalAttempts, downMs } = engine.service(Replication);
  const { primary, transfer, changedAt } = link;
  const silentSeconds = secondsSince(link.wire?.lastHeardAt);
  const seconds = secondsSince(changedAt);
  return {
    master_host: primary.host,
    master_port: primary.port,
    master_link_status: isLinkUp ? 'up' : 'down',
    master_last_io_seconds_ago: isLinkUp ? silentSeconds : -1,
    master_sync_in_progress: Number(transfer !== undefined),
    slave_read_repl_offset: offset + (link.stream?.unappliedBytes ?? 0),
    slave_repl_offset: offset,
    replica_full_sync_buffer_size: 0,
    replica_full_sync_buffer_peak: 0,
    master_current_sync_attempts: link.attempts,
    master_total_sync_attempts: totalAttempts,
    ...(transfer && { ...transferFields(transfer), master_sync_last_io_seconds_ago: silentSeconds }),
    ...(isLinkUp
      ? { master_link_up_since_seconds: seconds, master_client_io_thread: 0 }
      : { master_link_down_since_seconds: seconds }),
    total_disconnect_time_sec: Math.floor(downMs / 1000) + (isLinkUp ? 0 : Math.max(seconds, 0)),
    slave_priority: settings['replica-priority'],
    slave_read_only: Number(settings['replica-read-only']),
    replica_announced: Number(settings['replica-announced']),
  };
}

function transferFields({ totalBytes, readBytes }: Transfer): InfoFields {
  return {
    master_sync_total_bytes: totalBytes,
    master_sync_read_bytes: readBytes,
    master_sync_left_bytes: totalBytes - readBytes,
    master_sync_perc: (totalBytes > 0 ? (100 * readBytes) / totalBytes : 0).toFixed(2),
  };
}

function secondsSince(time: number | undefined): number {
  return time === undefined ? -1 : Math.floor((stopwatch() - time) / 1000);
}
