/** Reading, writing, counting and finding single bits. */
import { type Args, int64Of } from '../../engine/args.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { bitAt, byteOf, countBits, findBit, flipBit } from '../../structures/bitmap.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { clampedRange, stringRange } from '../shared/string-range.ts';
import { bitOffsetOf } from './offset.ts';

const BAD_BIT_TO_SET = new ReplyError('ERR bit is not an integer or out of range');
const BAD_BIT_TO_FIND = new ReplyError('ERR The bit argument must be 1 or 0.');

export const getbit = command({
  syntax: 'GETBIT key offset',
  summary: 'Returns one bit of a string.',
  since: '2.2.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    const key = args.next();
    const offset = bitOffsetOf(call, args.next());
    call.reply.integer(bitAt(call.db.readString(key) ?? EMPTY, offset));
  },
});

export const setbit = command({
  syntax: 'SETBIT key offset value',
  summary: 'Sets or clears one bit of a string, padding with zeros to reach it, and returns the old bit.',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const key = args.next();
    const offset = bitOffsetOf(call, args.next());
    const bit = args.integerIn(0, 1, BAD_BIT_TO_SET);
    const write = (bytes: Slice): boolean => {
      const old = bitAt(bytes, offset);
      if (old !== bit) flipBit(bytes, offset);
      call.reply.integer(old);
      return old !== bit;
    };
    call.db.editString(key, 'setbit', byteOf(offset) + 1, write, byteOf(offset));
  },
});

export const bitcount = command({
  syntax: 'BITCOUNT key [start end [BYTE | BIT]]',
  summary: 'Counts the ones in a string, or in a range of it.',
  since: '2.6.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const key = args.next();
    if (args.remaining === 1 || args.remaining > 3) throw SYNTAX;
    const [start, end] = args.isDone ? [0, -1] : [args.int64(), args.int64()];
    const unit = bitsPerUnit(args);
    const bytes = db.readString(key) ?? EMPTY;
    const [from, to] = stringRange(start, end, (bytes.length * 8) / unit);
    reply.integer(countBits(bytes, from * unit, to * unit));
  },
});

export const bitpos = command({
  syntax: 'BITPOS key bit [start [end [BYTE | BIT]]]',
  summary: 'Finds the first one or the first zero in a string, or in a range of it.',
  since: '2.8.7',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const key = args.next();
    const bit = args.integer();
    if (bit !== 0 && bit !== 1) throw BAD_BIT_TO_FIND;
    if (args.remaining > 3) throw SYNTAX;
    const start = args.isDone ? 0 : args.int64();
    const endWord = args.optional();
    const unit = bitsPerUnit(args);
    const end = endWord === undefined ? -1 : int64Of(endWord);
    const bytes = db.readString(key);
    if (bytes === undefined) return reply.integer(bit === 0 ? 0 : -1);
    const [from, to] = clampedRange(start, end, (bytes.length * 8) / unit);
    const found = findBit(bytes, bit, from * unit, to * unit);
    // With no end given, the search runs on into the zeros beyond the string.
    const runsOver = found < 0 && bit === 0 && endWord === undefined && from < to;
    reply.integer(runsOver ? to * unit : found);
  },
});

function bitsPerUnit(args: Args): number {
  const unit = args.oneOf(['BYTE', 'BIT']);
  args.end();
  return unit === 'BIT' ? 1 : 8;
}
