import { command, type Declaration } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { Chunk } from '../chunk.ts';
import { liveRules, type Rule, sourceOf } from '../compaction.ts';
import { runQuery } from '../query.ts';
import type { SeriesView } from '../time-series.ts';
import { minus } from '../timestamp.ts';
import { readSeries, requireRight } from './access.ts';
import { parseQuery, QUERY_SYNTAX } from './query-syntax.ts';
import { sourceFor, writeEntryHeader, writeKeyedHeader, writeLabels, writeNewest, writeRows } from './replies.ts';
import { arityError, fail, has } from './words.ts';

export const get = command({
  syntax: 'TS.GET key [LATEST]',
  summary: 'Returns the newest sample of a time series.',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  categories: ['fast', 'timeseries'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply, argv }, args) {
    if (argv.length > 3) throw arityError(argv);
    const series = readSeries(db, args.next());
    const wantsLatest = args.accept('LATEST');
    if (!args.isDone) fail('wrong 3rd argument');
    writeNewest(reply, sourceFor(db, series, wantsLatest));
  },
});

export const range = ranged('TS.RANGE', false, 'Returns the samples of a time range, or a summary of each bucket.');
export const revrange = ranged('TS.REVRANGE', true, 'As TS.RANGE, with the newest first.');

export const info = command({
  syntax: 'TS.INFO key [DEBUG]',
  summary: 'Describes a time series: its size, settings, labels and compactions.',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  categories: ['fast', 'timeseries'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply, argv }, args) {
    if (argv.length > 3) throw arityError(argv);
    const series = readSeries(db, args.next());
    const { samples, policy, oldest } = series;
    const { duplicatePolicy } = policy;
    writeFields(reply, {
      totalSamples: () => reply.integer(retainedCount(series)),
      memoryUsage: () => reply.integer(series.memoryUsage),
      firstTimestamp: () => reply.integer(samples.nearest(oldest, samples.head.last, 'oldest', false)?.timestamp ?? 0),
      lastTimestamp: () => reply.integer(samples.head.last),
      retentionTime: () => reply.integer(policy.retention),
      chunkCount: () => reply.integer(samples.chunkCount),
      chunkSize: () => reply.integer(policy.chunkSize),
      chunkType: () => reply.status(series.chunkEncoding),
      duplicatePolicy: () => (duplicatePolicy === undefined ? reply.null() : reply.status(duplicatePolicy)),
      labels: () => writeLabels(reply, series.labels),
      sourceKey: () => reply.bulk(sourceOf(db, series)?.key),
      rules: () => writeRules(reply, liveRules(db, series)),
      ignoreMaxTimeDiff: () => reply.integer(policy.ignoreMaxTimeDiff),
      ignoreMaxValDiff: () => reply.double(policy.ignoreMaxValDiff),
      ...(has(argv, 'DEBUG') && {
        keySelfName: () => reply.bulk(series.key),
        Chunks: () => reply.tree(samples.frozenChunks().map((chunk) => () => writeChunk(reply, chunk))),
      }),
    });
  },
});

function ranged(name: string, isReversed: boolean, summary: string): Declaration {
  return command({
    syntax: `${name} key ${QUERY_SYNTAX}`,
    summary,
    since: '8.0.0',
    arity: -4,
    flags: ['readonly'],
    keys: [keyAt(1, 'RO')],
    run(call, args) {
      const { db, reply, argv } = call;
      const key = args.next();
      requireRight(call, key, 'read');
      const series = readSeries(db, key);
      const query = parseQuery(argv, 2, isReversed);
      writeRows(reply, query, (visit) => runQuery(sourceFor(db, series, query.wantsLatest), query, visit));
    },
  });
}

function retainedCount({ samples, oldest }: SeriesView): number {
  let { count } = samples;
  for (const { start, end } of samples.batches(0, minus(oldest, 1))) count -= end - start;
  return count;
}

/** A map whose names are simple strings. */
function writeFields(reply: Reply, fields: Readonly<Record<string, () => void>>): void {
  const entries = Object.entries(fields);
  reply.map(entries.length);
  for (const [name, write] of entries) {
    reply.status(name);
    write();
  }
}

function writeRules(reply: Reply, rules: readonly Rule[]): void {
  writeKeyedHeader(reply, rules.length);
  for (const { destinationKey, duration, aggregator, alignment } of rules) {
    writeEntryHeader(reply, destinationKey, 3);
    reply.integer(duration);
    reply.status(aggregator.toUpperCase());
    reply.integer(alignment);
  }
}

function writeChunk(reply: Reply, { count, first, last, size }: Chunk): void {
  writeFields(reply, {
    startTimestamp: () => reply.integer(count === 0 ? -1 : first),
    endTimestamp: () => reply.integer(count === 0 ? -1 : last),
    samples: () => reply.integer(count),
    size: () => reply.integer(size),
    bytesPerSample: () => reply.double(count === 0 ? 0 : Math.fround(size / count)),
  });
}
