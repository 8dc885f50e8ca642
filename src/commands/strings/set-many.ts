/** Setting several strings at once. A condition is checked for all the keys before any of them is written. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyRange } from '../../engine/key-specs.ts';
import type { Database, PutOptions } from '../../store/database.ts';
import { type Announcements, EXPIRY_SET } from '../../store/events.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../util/reply-error.ts';
import { TIME_FORMS } from '../shared/deadline.ts';
import { type Keyword, StringOptions } from './options.ts';

const MSETEX_KEYWORDS: readonly Keyword[] = [...TIME_FORMS, 'NX', 'XX', 'KEEPTTL'];
const TIMED_AND_SET: Announcements = [EXPIRY_SET, 'set'];
const SPLIT_OVER_SHARDS = ['request_policy:multi_shard', 'response_policy:all_succeeded'];
const MAX_KEY_COUNT = 2 ** 31 - 1;
const BAD_KEY_COUNT = new ReplyError('ERR invalid numkeys value');
const TOO_FEW_PAIRS = new ReplyError('ERR wrong number of key-value pairs');

export const mset = command({
  syntax: 'MSET key value [key value ...]',
  summary: 'Makes several keys hold strings.',
  since: '1.0.1',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyRange(1, -1, 2, 'OW', 'update')],
  tips: SPLIT_OVER_SHARDS,
  run(call, args) {
    putPairs(call.db, restAsPairs(call, args), 'set');
    call.reply.ok();
  },
});

export const msetnx = command({
  syntax: 'MSETNX key value [key value ...]',
  summary: 'Makes several keys hold strings, unless any of them exists.',
  since: '1.0.1',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyRange(1, -1, 2, 'OW', 'insert')],
  run(call, args) {
    const pairs = restAsPairs(call, args);
    const areNew = everyKey(call.db, pairs, false);
    if (areNew) putPairs(call.db, pairs, 'set');
    call.reply.integer(areNew);
  },
});

export const msetex = command({
  syntax:
    'MSETEX numkeys key value [key value ...] [NX | XX] ' +
    '[EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds | KEEPTTL]',
  summary: 'Makes several keys hold strings that expire together.',
  since: '8.4.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [{ flags: ['OW', 'update'], begin: { index: 1 }, find: { counted: true, step: 2 } }],
  tips: SPLIT_OVER_SHARDS,
  run(call, args) {
    const { db, reply } = call;
    const count = args.integerIn(1, MAX_KEY_COUNT, BAD_KEY_COUNT);
    if (count * 2 > args.remaining) throw TOO_FEW_PAIRS;
    const pairs = args.take(count * 2);
    const options = new StringOptions(args, MSETEX_KEYWORDS);
    const { existence, expiry } = options;
    const deadline = options.deadline(call);
    if (existence !== undefined && !everyKey(db, pairs, existence === 'XX')) return reply.integer(0);
    if (deadline === undefined) {
      putPairs(db, pairs, 'set', { deadline: expiry === 'KEEPTTL' ? 'keep' : undefined });
    } else {
      putPairs(db, pairs, TIMED_AND_SET, { deadline });
      call.propagateList(['MSETEX', count, ...pairs, 'PXAT', deadline]);
    }
    reply.integer(1);
  },
});

function restAsPairs({ command }: Call, args: Args): Slice[] {
  if (args.remaining % 2 !== 0) throw wrongArity(command.name);
  return args.rest();
}

function everyKey(db: Database, pairs: readonly Slice[], exists: boolean): boolean {
  for (let i = 0; i < pairs.length; i += 2) if ((db.lookup(pairs[i], 'write') !== undefined) !== exists) return false;
  return true;
}

function putPairs(db: Database, pairs: readonly Slice[], events: Announcements, options?: PutOptions): void {
  for (let i = 0; i < pairs.length; i += 2) db.put(pairs[i], pairs[i + 1], events, options);
}
