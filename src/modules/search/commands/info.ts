/** FT.INFO. It has every field that Redis has, since clients read them by position. The sizes are resplica's own. */
import type { Reply, Tree } from '../../../protocol/reply.ts';
import { MB } from '../../../util/numbers/units.ts';
import { Cursors } from '../aggregation/cursors.ts';
import { Catalog } from '../indexes/catalog.ts';
import { Failures, type SearchIndex } from '../indexes/search-index.ts';
import { MAX_DIALECT, setting } from '../options.lazy.ts';
import { FIELD_FLAGS, type Field, INDEX_FLAGS, type Schema } from '../schema/schema.ts';
import { ENGLISH } from '../text/languages.ts';
import { ft, openShards, status } from './shared.ts';

type Entries = Readonly<Record<string, Tree>>;

const double =
  (value: number): Tree =>
  (reply) =>
    Number.isNaN(value) ? reply.doubleText('nan') : reply.double(value);

/** A map whose names are simple strings, without the entries that are undefined. */
const named =
  (entries: Entries): Tree =>
  (reply) => {
    const present = pairsOf(entries);
    reply.map(present.length / 2);
    for (const item of present) reply.tree(item);
  };

export const info = ft({
  syntax: 'FT.INFO index',
  summary: "Shows an index's definition and its statistics.",
  since: '1.0.0',
  flags: ['readonly'],
  words: [2, 2],
  run(call, args) {
    const shards = openShards(call, args);
    const [index] = shards;
    const { schema } = index;
    const cursors = call.engine.service(Cursors);
    const dialects = Array.from({ length: MAX_DIALECT }, (_, i) => [
      `dialect_${i + 1}`,
      Number(index.dialectsUsed.has(i + 1)),
    ]);
    const collection = ['bytes_collected', 'total_ms_run', 'total_cycles', 'average_cycle_time_ms', 'last_run_time_ms'];
    const gcNames = [...collection, 'gc_numeric_trees_missed', 'gc_blocks_denied'];
    const entries: Entries = {
      index_name: status(schema.name),
      index_options: INDEX_FLAGS.filter((flag) => schema.is[flag] && flag !== 'SKIPINITIALSCAN').map(status),
      index_definition: definitionOf(schema),
      attributes: schema.fields.map((field) => (reply: Reply) => writeAttribute(reply, field)),
      ...statisticsOf(shards),
      gc_stats: named(
        Object.fromEntries(gcNames.map((name) => [name, double(name.startsWith('average') ? Number.NaN : 0)])),
      ),
      cursor_stats: named({
        global_idle: cursors.size,
        global_total: cursors.size,
        index_capacity: setting(call.engine, 'search-index-cursor-limit'),
        index_total: cursors.countOf(index),
      }),
      stopwords_list: schema.stopWords && [...schema.stopWords],
      dialect_stats: named(Object.fromEntries(dialects)),
      'Index Errors': named({
        ...errorsOf(shards.map(({ failures }) => failures)),
        'background indexing status': status('OK'),
      }),
      'field statistics': schema.fields.map((field) => fieldStatisticsOf(shards, field)),
    };
    call.reply.tree(named(entries));
  },
});

function pairsOf(entries: Entries): Tree[] {
  return Object.entries(entries).flatMap(([name, value]) => (value === undefined ? [] : [status(name), value]));
}

function optional(text: string | undefined): Tree {
  return text === undefined ? undefined : status(text);
}

function definitionOf(schema: Schema): Tree {
  return named({
    key_type: status(schema.keyType),
    prefixes: schema.prefixes.map(status),
    filter: optional(schema.filter),
    default_language: optional(schema.language === ENGLISH ? undefined : schema.language.name),
    language_field: optional(schema.languageField?.text),
    default_score: schema.score === 0 ? undefined : double(schema.score),
    score_field: optional(schema.scoreField?.text),
    payload_field: optional(schema.payloadField?.text),
    indexes_all: status(String(schema.indexesAll)),
  });
}

/** RESP2 has the flags loose, after the pairs. */
function writeAttribute(reply: Reply, { name, path, type, weight, separator, vector, is }: Field): void {
  const flags = FIELD_FLAGS.filter((flag) => is[flag] && flag !== 'PHONETIC').map(status);
  const entries: Entries = {
    identifier: status(path.text),
    attribute: status(name),
    type: status(type),
    ...(type === 'TEXT' && { WEIGHT: double(weight) }),
    ...(type === 'TAG' && { SEPARATOR: status(separator) }),
    ...(vector && { algorithm: status(vector.algorithm), data_type: status(vector.type) }),
    ...(vector && { dim: vector.dimension, distance_metric: status(vector.metric) }),
    ...(vector?.algorithm === 'HNSW' && { M: vector.m, ef_construction: vector.efConstruction }),
  };
  reply.tree(reply.protocol === 2 ? [...pairsOf(entries), ...flags] : named({ ...entries, flags }));
}

function statisticsOf(shards: readonly SearchIndex[]): Entries {
  const total = (count: (index: SearchIndex) => number): number => shards.reduce((sum, index) => sum + count(index), 0);
  const ofFields = (count: (field: SearchIndex['fields'][number]) => number): number =>
    total(({ fields }) => fields.reduce((sum, field) => sum + count(field), 0));
  const megabytes = (bytes: number): Tree => double(bytes / MB);
  const documents = total((index) => index.documents.size);
  const records = total((index) => index.documents.postings);
  const postingBytes = total((index) => index.documents.bytes);
  const progress = shards.map((index) => index.engine.service(Catalog).indexer.progress(index) ?? 1);
  return {
    num_docs: documents,
    max_doc_id: Math.max(...shards.map((index) => index.documents.maxId)),
    num_terms: total(({ terms }) => terms.size),
    num_records: records,
    inverted_sz_mb: megabytes(postingBytes),
    vector_index_sz_mb: megabytes(ofFields(({ vectors }) => vectors?.bytes ?? 0)),
    total_inverted_index_blocks: total(({ terms }) => terms.size) + ofFields(({ tags }) => tags?.size ?? 0),
    offset_vectors_sz_mb: double(0),
    doc_table_size_mb: double(0),
    sortable_values_size_mb: double(0),
    key_table_size_mb: double(0),
    tag_overhead_sz_mb: megabytes(ofFields(({ tags }) => tags?.bytes ?? 0)),
    text_overhead_sz_mb: megabytes(total(({ terms }) => terms.bytes)),
    total_index_memory_sz_mb: megabytes(total(({ bytes }) => bytes)),
    geoshapes_sz_mb: double(0),
    records_per_doc_avg: double(records / documents),
    bytes_per_record_avg: double(postingBytes / records),
    offsets_per_term_avg: double(Number.NaN),
    offset_bits_per_record_avg: double(Number.NaN),
    hash_indexing_failures: total(({ failures }) => failures.count),
    total_indexing_time: double(0),
    indexing: Number(progress.some((share) => share < 1)),
    percent_indexed: double(Math.min(...progress)),
    number_of_uses: shards[0].uses,
    cleaning: 0,
  };
}

function errorsOf(ofShards: readonly Failures[]): Entries {
  const { lastReason, lastKey } = ofShards.find(({ count }) => count > 0) ?? new Failures();
  return {
    'indexing failures': ofShards.reduce((sum, { count }) => sum + count, 0),
    'last indexing error': status(lastReason),
    'last indexing error key': lastKey,
  };
}

function fieldStatisticsOf(shards: readonly SearchIndex[], { name, path, position, vector }: Field): Tree {
  const parts = shards.map(({ fields }) => fields[position]);
  return named({
    identifier: status(path.text),
    attribute: status(name),
    'Index Errors': named(errorsOf(parts.map(({ failures }) => failures))),
    ...(vector && { memory: parts.reduce((sum, { vectors }) => sum + (vectors?.bytes ?? 0), 0), marked_deleted: 0 }),
  });
}
