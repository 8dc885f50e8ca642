/** Making filters and adding to them. Like RedisBloom's, these commands send no notifications of their own. */
import type { Args } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import type { Slice } from '../../../../util/bytes/slice.ts';
import { propagateHeader } from '../../chunks.ts';
import { FILTER_EXISTS, FILTER_TOO_LARGE, NOT_FOUND } from '../../replies.ts';
import { BloomFilter } from '../bloom-filter.ts';
import { encodeDumpHeader } from '../rdb.ts';
import { Bloom } from '../scalable-bloom.ts';
import { defaults, type Parameters, parseInsert, parseReserve } from './parameters.ts';

const REFUSALS = { full: 'ERR non scaling filter is full', 'too large': 'ERR problem inserting into filter' } as const;

export const reserve = command({
  syntax: 'BF.RESERVE key error_rate capacity [EXPANSION expansion] [NONSCALING]',
  summary: 'Makes an empty Bloom filter for so many items at a rate of false positives.',
  since: '1.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  categories: ['fast', 'bloom'],
  keys: [keyAt(1, 'RW')],
  run(call, args) {
    const key = args.next();
    const parameters = parseReserve(args, defaults(call));
    if (call.db.read(key, BloomFilter, 'write') !== undefined) throw FILTER_EXISTS;
    create(call, key, parameters);
    call.reply.ok();
  },
});

export const add = command({
  syntax: 'BF.ADD key item',
  summary: 'Adds an item to a Bloom filter, and says whether it was new.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run(call, args) {
    addRest(call, args.next(), defaults, args);
  },
});

export const madd = command({
  syntax: 'BF.MADD key item [item ...]',
  summary: 'Adds items to a Bloom filter, and says of each whether it was new.',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run(call, args) {
    call.reply.counted('array', () => addRest(call, args.next(), defaults, args));
  },
});

export const insert = command({
  syntax:
    'BF.INSERT key [CAPACITY capacity] [ERROR error] [EXPANSION expansion] [NOCREATE] [NONSCALING] ' +
    'ITEMS item [item ...]',
  summary: 'Adds items to a Bloom filter, first making it as described if there is none.',
  since: '1.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run(call, args) {
    const key = args.next();
    const parameters = parseInsert(args, defaults(call));
    call.reply.counted('array', () => addRest(call, key, parameters && (() => parameters), args));
  },
});

function create(call: Call, key: Slice, { capacity, errorRate, expansion, isNonScaling }: Parameters): void {
  const bloom = Bloom.create(capacity, errorRate, expansion, expansion > 0 && !isNonScaling);
  if (bloom === undefined) throw FILTER_TOO_LARGE;
  call.db.put(key, new BloomFilter(call.engine.store, bloom), []);
  propagateHeader(call, 'BF.LOADCHUNK', key, () => encodeDumpHeader(bloom));
}

/** Answers for each item up to the first that finds the filter full, and returns the number of answers. */
function addRest(call: Call, key: Slice, parameters: ((call: Call) => Parameters) | undefined, items: Args): number {
  const { db, reply } = call;
  const first = items.position;
  const answered = db.update(key, BloomFilter, [], (filter) => {
    while (!items.isDone) {
      const outcome = filter.add(items.next());
      if (outcome === 'added' || outcome === 'present') reply.boolean(outcome === 'added');
      else reply.error(REFUSALS[outcome]);
      if (outcome === 'full') break;
    }
    return items.position - first;
  });
  if (answered !== undefined) return answered;
  if (parameters === undefined) throw NOT_FOUND;
  create(call, key, parameters(call));
  call.propagateList(call.argv);
  return addRest(call, key, undefined, items);
}
