/** Strings as arrays of bytes. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { checkStringLength } from '../shared/string-limit.ts';
import { stringRange } from '../shared/string-range.ts';

const NEGATIVE_OFFSET = new ReplyError('ERR offset is out of range');

export const strlen = command({
  syntax: 'STRLEN key',
  summary: 'Returns how many bytes a string has.',
  since: '2.2.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.readString(args.next())?.length ?? 0);
  },
});

export const getrange = command({
  syntax: 'GETRANGE key start end',
  summary: 'Returns the bytes of a string between two offsets, both included.',
  since: '2.4.0',
  arity: 4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: replyWithRange,
});

export const substr = command({
  syntax: 'SUBSTR key start end',
  summary: 'The older name of GETRANGE.',
  since: '1.0.0',
  arity: 4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: replyWithRange,
});

export const append = command({
  syntax: 'APPEND key value',
  summary: 'Adds bytes to the end of a string.',
  since: '2.0.0',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'insert')],
  run(call, args) {
    const key = args.next();
    const tail = args.next();
    const length = call.db.readString(key, 'silent')?.length;
    if (length !== undefined) return call.reply.integer(writeAt(call, key, length, tail, 'append'));
    call.db.put(key, tail, 'append');
    call.reply.integer(tail.length);
  },
});

export const setrange = command({
  syntax: 'SETRANGE key offset value',
  summary: 'Writes bytes into a string at an offset, padding with zeros to reach it.',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    const offset = args.integer();
    if (offset < 0) throw NEGATIVE_OFFSET;
    const patch = args.next();
    const length = call.db.readString(key, 'silent')?.length ?? 0;
    const end = patch.length === 0 ? 0 : writeAt(call, key, offset, patch, 'setrange');
    call.reply.integer(Math.max(length, end));
  },
});

function replyWithRange({ db, reply }: Call, args: Args): void {
  const key = args.next();
  const start = args.int64();
  const end = args.int64();
  const value = db.readString(key) ?? EMPTY;
  const [from, to] = stringRange(start, end, value.length);
  reply.bulk(value.sub(from, to));
}

/** Returns the offset after the last byte written. */
function writeAt(call: Call, key: Slice, offset: number, patch: Slice, event: string): number {
  const end = offset + patch.length;
  checkStringLength(call, end);
  const write = ({ buffer, start }: Slice): boolean => {
    patch.copyTo(buffer, start + offset);
    return true;
  };
  call.db.editString(key, event, end, write, offset);
  return end;
}
