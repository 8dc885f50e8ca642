import type { Call } from '../../../engine/call.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { Row } from '../aggregation/rows.ts';
import { writeValue } from '../aggregation/values.ts';
import { Catalog, noteChange } from '../indexes/catalog.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import { Projection } from './results.ts';
import { findIndex, ft, onEveryShard, openShards, requireRight } from './shared.ts';

const READS = { flags: ['readonly'], since: '1.0.0' } as const;

export const list = ft({
  ...READS,
  syntax: 'FT._LIST',
  summary: 'Lists the indexes.',
  since: '2.0.0',
  categories: ['admin', 'slow'],
  words: [1, 1],
  run({ engine, reply }) {
    const catalog = engine.service(Catalog);
    const living = [...catalog.indexes.values()].filter((index) => !catalog.dropIfIdle(index));
    reply.set(living.length);
    for (const { schema } of living) reply.status(schema.name);
  },
});

export const tagValues = ft({
  ...READS,
  syntax: 'FT.TAGVALS index field',
  summary: 'Lists the tags that a field has in any document.',
  categories: ['read', 'slow', 'dangerous'],
  words: [3, 3],
  run(call, args) {
    const shards = openShards(call, args);
    const field = shards[0].schema.field(args.next().toString());
    if (field?.type !== 'TAG') throw new ReplyError(field ? 'Not a tag field' : 'No such field');
    const tags = new Set(shards.flatMap(({ fields }) => fields[field.position].tags?.sorted.keysArray() ?? []));
    call.reply.set(tags.size);
    for (const tag of shards.length > 1 ? [...tags].sort() : tags) call.reply.bulk(tag);
  },
});

export const synonymsDump = ft({
  ...READS,
  syntax: 'FT.SYNDUMP index',
  summary: 'Lists the synonyms, each with its groups.',
  since: '1.2.0',
  words: [2, 2],
  run(call, args) {
    const { synonyms } = findIndex(call, call.engine, args.next().toString()).schema;
    call.reply.map(synonyms.size);
    for (const [word, groups] of synonyms) {
      call.reply.bulk(word);
      call.reply.bulks(groups);
    }
  },
});

export const get = ft({
  ...READS,
  syntax: 'FT.GET index key',
  summary: 'Gets a document, if it is in the index.',
  categories: ['read'],
  words: [3, 3],
  run: (call, args) => writeDocument(call, openShards(call, args), args.next().toString()),
});

export const getMany = ft({
  ...READS,
  syntax: 'FT.MGET index key [key ...]',
  summary: 'Gets those of the documents that are in the index.',
  categories: ['read'],
  words: [3],
  run(call, args) {
    const shards = openShards(call, args);
    call.reply.array(args.remaining);
    for (const key of args.rest()) writeDocument(call, shards, key.toString());
  },
});

export const remove = ft({
  syntax: 'FT.DEL index key [DD]',
  summary: 'Deletes a document of the index, with its key.',
  since: '1.0.0',
  flags: ['write'],
  categories: ['write'],
  words: [3, 4],
  run(call) {
    const deletions = onEveryShard(call, (engine, words) => {
      const index = findIndex(call, engine, words.next().toString());
      const key = words.next();
      words.accept('DD');
      words.end();
      requireRight(call, index.schema, 'write');
      const isDeleted = index.schema.covers(key.toString()) && index.db.delete(key);
      if (isDeleted) noteChange(engine, ['DEL', key]);
      return isDeleted;
    });
    call.reply.integer(deletions.includes(true));
  },
});

function writeDocument({ reply }: Call, shards: readonly SearchIndex[], key: string): void {
  for (const index of shards) {
    const row = new Row(index);
    row.id = index.documents.byKey.get(key)?.id ?? 0;
    if (row.id === 0) continue;
    writeValue(reply, new Projection([], { wantsAll: false }, false).cellsOf(row), false);
    return;
  }
  reply.null();
}
