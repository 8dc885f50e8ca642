import type { Engine, InfoFields } from '../../engine/engine.ts';
import { Housekeeping } from '../../engine/housekeeping.ts';
import { residentBytes } from '../../platform/heap.ts';
import { totalmem } from '../../platform/host.ts';
import { stopwatch } from '../../util/clock.ts';
import { humanBytes } from '../../util/numbers/human-bytes.ts';
import { Excess, Peak, STARTUP_BYTES, usedMemory } from './usage.ts';

/** Asking the system for the process's size takes longer than the rest of INFO. Redis too samples it. */
const SAMPLE_MS = 100;
export interface MemoryFigures {
  readonly used: number;
  readonly peak: number;
  /** The part of `used` that is not keys and values: the empty server, and the tables that find the keys. */
  readonly overhead: number;
  readonly stranded: number;
  /** Of the whole process, which an embedded server shares. */
  readonly resident: number;
  readonly replicaBuffers: number;
  readonly clientBuffers: number;
}

/** The figures behind INFO memory and the MEMORY command. */
export class MemoryReport {
  private readonly systemBytes = totalmem();
  private resident = 0;
  private sampledAt = -Infinity;

  constructor(private readonly engine: Engine) {}

  figures(): MemoryFigures {
    const { store, clients } = this.engine;
    if (stopwatch() - this.sampledAt > SAMPLE_MS) {
      this.resident = residentBytes();
      this.sampledAt = stopwatch();
    }
    const buffers = (ofReplicas: boolean): number =>
      [...clients.values()].reduce(
        (sum, client) => sum + ((client.kind === 'replica') === ofReplicas ? client.memoryUsage : 0),
        0,
      );
    return {
      used: usedMemory(this.engine),
      peak: this.engine.service(Peak).update(),
      overhead: store.databases.reduce((sum, { keyspace }) => sum + keyspace.dict.tableBytes, STARTUP_BYTES),
      stranded: store.arena.strandedBytes,
      resident: this.resident,
      replicaBuffers: buffers(true),
      clientBuffers: buffers(false),
    };
  }

  counters(): InfoFields {
    const { milliseconds } = this.engine.service(Excess);
    return {
      total_eviction_exceeded_time: Math.floor(this.engine.stats.overMaxmemoryMs + milliseconds),
      current_eviction_exceeded_time: Math.floor(milliseconds),
    };
  }

  info(): InfoFields {
    const { settings, store } = this.engine;
    const { used, peak, overhead, stranded, resident, replicaBuffers, clientBuffers } = this.figures();
    return {
      used_memory: used,
      used_memory_human: humanBytes(used),
      used_memory_rss: resident,
      used_memory_rss_human: humanBytes(resident),
      used_memory_peak: peak,
      used_memory_peak_human: humanBytes(peak),
      used_memory_peak_time: Math.floor(this.engine.service(Peak).reachedAt / 1000),
      used_memory_peak_perc: `${((100 * used) / peak).toFixed(2)}%`,
      used_memory_overhead: overhead,
      used_memory_startup: STARTUP_BYTES,
      used_memory_dataset: used - overhead,
      used_memory_dataset_perc: `${((100 * (used - overhead)) / (used - STARTUP_BYTES || 1)).toFixed(2)}%`,
      allocator_allocated: used,
      allocator_active: used + stranded,
      allocator_resident: used + stranded,
      allocator_muzzy: 0,
      total_system_memory: this.systemBytes,
      total_system_memory_human: humanBytes(this.systemBytes),
      maxmemory: settings.maxmemory,
      maxmemory_human: humanBytes(settings.maxmemory),
      maxmemory_policy: settings['maxmemory-policy'],
      allocator_frag_ratio: ((used + stranded) / used).toFixed(2),
      allocator_frag_bytes: stranded,
      allocator_rss_ratio: '1.00',
      allocator_rss_bytes: 0,
      rss_overhead_ratio: (resident / (used + stranded)).toFixed(2),
      rss_overhead_bytes: resident - used - stranded,
      mem_fragmentation_ratio: (resident / used).toFixed(2),
      mem_fragmentation_bytes: resident - used,
      // Buffers are not part of used_memory here, so none need be left out of it.
      mem_not_counted_for_evict: 0,
      mem_clients_slaves: replicaBuffers,
      mem_clients_normal: clientBuffers,
      mem_clients_normal_shared: 0,
      mem_clients_normal_unshared: clientBuffers,
      mem_replica_full_sync_buffer: 0,
      mem_cluster_slot_migration_output_buffer: 0,
      mem_cluster_slot_migration_input_buffer: 0,
      mem_cluster_slot_migration_input_buffer_peak: 0,
      mem_cluster_links: 0,
      mem_overhead_db_hashtable_rehashing: 0,
      mem_allocator: 'resplica-arena',
      active_defrag_running: Number(this.engine.service(Housekeeping).compaction.isRunning),
      lazyfree_pending_objects: store.arena.deferredCount,
      lazyfreed_objects: store.arena.reclaimedCount,
    };
  }
}
