/** Reading a whole string, and optionally changing its expiry or deleting it. */
import { command } from '../../engine/command.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../util/reply-error.ts';
import { TIME_FORMS } from '../shared/deadline.ts';
import { COMPARISONS, digestOf, type Keyword, StringOptions, satisfies } from './options.ts';

const GETEX_KEYWORDS: readonly Keyword[] = [...TIME_FORMS, 'PERSIST'];
const CONDITION_NEEDS_STRING = new ReplyError('ERR Key should be of string type if conditions are specified');
const BAD_CONDITION = new ReplyError('ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');

export const get = command({
  syntax: 'GET key',
  summary: 'Returns the string at a key.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    reply.bulk(db.readString(args.next()));
  },
});

export const mget = command({
  syntax: 'MGET key [key ...]',
  summary: 'Returns the strings at several keys, with a null for each key that holds none.',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keysFrom(1, 'RO', 'access')],
  tips: ['request_policy:multi_shard'],
  run({ db, reply }, args) {
    reply.array(args.remaining);
    while (!args.isDone) {
      const value = db.lookup(args.next())?.value;
      reply.bulk(value instanceof Slice ? value : undefined);
    }
  },
});

export const digest = command({
  syntax: 'DIGEST key',
  summary: 'Returns a 64-bit hash of a string, for IFDEQ and IFDNE to compare.',
  since: '8.4.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const value = db.readString(args.next());
    reply.bulk(value && digestOf(value));
  },
});

export const getex = command({
  syntax: 'GETEX key [EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds | PERSIST]',
  summary: 'Returns a string and changes when it expires.',
  since: '6.2.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const { db, reply, engine } = call;
    const key = args.next();
    const options = new StringOptions(args, GETEX_KEYWORDS);
    const value = db.readString(key);
    reply.bulk(value);
    if (value === undefined || options.expiry === undefined) return;
    const deadline = options.deadline(call);
    if (deadline === undefined) {
      if (db.setDeadline(key, undefined)) call.propagateAs('PERSIST', key);
    } else if (engine.store.hasPassed(deadline)) {
      db.delete(key);
      call.propagateAs(engine.store.removal('expire'), key);
    } else {
      db.setDeadline(key, deadline);
      call.propagateAs('PEXPIREAT', key, deadline);
    }
  },
});

export const getdel = command({
  syntax: 'GETDEL key',
  summary: 'Returns a string and deletes its key.',
  since: '6.2.0',
  arity: 2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete')],
  run(call, args) {
    const key = args.next();
    call.reply.bulk(call.db.readString(key));
    if (call.db.delete(key)) call.propagateAs('DEL', key);
  },
});

export const delex = command({
  syntax: 'DELEX key [IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest]',
  summary: 'Deletes a key, or with a condition only if its string or digest compares as asked.',
  since: '8.4.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete', 'variable_flags')],
  findKeys(argv) {
    const compares = argv.slice(2).some((word) => COMPARISONS.some((keyword) => word.is(keyword)));
    return [{ index: 1, flags: compares ? ['RW', 'delete'] : ['RM', 'delete'] }];
  },
  run(call, args) {
    const { db, reply } = call;
    const key = args.next();
    if (args.isDone) return reply.integer(db.delete(key));
    if (args.remaining !== 2) throw wrongArity('delex');
    const value = db.lookup(key)?.value;
    if (value === undefined) return reply.integer(0);
    if (!(value instanceof Slice)) throw CONDITION_NEEDS_STRING;
    const comparison = args.keyword(COMPARISONS, BAD_CONDITION);
    const isDeleted = satisfies(value, comparison, args.next()) && db.delete(key);
    if (isDeleted) call.propagateAs('DEL', key);
    reply.integer(isDeleted);
  },
});
