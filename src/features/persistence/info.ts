/** The persistence section of INFO. The fields about fork and copy-on-write are zero, since there is neither. */

import type { Engine, InfoFields } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Snapshots } from '../../engine/snapshots.ts';
import { PersistenceOnDemand } from './on-demand.ts';
import type { Persistence } from './persistence.ts';

/** Most embedded servers have none, and a client's opening INFO should not load its code. */
function persistenceOf(engine: Engine): Persistence | undefined {
  return engine.service(PersistenceOnDemand).attached;
}

export function persistenceInfo(engine: Engine): InfoFields {
  const { isBusy, keysDone, keysTotal } = engine.service(Snapshots);
  return {
    loading: Number(engine.service(Durability).loading !== undefined),
    async_loading: 0,
    current_cow_peak: 0,
    current_cow_size: 0,
    current_cow_size_age: 0,
    current_fork_perc: percentage(isBusy ? keysDone : 0, keysTotal),
    current_save_keys_processed: isBusy ? keysDone : 0,
    current_save_keys_total: isBusy ? keysTotal : 0,
    ...dumpInfo(engine),
    ...aofInfo(engine),
    ...loadingInfo(engine),
  };
}

export function bufferInfo(engine: Engine): InfoFields {
  return { mem_aof_buffer: persistenceOf(engine)?.aof.writer.bufferedBytes ?? 0 };
}

function dumpInfo(engine: Engine): InfoFields {
  const { dump, lastLoad } = persistenceOf(engine) ?? {};
  const failures = dump?.failures ?? 0;
  return {
    rdb_changes_since_last_save: dump?.unsavedChanges ?? engine.store.dirty,
    rdb_bgsave_in_progress: Number(dump?.background !== undefined),
    rdb_last_save_time: Math.floor((dump?.savedAt ?? engine.startedAt) / 1000),
    rdb_last_bgsave_status: failures > 0 ? 'err' : 'ok',
    rdb_last_bgsave_time_sec: dump?.lastBackgroundSeconds ?? -1,
    rdb_current_bgsave_time_sec: dump?.background?.seconds ?? -1,
    rdb_saves: dump?.saves ?? 0,
    rdb_saves_consecutive_failures: failures,
    rdb_last_cow_size: 0,
    rdb_last_load_keys_expired: lastLoad?.keysExpired ?? 0,
    rdb_last_load_keys_loaded: lastLoad?.keysLoaded ?? 0,
  };
}

function aofInfo(engine: Engine): InfoFields {
  const aof = persistenceOf(engine)?.aof;
  const { state = 'off', rewrite, writer, failures = 0, rewrites = 0, lastRewriteSeconds = -1 } = aof ?? {};
  const isScheduled = rewrite !== undefined && !rewrite.hasBegun && engine.service(Snapshots).isBusy;
  const always = {
    aof_enabled: Number(state !== 'off'),
    aof_rewrite_in_progress: Number(rewrite !== undefined && !isScheduled),
    aof_rewrite_scheduled: Number(isScheduled),
    aof_last_rewrite_time_sec: lastRewriteSeconds,
    aof_current_rewrite_time_sec: rewrite?.seconds ?? -1,
    aof_last_bgrewrite_status: failures > 0 ? 'err' : 'ok',
    aof_rewrites: rewrites,
    aof_rewrites_consecutive_failures: failures,
    aof_last_write_status: writer?.failure === undefined ? 'ok' : 'err',
    aof_last_cow_size: 0,
    module_fork_in_progress: 0,
    module_fork_last_cow_size: 0,
  };
  if (aof === undefined || state === 'off') return always;
  return {
    ...always,
    aof_current_size: aof.currentBytes,
    aof_base_size: aof.baseBytes,
    aof_pending_rewrite: Number(isScheduled),
    aof_buffer_length: aof.writer.bufferedBytes,
    aof_pending_bio_fsync: Number(aof.writer.syncing !== undefined),
    aof_delayed_fsync: 0,
  };
}

function loadingInfo(engine: Engine): InfoFields {
  const { loading } = engine.service(Durability);
  if (loading === undefined) return {};
  const { startedAt, loadedBytes, totalBytes } = loading;
  const seconds = (engine.clock.now() - startedAt) / 1000;
  return {
    loading_start_time: Math.floor(startedAt / 1000),
    loading_total_bytes: totalBytes,
    loading_rdb_used_mem: 0,
    loading_loaded_bytes: loadedBytes,
    loading_loaded_perc: percentage(loadedBytes, totalBytes),
    loading_eta_seconds: Math.max(1, Math.round((seconds * (totalBytes - loadedBytes)) / (loadedBytes + 1))),
  };
}

function percentage(part: number, whole: number): string {
  return (whole === 0 ? 0 : (100 * part) / whole).toFixed(2);
}
