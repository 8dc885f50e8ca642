/** Making cuckoo filters, adding to them and deleting from them. None of these sends a notification of its own. */
import { type Args, integerOf } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command, Flag } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import type { Slice } from '../../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../../util/reply-error.ts';
import { letterAt, operandOf } from '../../arguments.ts';
import { propagateHeader } from '../../chunks.ts';
import { MAX_BUCKET_SIZE, MAX_CAPACITY, MAX_EXPANSION, MAX_KICKS } from '../../limits.ts';
import { setting } from '../../options.lazy.ts';
import { FILTER_EXISTS, FILTER_TOO_LARGE, NOT_FOUND, UNKNOWN_ARGUMENT } from '../../replies.ts';
import { Cuckoo, type InsertOutcome } from '../cuckoo.ts';
import { CuckooFilter } from '../cuckoo-filter.ts';
import { encodeDumpHeader } from '../rdb.ts';

type Duplicates = 'added again' | 'skipped';

const BAD_CAPACITY = new ReplyError('Bad capacity');
const RESERVE_CAPACITY_RANGE = new ReplyError(`Capacity must be in the range [2 * BUCKETSIZE, ${MAX_CAPACITY}]`);
const INSERT_CAPACITY_RANGE = new ReplyError(`Capacity must be in the range [cf-bucket-size * 2, ${MAX_CAPACITY}]`);
const CANNOT_CREATE = new ReplyError('ERR Could not create filter');
const TOO_MANY_TABLES = new ReplyError('Maximum expansions reached');
const FULL = new ReplyError('Filter is full');
const CANNOT_GROW = new ReplyError('ERR Insufficient memory');
const NOTHING_TO_DELETE_FROM = new ReplyError('Not found');
const NOTHING_TO_COMPACT = new ReplyError('Cuckoo filter was not found');

const INTEGER_REPLIES = { added: 1, present: 0, full: -1, 'too large': -1 } as const;
const ADDS = { since: '1.0.0', flags: ['write', 'denyoom'], keys: [keyAt(1, 'RW')] } as const;

export const reserve = command({
  ...ADDS,
  syntax: 'CF.RESERVE key capacity [BUCKETSIZE bucketsize] [MAXITERATIONS maxiterations] [EXPANSION expansion]',
  summary: 'Makes an empty cuckoo filter for so many items.',
  arity: -3,
  categories: ['fast', 'cuckoo'],
  run(call, args) {
    if (args.remaining % 2 !== 0) throw wrongArity('cf.reserve');
    const key = args.next();
    const capacity = args.integer(BAD_CAPACITY);
    const maxKicks = choice(args, 'MAXITERATIONS', 1, MAX_KICKS) ?? setting(call, 'cf-max-iterations');
    const bucketSize = choice(args, 'BUCKETSIZE', 1, MAX_BUCKET_SIZE) ?? setting(call, 'cf-bucket-size');
    const expansion = choice(args, 'EXPANSION', 0, MAX_EXPANSION) ?? setting(call, 'cf-expansion-factor');
    if (capacity < 2 * bucketSize || capacity > MAX_CAPACITY) throw RESERVE_CAPACITY_RANGE;
    if (call.db.read(key, CuckooFilter, 'write') !== undefined) throw FILTER_EXISTS;
    putNew(call, key, Cuckoo.create(capacity, bucketSize, maxKicks, expansion));
    call.reply.ok();
  },
});

export const add = command({
  ...ADDS,
  syntax: 'CF.ADD key item',
  summary: 'Adds an item to a cuckoo filter, even if it is there already.',
  arity: 3,
  run: (call, args) => addOne(call, args, 'added again'),
});

export const addnx = command({
  ...ADDS,
  syntax: 'CF.ADDNX key item',
  summary: 'Adds an item to a cuckoo filter, unless it seems to be there.',
  arity: 3,
  run: (call, args) => addOne(call, args, 'skipped'),
});

export const insert = command({
  ...ADDS,
  syntax: 'CF.INSERT key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
  summary: 'Adds items to a cuckoo filter, first making it if there is none.',
  arity: -4,
  run: (call, args) => addMany(call, args, 'added again'),
});

export const insertnx = command({
  ...ADDS,
  syntax: 'CF.INSERTNX key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
  summary: 'Adds the items that seem not to be in a cuckoo filter, first making it if there is none.',
  arity: -4,
  run: (call, args) => addMany(call, args, 'skipped'),
});

export const del = command({
  syntax: 'CF.DEL key item',
  summary: 'Removes one copy of an item from a cuckoo filter.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW')],
  run(call, args) {
    const key = args.next();
    if (!holdsFilter(call, key)) throw NOTHING_TO_DELETE_FROM;
    call.reply.boolean(call.db.update(key, CuckooFilter, [], (filter) => filter.delete(args.next())) === true);
  },
});

export const compact = command({
  syntax: 'CF.COMPACT key',
  summary: "Moves a cuckoo filter's fingerprints into its older tables, and frees those that it empties.",
  since: '1.0.0',
  arity: -1,
  flags: ['readonly', 'fast'],
  // RedisBloom declares it read-only, but it edits the filter, which a replica's client must not do.
  flagsFor: () => Flag.write | Flag.fast,
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    if (args.remaining !== 1) throw wrongArity('cf.compact');
    const key = args.next();
    if (!holdsFilter(call, key)) throw NOTHING_TO_COMPACT;
    call.db.update(key, CuckooFilter, [], (filter) => filter.compact());
    call.reply.ok();
  },
});

function holdsFilter({ db }: Call, key: Slice): boolean {
  return db.lookup(key, 'silent')?.value instanceof CuckooFilter;
}

function choice(args: Args, keyword: string, min: number, max: number): number | undefined {
  const operand = operandOf(args, keyword);
  if (operand === undefined) return undefined;
  const value = integerOf(operand, new ReplyError(`Couldn't parse ${keyword}`));
  if (value < min || value > max) throw new ReplyError(`${keyword}: value must be in the range [${min}, ${max}]`);
  return value;
}

function putNew(call: Call, key: Slice, cuckoo: Cuckoo | undefined): void {
  if (cuckoo === undefined) throw FILTER_TOO_LARGE;
  call.db.put(key, new CuckooFilter(call.engine.store, cuckoo), []);
  propagateHeader(call, 'CF.LOADCHUNK', key, () => encodeDumpHeader(cuckoo));
}

function addOne(call: Call, args: Args, duplicates: Duplicates): void {
  const key = args.next();
  prepare(call, key, setting(call, 'cf-initial-size'));
  const outcome = call.db.update(key, CuckooFilter, [], (filter) => addTo(filter, args.next(), duplicates));
  if (outcome === 'full') throw FULL;
  if (outcome === 'too large') throw CANNOT_GROW;
  call.reply.boolean(outcome === 'added');
}

function addMany(call: Call, args: Args, duplicates: Duplicates): void {
  const { db, reply } = call;
  const key = args.next();
  prepare(call, key, parseInsert(call, args));
  reply.array(args.remaining);
  db.update(key, CuckooFilter, [], (filter) => {
    while (!args.isDone) {
      const outcome = addTo(filter, args.next(), duplicates);
      if (duplicates === 'added again' && reply.protocol === 3) reply.boolean(outcome === 'added');
      else reply.integer(INTEGER_REPLIES[outcome]);
    }
  });
}

function addTo(filter: CuckooFilter, item: Slice, duplicates: Duplicates): InsertOutcome | 'present' {
  return duplicates === 'skipped' && filter.cuckoo.has(item) ? 'present' : filter.insert(item);
}

/** Reads up to the items, and gives the capacity of a new filter. Undefined if none is to be created. */
function parseInsert(call: Call, args: Args): number | undefined {
  let capacity = setting(call, 'cf-initial-size');
  let mayCreate = true;
  while (!args.isDone) {
    const initial = letterAt(args.next(), 0);
    if (!['I', 'C', 'N'].includes(initial)) throw UNKNOWN_ARGUMENT;
    if (args.isDone) break;
    if (initial === 'I') return mayCreate ? capacity : undefined;
    if (initial === 'N') {
      mayCreate = false;
    } else {
      capacity = args.integer(BAD_CAPACITY);
      const least = call.client.isReplaying ? 1 : 2 * setting(call, 'cf-bucket-size');
      if (capacity < least || capacity > MAX_CAPACITY) throw INSERT_CAPACITY_RANGE;
    }
  }
  throw wrongArity(call.command.name);
}

/** Sees to it that the key holds a filter that takes items. What a primary accepted is not judged by our options. */
function prepare(call: Call, key: Slice, capacity: number | undefined): void {
  const filter = call.db.read(key, CuckooFilter, 'silent');
  if (filter === undefined && capacity === undefined) throw NOT_FOUND;
  const tableCount = filter?.cuckoo.tableCount ?? 1;
  if (tableCount >= setting(call, 'cf-max-expansions') && !call.client.isReplaying) throw TOO_MANY_TABLES;
  if (filter !== undefined || capacity === undefined) return;
  const bucketSize = setting(call, 'cf-bucket-size');
  if (capacity < 2 * bucketSize) throw CANNOT_CREATE;
  const maxKicks = setting(call, 'cf-max-iterations');
  putNew(call, key, Cuckoo.create(capacity, bucketSize, maxKicks, setting(call, 'cf-expansion-factor')));
  call.propagateList(call.argv);
}
