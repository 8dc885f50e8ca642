import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Stream } from '../../store/values/stream.ts';
import { SYNTAX } from '../../util/reply-error.ts';
import { endOf, startOf } from './ids.ts';
import { writeEntries } from './replies.ts';

export const xlen = command({
  syntax: 'XLEN key',
  summary: 'Counts the entries of a stream.',
  since: '5.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), Stream)?.length ?? 0);
  },
});

export const xrange = command({
  syntax: 'XRANGE key start end [COUNT count]',
  summary: 'Returns the entries of a stream between two ids, the oldest first.',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => writeRange(call, args, 'range'),
});

export const xrevrange = command({
  syntax: 'XREVRANGE key end start [COUNT count]',
  summary: 'Returns the entries of a stream between two ids, the newest first.',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => writeRange(call, args, 'reverseRange'),
});

function writeRange({ db, reply }: Call, args: Args, direction: 'range' | 'reverseRange'): void {
  const key = args.next();
  const bounds = args.take(2);
  if (direction === 'reverseRange') bounds.reverse();
  const start = startOf(bounds[0]);
  const end = endOf(bounds[1]);
  let count = Infinity;
  while (!args.isDone) {
    if (!args.accept('COUNT', 1)) throw SYNTAX;
    count = args.integer();
  }
  const stream = db.read(key, Stream);
  if (stream === undefined) reply.array(0);
  else if (count <= 0) reply.nullArray();
  else writeEntries(reply, stream.log[direction](start, end), count);
}
