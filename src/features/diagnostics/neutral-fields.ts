/**
 * The fields of INFO that count what resplica does not have: Redis's C build, child processes, jemalloc's
 * defragmentation, I/O threads and its own event loop. Monitoring scripts expect them, so each has the value that Redis
 * gives when there is nothing to report.
 */
import type { InfoFields } from '../../engine/engine.ts';

function zeros(names: string, zero: number | string = 0): InfoFields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, zero]));
}

export const NEUTRAL_SERVER: InfoFields = {
  redis_build_id: '0000000000000000',
  atomicvar_api: 'none',
  gcc_version: '0.0.0',
};

export const NEUTRAL_STATS: InfoFields = {
  ...zeros(`latest_fork_usec total_forks slave_expires_tracked_keys active_defrag_hits active_defrag_misses
    active_defrag_key_hits active_defrag_key_misses total_active_defrag_time current_active_defrag_time
    dump_payload_sanitizations io_threaded_reads_processed io_threaded_writes_processed
    io_threaded_total_prefetch_batches io_threaded_total_prefetch_entries reply_buffer_shrinks reply_buffer_expands
    eventloop_cycles eventloop_duration_sum eventloop_duration_cmd_sum instantaneous_eventloop_cycles_per_sec
    instantaneous_eventloop_duration_usec eventloop_cycles_with_clients_processing total_client_processing_events
    avg_pipeline_length_sum avg_pipeline_length_cnt`),
  ...zeros('avg_pipeline_length expired_stale_perc', '0.00'),
};

export const NEUTRAL_CPU: InfoFields = zeros('used_cpu_sys_children used_cpu_user_children', '0.000000');
