/** The persistence section of INFO. The fields about fork and copy-on-write are zero, since there is neither. */

import type { Engine, InfoFields } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Snapshots } from '../../engine/snapshots.ts';
import { Aof } from './aof.ts';
import { DumpFile } from './dump-file.ts';
import { Persistence } from './persistence.ts';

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
  return { mem_aof_buffer: engine.service(Aof).writer.bufferedBytes };
}

function dumpInfo(engine: Engine): InfoFields {
  const dump = engine.service(DumpFile);
  const { lastLoad } = engine.service(Persistence);
  return {
    rdb_changes_since_last_save: dump.unsavedChanges,
    rdb_bgsave_in_progress: Number(dump.background !== undefined),
    rdb_last_save_time: Math.floor(dump.savedAt / 1000),
    rdb_last_bgsave_status: dump.failures > 0 ? 'err' : 'ok',
    rdb_last_bgsave_time_sec: dump.lastBackgroundSeconds,
    rdb_current_bgsave_time_sec: dump.background?.seconds ?? -1,
    rdb_saves: dump.saves,
    rdb_saves_consecutive_failures: dump.failures,
    rdb_last_cow_size: 0,
    rdb_last_load_keys_expired: lastLoad?.keysExpired ?? 0,
    rdb_last_load_keys_loaded: lastLoad?.keysLoaded ?? 0,
  };
}

function aofInfo(engine: Engine): InfoFields {
  const aof = engine.service(Aof);
  const { rewrite, writer } = aof;
  const isScheduled = rewrite !== undefined && !rewrite.hasBegun && engine.service(Snapshots).isBusy;
  const always = {
    aof_enabled: Number(aof.state !== 'off'),
    aof_rewrite_in_progress: Number(rewrite !== undefined && !isScheduled),
    aof_rewrite_scheduled: Number(isScheduled),
    aof_last_rewrite_time_sec: aof.lastRewriteSeconds,
    aof_current_rewrite_time_sec: rewrite?.seconds ?? -1,
    aof_last_bgrewrite_status: aof.failures > 0 ? 'err' : 'ok',
    aof_rewrites: aof.rewrites,
    aof_rewrites_consecutive_failures: aof.failures,
    aof_last_write_status: writer.failure === undefined ? 'ok' : 'err',
    aof_last_cow_size: 0,
    module_fork_in_progress: 0,
    module_fork_last_cow_size: 0,
  };
  if (aof.state === 'off') return always;
  return {
    ...always,
    aof_current_size: aof.currentBytes,
    aof_base_size: aof.baseBytes,
    aof_pending_rewrite: Number(isScheduled),
    aof_buffer_length: writer.bufferedBytes,
    aof_pending_bio_fsync: Number(writer.syncing !== undefined),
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
