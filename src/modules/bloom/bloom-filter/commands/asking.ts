import type { Args } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import { formatMagnitude } from '../../../../util/numbers/printf.ts';
import { ReplyError, wrongArity } from '../../../../util/reply-error.ts';
import { NOT_FOUND } from '../../replies.ts';
import { BloomFilter, type BloomFilterView } from '../bloom-filter.ts';

interface Fact {
  readonly keyword: string;
  readonly label: string;
  of(filter: BloomFilterView): number | undefined;
}

const FACTS: readonly Fact[] = [
  { keyword: 'CAPACITY', label: 'Capacity', of: ({ bloom }) => bloom.capacity },
  { keyword: 'SIZE', label: 'Size', of: (filter) => filter.reportedSize },
  { keyword: 'FILTERS', label: 'Number of filters', of: ({ bloom }) => bloom.layers.length },
  { keyword: 'ITEMS', label: 'Number of items inserted', of: ({ bloom }) => bloom.count },
  { keyword: 'EXPANSION', label: 'Expansion rate', of: ({ bloom }) => (bloom.scales ? bloom.expansion : undefined) },
];

const UNKNOWN_FACT = new ReplyError('Invalid information value');

export const exists = command({
  syntax: 'BF.EXISTS key item',
  summary: 'Says whether a Bloom filter may hold an item. A no is certain.',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run: answerForEach,
});

export const mexists = command({
  syntax: 'BF.MEXISTS key item [item ...]',
  summary: 'Says of each item whether a Bloom filter may hold it.',
  since: '1.0.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run(call, args) {
    call.reply.array(args.remaining - 1);
    answerForEach(call, args);
  },
});

export const card = command({
  syntax: 'BF.CARD key',
  summary: 'Counts the items that a Bloom filter took for new.',
  since: '2.4.4',
  categories: ['fast', 'bloom'],
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), BloomFilter)?.bloom.count ?? 0);
  },
});

export const info = command({
  syntax: 'BF.INFO key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
  summary: 'Describes a Bloom filter.',
  since: '1.0.0',
  categories: ['fast', 'bloom'],
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    if (args.remaining > 2) throw wrongArity('bf.info');
    const filter = db.read(args.next(), BloomFilter);
    if (filter === undefined) throw NOT_FOUND;
    const wanted = args.optional();
    const facts = FACTS.filter(({ keyword }) => wanted?.is(keyword) ?? true);
    if (facts.length === 0) throw UNKNOWN_FACT;
    const isLabelled = wanted === undefined || reply.protocol === 3;
    if (isLabelled) reply.map(facts.length);
    else reply.array(1);
    for (const fact of facts) {
      if (isLabelled) reply.status(fact.label);
      const value = fact.of(filter);
      if (value === undefined) reply.null();
      else reply.integer(value);
    }
  },
});

export const debug = command({
  syntax: 'BF.DEBUG key',
  summary: 'Describes each layer of a Bloom filter.',
  since: '1.0.0',
  arity: -1,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run({ db, reply }, args) {
    if (args.remaining !== 1) throw wrongArity('bf.debug');
    const bloom = db.read(args.next(), BloomFilter)?.bloom;
    if (bloom === undefined) throw NOT_FOUND;
    const layers = bloom.layers.map(
      ({ shape: { byteLength, probes, capacity, errorRate }, count }) =>
        `bytes:${byteLength} bits:${byteLength * 8} hashes:${probes} hashwidth:64 capacity:${capacity} size:${count} ` +
        `ratio:${formatMagnitude(errorRate, 'g', 6, false)}`,
    );
    reply.bulks([`size:${bloom.count}`, ...layers]);
  },
});

/** A key of another type is no error here: it just holds no items. */
function answerForEach({ db, reply }: Call, args: Args): void {
  const value = db.lookup(args.next())?.value;
  while (!args.isDone) {
    const item = args.next();
    reply.boolean(value instanceof BloomFilter && value.bloom.has(item));
  }
}
