import { ON_EVERY_SHARD } from '../../commands/shared/traits.ts';
import { double } from '../../commands/shared/trees.ts';
import { subcommand } from '../../engine/command.ts';
import type { InfoFields } from '../../engine/engine.ts';
import { Housekeeping } from '../../engine/housekeeping.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { processMemory } from '../../platform/heap.ts';
import { humanBytes } from '../../util/numbers/human-bytes.ts';
import { SYNTAX } from '../../util/reply-error.ts';
import { MemoryReport } from './report.ts';
import { STARTUP_BYTES } from './usage.ts';

const REPORT_TIPS: readonly string[] = [
  'nondeterministic_output',
  'request_policy:all_shards',
  'response_policy:special',
];
/** MEMORY DOCTOR does not trouble anyone about less. */
const NOTABLE_BYTES = 5 * 1024 * 1024;

export const usage = subcommand({
  syntax: 'MEMORY USAGE key [SAMPLES count]',
  summary: 'Returns the bytes that a key and its value take.',
  since: '4.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO')],
  run({ db, reply }, args) {
    const key = args.next();
    // Every value knows its size, so there is nothing to sample.
    while (args.accept('SAMPLES', 1)) if (args.integer() < 0) throw SYNTAX;
    args.end();
    reply.tree(db.lookup(key, 'silent')?.memoryUsage);
  },
});

export const stats = subcommand({
  syntax: 'MEMORY STATS',
  summary: "Breaks the server's memory down by use.",
  since: '4.0.0',
  arity: 2,
  flags: [],
  tips: REPORT_TIPS,
  run({ engine, reply }) {
    const { used, peak, overhead, stranded, resident, replicaBuffers, clientBuffers } = engine
      .service(MemoryReport)
      .figures();
    const lines: InfoFields = Object.assign({}, ...engine.features.map(({ info }) => info?.memory?.(engine)));
    const bytesOf = (field: string): number => Number(lines[field] ?? 0);
    const databases = engine.store.databases.filter(({ size }) => size > 0);
    const keys = databases.reduce((sum, { size }) => sum + size, 0);
    reply.tree({
      'peak.allocated': peak,
      'total.allocated': used,
      'startup.allocated': STARTUP_BYTES,
      'replication.backlog': bytesOf('mem_replication_backlog'),
      'replica.fullsync.buffer': 0,
      'clients.slaves': replicaBuffers,
      'clients.normal': clientBuffers,
      'clients.normal.shared': 0,
      'clients.normal.unshared': clientBuffers,
      'cluster.links': 0,
      'aof.buffer': bytesOf('mem_aof_buffer'),
      'lua.caches': bytesOf('used_memory_scripts_eval'),
      'functions.caches': bytesOf('used_memory_functions'),
      'script.VMs': 0,
      ...Object.fromEntries(
        databases.map(({ id, keyspace }) => [
          `db.${id}`,
          { 'overhead.hashtable.main': keyspace.dict.tableBytes, 'overhead.hashtable.expires': 0 },
        ]),
      ),
      'overhead.db.hashtable.lut': overhead - STARTUP_BYTES,
      'overhead.db.hashtable.rehashing': 0,
      'overhead.total': overhead,
      'db.dict.rehashing.count': 0,
      'keys.count': keys,
      'keys.bytes-per-key': keys === 0 ? 0 : Math.floor((used - STARTUP_BYTES) / keys),
      'dataset.bytes': used - overhead,
      'dataset.percentage': double((100 * (used - overhead)) / (used - STARTUP_BYTES || 1)),
      'peak.percentage': double((100 * used) / peak),
      'allocator.allocated': used,
      'allocator.active': used + stranded,
      'allocator.resident': used + stranded,
      'allocator.muzzy': 0,
      'allocator-fragmentation.ratio': double((used + stranded) / used),
      'allocator-fragmentation.bytes': stranded,
      'allocator-rss.ratio': double(1),
      'allocator-rss.bytes': 0,
      'rss-overhead.ratio': double(resident / (used + stranded)),
      'rss-overhead.bytes': resident - used - stranded,
      fragmentation: double(resident / used),
      'fragmentation.bytes': resident - used,
    });
  },
});

export const doctor = subcommand({
  syntax: 'MEMORY DOCTOR',
  summary: "Says in words what stands out in the server's use of memory.",
  since: '4.0.0',
  arity: 2,
  flags: [],
  tips: REPORT_TIPS,
  run({ engine, reply }) {
    const { used, stranded, clientBuffers, replicaBuffers } = engine.service(MemoryReport).figures();
    const suspects: [number, string][] = [
      [stranded, 'lie unused in partly filled pages. MEMORY PURGE gives back what it can.'],
      [clientBuffers, "wait in clients' buffers. CLIENT LIST shows whose (tot-mem)."],
      [replicaBuffers, 'wait to be sent to replicas, which are not keeping up.'],
    ];
    const findings = suspects.filter(([bytes]) => bytes > Math.max(NOTABLE_BYTES, used / 4));
    reply.verbatim(
      findings.map(([bytes, text]) => `${humanBytes(bytes)} ${text}\n`).join('') || 'Nothing stands out.\n',
    );
  },
});

export const mallocStats = subcommand({
  syntax: 'MEMORY MALLOC-STATS',
  summary: "Gives the arena's totals, and Node's own.",
  since: '4.0.0',
  arity: 2,
  flags: [],
  tips: REPORT_TIPS,
  run({ engine, reply }) {
    const { usedBytes, pageBytes, strandedBytes } = engine.store.arena;
    const figures = Object.entries({ usedBytes, pageBytes, strandedBytes, ...processMemory() });
    reply.verbatim(figures.map(([name, bytes]) => `${name}: ${bytes}\n`).join(''));
  },
});

export const purge = subcommand({
  syntax: 'MEMORY PURGE',
  summary: 'Starts packing the data into fewer pages, to give the rest back.',
  since: '4.0.0',
  arity: 2,
  flags: [],
  tips: ON_EVERY_SHARD,
  run({ engine, reply }) {
    engine.service(Housekeeping).compaction.start();
    reply.ok();
  },
});
