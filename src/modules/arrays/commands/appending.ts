/** The commands that use an array's cursor, which makes it a log or a ring buffer. */
import { command } from '../../../engine/command.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import { END, parseIndex, plus } from '../indexes.ts';
import { BAD_INDEX, overflows, READS, READS_FAST, replyIndex, WRITES } from './shared.ts';

const OVERFLOW = new ReplyError('ERR insert index overflow');
const BAD_SIZE = new ReplyError('ERR invalid size');
const SIZE_NOT_POSITIVE = new ReplyError('ERR size must be positive');
const BAD_COUNT = new ReplyError('ERR invalid COUNT');

export const arinsert = command({
  ...WRITES,
  syntax: 'ARINSERT key value [value ...]',
  summary: "Writes values at an array's cursor, and returns the index of the last.",
  arity: -3,
  run({ db, reply }, args) {
    const cursor = db.upsert(args.next(), ArrayValue, 'arinsert', (array) => {
      if (overflows(array.cursor, args.remaining)) throw OVERFLOW;
      array.append(args.rest());
      return array.cursor;
    });
    replyIndex(reply, plus(cursor, -1));
  },
});

export const arring = command({
  ...WRITES,
  syntax: 'ARRING key size value [value ...]',
  summary: 'Writes values into an array as into a ring buffer of this size, and returns the index of the last.',
  arity: -4,
  flags: ['write', 'denyoom'],
  run({ db, reply }, args) {
    const key = args.next();
    const size = args.int64(BAD_SIZE);
    if (size <= 0) throw SIZE_NOT_POSITIVE;
    const cursor = db.upsert(key, ArrayValue, 'arring', (array) => {
      array.appendToRing(size, args.rest());
      return array.cursor;
    });
    replyIndex(reply, plus(cursor, -1));
  },
});

export const arnext = command({
  ...READS_FAST,
  syntax: 'ARNEXT key',
  summary: 'Returns the index at which ARINSERT would write, or null if there is none left.',
  arity: 2,
  run({ db, reply }, args) {
    const cursor = db.read(args.next(), ArrayValue)?.cursor ?? 0;
    if (cursor === END) reply.null();
    else replyIndex(reply, cursor);
  },
});

export const arseek = command({
  ...WRITES,
  syntax: 'ARSEEK key index',
  summary: "Moves an array's cursor.",
  arity: 3,
  flags: ['write', 'fast'],
  run({ db, reply }, args) {
    const key = args.next();
    const cursor = parseIndex(args.next());
    if (cursor === undefined) throw BAD_INDEX;
    const exists = db.update(key, ArrayValue, 'arseek', (array) => {
      array.seek(cursor);
      return true;
    });
    reply.integer(exists ?? false);
  },
});

export const arlastitems = command({
  ...READS,
  syntax: 'ARLASTITEMS key count [REV]',
  summary: "Returns what is at the indexes before an array's cursor: the oldest first, or with REV the newest.",
  arity: -3,
  run({ db, reply }, args) {
    const key = args.next();
    const wanted = args.integer(BAD_COUNT);
    if (wanted <= 0) return reply.array(0);
    if (args.remaining > 1) throw wrongArity('arlastitems');
    const isNewestFirst = args.accept('REV');
    args.end();
    const array = db.read(key, ArrayValue);
    if (array === undefined) return reply.array(0);
    const { elements } = array;
    const items: (Slice | undefined)[] = [];
    for (let index = array.cursor, left = Math.min(wanted, elements.count); left > 0; left--) {
      index = plus(index === 0 ? elements.length : index, -1);
      items.push(elements.get(index));
    }
    reply.bulks(isNewestFirst ? items : items.reverse());
  },
});
