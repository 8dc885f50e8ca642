/** Strings as numbers. A counter is stored as its decimal text, like any other string. */
import { int64Of } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { PutOptions } from '../../store/database.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { INT64_MIN, type Int64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { floatSum, integerSum, longDoubleOf } from '../shared/increments.ts';

const COUNTER_KEY = [keyAt(1, 'RW', 'access', 'update')];
const AS_FLOAT: PutOptions = { deadline: 'keep', derived: true, text: true };
const DECREMENT_OVERFLOW = new ReplyError('ERR decrement would overflow');

export const incr = command({
  syntax: 'INCR key',
  summary: 'Adds one to an integer. A missing key counts as 0.',
  since: '1.0.0',
  arity: 2,
  flags: ['write', 'denyoom', 'fast'],
  keys: COUNTER_KEY,
  run: (call, args) => add(call, args.next(), 1),
});

export const decr = command({
  syntax: 'DECR key',
  summary: 'Subtracts one from an integer. A missing key counts as 0.',
  since: '1.0.0',
  arity: 2,
  flags: ['write', 'denyoom', 'fast'],
  keys: COUNTER_KEY,
  run: (call, args) => add(call, args.next(), -1),
});

export const incrby = command({
  syntax: 'INCRBY key increment',
  summary: 'Adds to an integer. A missing key counts as 0.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: COUNTER_KEY,
  run: (call, args) => add(call, args.next(), args.int64()),
});

export const decrby = command({
  syntax: 'DECRBY key decrement',
  summary: 'Subtracts from an integer. A missing key counts as 0.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: COUNTER_KEY,
  run(call, args) {
    const key = args.next();
    const decrement = args.int64();
    if (decrement === INT64_MIN) throw DECREMENT_OVERFLOW;
    add(call, key, -decrement);
  },
});

export const incrbyfloat = command({
  syntax: 'INCRBYFLOAT key increment',
  summary: 'Adds to a decimal number. A missing key counts as 0.',
  since: '2.6.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: COUNTER_KEY,
  run(call, args) {
    const key = args.next();
    const sum = floatSum(longDoubleOf(call.db.readString(key, 'silent')), longDoubleOf(args.next()));
    call.db.put(key, sum, 'incrbyfloat', AS_FLOAT);
    // Another machine might round the sum differently.
    call.propagateAs('SET', key, sum, 'KEEPTTL');
    call.reply.bulk(sum);
  },
});

function add({ db, reply }: Call, key: Slice, increment: Int64): void {
  db.reviseString(key, 'incrby', (old) => {
    // The reply `:<digits>\r\n` spells the new value, so storing it from there takes no buffer of its own.
    const start = reply.length;
    reply.integer(integerSum(old === undefined ? 0 : int64Of(old), increment));
    return new Slice(reply.buffer, start + 1, reply.length - 2);
  });
}
