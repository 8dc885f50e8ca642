/** Making a key hold a string: SET, and the older commands that its options have replaced. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Database, PutOptions } from '../../store/database.ts';
import { type Announcements, EXPIRY_SET } from '../../store/events.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { positiveDeadlineOf, TIME_FORMS, type TimeForm } from '../shared/deadline.ts';
import { deleteAsExpired } from './expired.ts';
import { COMPARISONS, type Keyword, StringOptions, satisfies } from './options.ts';

const SET_KEYWORDS: readonly Keyword[] = [...TIME_FORMS, 'NX', 'XX', 'GET', 'KEEPTTL', ...COMPARISONS];
const SET_AND_TIMED: Announcements = ['set', EXPIRY_SET];
const KEEP_DEADLINE: PutOptions = { deadline: 'keep' };

export const set = command({
  syntax:
    'SET key value [NX | XX | IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest] [GET] ' +
    '[EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds | KEEPTTL]',
  summary: 'Makes a key hold a string, whatever it held before.',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'access', 'update', 'variable_flags')],
  findKeys(argv) {
    const has = (keyword: string): boolean => argv.some((word, index) => index > 2 && word.is(keyword));
    if (has('GET')) return [{ index: 1, flags: ['RW', 'access', 'update'] }];
    return [{ index: 1, flags: [COMPARISONS.some(has) ? 'RW' : 'OW', 'update'] }];
  },
  run(call, args) {
    const key = args.next();
    const value = args.next();
    if (!args.isDone) return setWithOptions(call, key, value, new StringOptions(args, SET_KEYWORDS));
    call.db.put(key, value, 'set');
    call.reply.ok();
  },
});

export const setnx = command({
  syntax: 'SETNX key value',
  summary: 'Makes a key hold a string, unless the key exists.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'OW', 'insert')],
  run({ db, reply }, args) {
    const key = args.next();
    const isNew = db.lookup(key, 'write') === undefined;
    if (isNew) db.put(key, args.next(), 'set');
    reply.integer(isNew);
  },
});

export const setex = command({
  syntax: 'SETEX key seconds value',
  summary: 'Makes a key hold a string for some seconds.',
  since: '2.0.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update')],
  run: (call, args) => setForAWhile(call, args, 'EX'),
});

export const psetex = command({
  syntax: 'PSETEX key milliseconds value',
  summary: 'Makes a key hold a string for some milliseconds.',
  since: '2.6.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update')],
  run: (call, args) => setForAWhile(call, args, 'PX'),
});

export const getset = command({
  syntax: 'GETSET key value',
  summary: 'Replaces a string and returns the old one.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const key = args.next();
    const value = args.next();
    call.reply.bulk(call.db.readString(key));
    call.db.put(key, value, 'set');
    call.propagateAs('SET', key, value);
  },
});

function setWithOptions(call: Call, key: Slice, value: Slice, options: StringOptions): void {
  const { db, reply, argv } = call;
  const deadline = options.deadline(call);
  // The old string is borrowed, so it goes into the reply before the new one takes its place.
  if (options.get) reply.bulk(db.readString(key));
  if (!isAllowed(db, key, options)) {
    if (!options.get) reply.null();
    return;
  }
  if (!options.get) reply.ok();
  if (deadline === undefined) {
    db.put(key, value, 'set', options.expiry === 'KEEPTTL' ? KEEP_DEADLINE : undefined);
    if (options.get) call.propagateList(argv.filter((word, i) => i < 3 || word === options.operand || !word.is('GET')));
  } else if (call.engine.store.hasPassed(deadline)) {
    deleteAsExpired(call, key);
  } else {
    putUntil(call, key, value, deadline);
  }
}

function isAllowed(db: Database, key: Slice, { existence, comparison, operand }: StringOptions): boolean {
  if (existence !== undefined && (db.lookup(key, 'write') === undefined) !== (existence === 'NX')) return false;
  return comparison === undefined || satisfies(db.readString(key, 'write'), comparison, operand);
}

function setForAWhile(call: Call, args: Args, form: TimeForm): void {
  const key = args.next();
  const deadline = positiveDeadlineOf(call, form, args.next());
  putUntil(call, key, args.next(), deadline);
  call.reply.ok();
}

function putUntil(call: Call, key: Slice, value: Slice, deadline: Int64): void {
  call.db.put(key, value, SET_AND_TIMED, { deadline });
  call.propagateAs('SET', key, value, 'PXAT', deadline);
}
