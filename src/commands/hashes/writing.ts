import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Hash, NEVER } from '../../store/values/hash.ts';
import { asSlice, packed } from '../../structures/listpack-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { isFiniteLongDouble } from '../../util/numbers/long-double.ts';
import { ReplyError, wrongArity } from '../../util/reply-error.ts';
import { floatSum, integerSum, longDoubleOf } from '../shared/increments.ts';
import { fieldEvent, PairsEvent } from './field-events.ts';

const VALUE_NOT_AN_INTEGER = new ReplyError('ERR hash value is not an integer');
const VALUE_NOT_A_FLOAT = new ReplyError('ERR hash value is not a float');
const INCREMENT_NOT_FINITE = new ReplyError('ERR value is NaN or Infinity');

export const hset = command({
  syntax: 'HSET key field value [field value ...]',
  summary: 'Sets fields of a hash, and counts those that are new.',
  since: '2.0.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    call.reply.integer(setPairs(call, args));
  },
});

export const hmset = command({
  syntax: 'HMSET key field value [field value ...]',
  summary: 'Sets fields of a hash. An older form of HSET.',
  since: '2.0.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    setPairs(call, args);
    call.reply.ok();
  },
});

export const hsetnx = command({
  syntax: 'HSETNX key field value',
  summary: 'Sets a field of a hash unless it is there already.',
  since: '2.0.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'insert')],
  run({ db, reply }, args) {
    const [key, field, value] = args.rest();
    const event = fieldEvent('hset', [field]);
    reply.integer(db.upsert(key, Hash, event, (hash) => hash.get(field) === undefined && hash.set(field, value)));
  },
});

export const hdel = command({
  syntax: 'HDEL key field [field ...]',
  summary: 'Removes fields from a hash.',
  since: '2.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const deleted: Slice[] = [];
    db.update(args.next(), Hash, fieldEvent('hdel', deleted), (hash) => {
      for (const field of args.rest()) if (hash.delete(field)) deleted.push(field);
    });
    reply.integer(deleted.length);
  },
});

export const hincrby = command({
  syntax: 'HINCRBY key field increment',
  summary: 'Adds an integer to a field of a hash. A missing field counts as zero.',
  since: '2.0.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run({ db, reply }, args) {
    const key = args.next();
    const field = args.next();
    const increment = args.int64();
    const result = db.upsert(key, Hash, fieldEvent('hincrby', [field]), (hash) => {
      const current = packed(hash.get(field) ?? 0);
      if (current instanceof Slice) throw VALUE_NOT_AN_INTEGER;
      const sum = integerSum(current, increment);
      hash.setKeepingDeadline(field, sum);
      return sum;
    });
    reply.integer(result);
  },
});

export const hincrbyfloat = command({
  syntax: 'HINCRBYFLOAT key field increment',
  summary: 'Adds a decimal number to a field of a hash. A missing field counts as zero.',
  since: '2.6.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const key = args.next();
    const field = args.next();
    const increment = longDoubleOf(args.next());
    if (!isFiniteLongDouble(increment)) throw INCREMENT_NOT_FINITE;
    const [result, isTimed] = call.db.upsert(key, Hash, fieldEvent('hincrbyfloat', [field]), (hash) => {
      const sum = floatSum(longDoubleOf(asSlice(hash.get(field) ?? 0), VALUE_NOT_A_FLOAT), increment);
      hash.setKeepingDeadline(field, sum);
      return [sum, hash.nextFieldDeadline !== NEVER] as const;
    });
    // A replica on another machine might round the sum differently, and an older one has no HSETEX.
    if (isTimed) call.propagateAs('HSETEX', key, 'KEEPTTL', 'FIELDS', 1, field, result);
    else call.propagateAs('HSET', key, field, result);
    call.reply.bulk(result);
  },
});

/** Returns the number of new fields. */
function setPairs({ db, command }: Call, args: Args): number {
  const key = args.next();
  if (args.remaining % 2 !== 0) throw wrongArity(command.name);
  return db.upsert(key, Hash, new PairsEvent('hset', args.argv, args.position), (hash) => {
    hash.reserve(args.remaining / 2);
    return args.countRest((field) => hash.set(field, args.next()));
  });
}
