import type { Args } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import { wrongArity } from '../../../../util/reply-error.ts';
import { NOT_FOUND, writeFacts } from '../../replies.ts';
import type { CuckooView } from '../cuckoo.ts';
import { CuckooFilter } from '../cuckoo-filter.ts';

/** What RedisBloom counts for the bookkeeping of a filter and of each table, which CF.INFO shows. */
const FILTER_BYTES = 40;
const TABLE_BYTES = 16;

const READS = { since: '1.0.0', flags: ['readonly', 'fast'], keys: [keyAt(1, 'RO')] } as const;

export const exists = command({
  ...READS,
  syntax: 'CF.EXISTS key item',
  summary: 'Says whether a cuckoo filter may hold an item. A no is certain.',
  arity: 3,
  run(call, args) {
    call.reply.boolean(filterIfAny(call, args)?.has(args.next()) ?? false);
  },
});

export const mexists = command({
  ...READS,
  syntax: 'CF.MEXISTS key item [item ...]',
  summary: 'Says of each item whether a cuckoo filter may hold it.',
  arity: -3,
  run(call, args) {
    const cuckoo = filterIfAny(call, args);
    call.reply.array(args.remaining);
    for (const item of args.rest()) call.reply.boolean(cuckoo?.has(item) ?? false);
  },
});

export const count = command({
  ...READS,
  syntax: 'CF.COUNT key item',
  summary: 'Estimates how many copies of an item a cuckoo filter holds. It never says too few.',
  arity: 3,
  run(call, args) {
    call.reply.integer(filterIfAny(call, args)?.count(args.next()) ?? 0);
  },
});

export const info = command({
  ...READS,
  syntax: 'CF.INFO key',
  summary: 'Describes a cuckoo filter.',
  arity: 2,
  categories: ['fast', 'cuckoo'],
  run(call, args) {
    const { shape, tableCount, itemCount, deletions, byteLength } = existingFilter(call, args);
    writeFacts(call.reply, {
      Size: FILTER_BYTES + tableCount * TABLE_BYTES + byteLength,
      'Number of buckets': shape.buckets,
      'Number of filters': tableCount,
      'Number of items inserted': itemCount,
      'Number of items deleted': deletions,
      'Bucket size': shape.bucketSize,
      'Expansion rate': shape.expansion,
      'Max iterations': shape.maxKicks,
    });
  },
});

export const debug = command({
  ...READS,
  syntax: 'CF.DEBUG key',
  summary: 'Describes a cuckoo filter in one line.',
  arity: -1,
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    if (args.remaining !== 1) throw wrongArity('cf.debug');
    const { shape, tableCount, itemCount, deletions } = existingFilter(call, args);
    call.reply.bulk(
      `bktsize:${shape.bucketSize} buckets:${shape.buckets} items:${itemCount} deletes:${deletions} ` +
        `filters:${tableCount} max_iterations:${shape.maxKicks} expansion:${shape.expansion}`,
    );
  },
});

/** A key of another type is no error here: it just holds no items. */
function filterIfAny({ db }: Call, args: Args): CuckooView | undefined {
  const value = db.lookup(args.next())?.value;
  return value instanceof CuckooFilter ? value.cuckoo : undefined;
}

function existingFilter({ db }: Call, args: Args): CuckooView {
  const filter = db.read(args.next(), CuckooFilter);
  if (filter === undefined) throw NOT_FOUND;
  return filter.cuckoo;
}
