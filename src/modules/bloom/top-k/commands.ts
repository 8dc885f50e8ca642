import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { command } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import { dumpValue } from '../../../rdb/values.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { parseInt64 } from '../../../util/numbers/int64.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { MAX_COUNTER } from '../limits.ts';
import { writeFacts } from '../replies.ts';
import type { KeeperShape } from './heavy-keeper.ts';
import { fits } from './rdb.ts';
import { TopK, type TopKView } from './top-k.ts';

const NO_KEY = new ReplyError('TopK: key does not exist');
const KEY_EXISTS = new ReplyError('TopK: key already exists');
const BAD_K = new ReplyError('TopK: invalid k');
const BAD_WIDTH = new ReplyError('TopK: invalid width');
const BAD_DEPTH = new ReplyError('TopK: invalid depth');
const BAD_DECAY = new ReplyError("TopK: invalid decay value. must be '<= 1' & '> 0'");
const TOO_LARGE = new ReplyError('ERR Insufficient memory to create topk data structure');
const BAD_KEYWORD = new ReplyError('WITHCOUNT keyword expected');
/** The gap is in RedisBloom's text too. */
const BAD_INCREMENT = `TopK: increment must be an integer greater or equal to 0${' '.repeat(28)}and smaller or equal to 100,000`;

const MAX_INCREMENT = 100_000;
const DEFAULT_SHAPE: KeeperShape = { width: 8, depth: 7, decay: 0.9 };

const WRITES = { since: '2.0.0', flags: ['write', 'denyoom'], keys: [keyAt(1, 'RW')] } as const;
const READS = { since: '2.0.0', flags: ['readonly'], keys: [keyAt(1, 'RO')] } as const;

export const reserve = command({
  ...WRITES,
  syntax: 'TOPK.RESERVE key topk [width depth decay]',
  summary: 'Makes an empty Top-K, which keeps the most frequent items of a stream.',
  arity: -3,
  categories: ['fast', 'topk'],
  run(call, args) {
    const { db, engine, reply } = call;
    if (args.remaining !== 2 && args.remaining !== 5) throw wrongArity('topk.reserve');
    const key = args.next();
    if (db.lookup(key, 'write') !== undefined) throw KEY_EXISTS;
    const k = args.integerIn(1, MAX_COUNTER, BAD_K);
    const shape = args.isDone ? DEFAULT_SHAPE : parseShape(args);
    if (!fits(k, shape)) throw TOO_LARGE;
    const topK = TopK.create(engine.store, k, shape);
    db.put(key, topK, []);
    // The seed is the only chance there is. Once it has gone out with the value, every later command replays the same.
    if (engine.propagation.isActive) call.propagateAs('RESTORE', key, 0, Slice.of(dumpValue(topK, true)));
    reply.ok();
  },
});

export const add = command({
  ...WRITES,
  syntax: 'TOPK.ADD key item [item ...]',
  summary: 'Counts items in a Top-K, and returns the item that each one expels.',
  arity: -3,
  run(call, args) {
    edit(call, args.next(), (topK) => {
      call.reply.array(args.remaining);
      while (!args.isDone) call.reply.bulk(topK.increase(args.next(), 1));
    });
  },
});

export const incrby = command({
  ...WRITES,
  syntax: 'TOPK.INCRBY key item increment [item increment ...]',
  summary: 'Counts several occurrences of items in a Top-K, and returns the item that each one expels.',
  arity: -4,
  run(call, args) {
    const { reply } = call;
    if (args.remaining % 2 === 0) throw wrongArity('topk.incrby');
    edit(call, args.next(), (topK) => {
      reply.array(args.remaining / 2);
      // RedisBloom stops at a bad increment, and leaves its reply unfinished. Here the rest get the same error.
      for (let hasFailed = false; !args.isDone; ) {
        const item = args.next();
        const increment = Number(parseInt64(args.next()) ?? -1);
        hasFailed ||= increment < 0 || increment > MAX_INCREMENT;
        if (hasFailed) reply.error(BAD_INCREMENT);
        else reply.bulk(topK.increase(item, increment));
      }
    });
  },
});

export const query = command({
  ...READS,
  syntax: 'TOPK.QUERY key item [item ...]',
  summary: 'Says of each item whether it is among the most frequent.',
  arity: -3,
  run(call, args) {
    const topK = existing(call, args.next());
    call.reply.array(args.remaining);
    while (!args.isDone) call.reply.boolean(topK.has(args.next()));
  },
});

export const count = command({
  ...READS,
  syntax: 'TOPK.COUNT key item [item ...]',
  summary: 'Estimates how often each item has occurred. It may say far too few.',
  arity: -3,
  run(call, args) {
    const topK = existing(call, args.next());
    call.reply.array(args.remaining);
    while (!args.isDone) call.reply.integer(topK.estimate(args.next()));
  },
});

export const list = command({
  ...READS,
  syntax: 'TOPK.LIST key [WITHCOUNT]',
  summary: 'Lists the most frequent items, from the top.',
  arity: -2,
  run(call, args) {
    const { reply } = call;
    if (args.remaining > 2) throw wrongArity('topk.list');
    const key = args.next();
    const keyword = args.optional();
    // Any beginning of the keyword will do.
    if (keyword?.is('WITHCOUNT'.slice(0, keyword.length)) === false) throw BAD_KEYWORD;
    const ranking = existing(call, key).ranking();
    reply.array(ranking.length * (keyword === undefined ? 1 : 2));
    for (const standing of ranking) {
      reply.bulk(standing.item);
      if (keyword !== undefined) reply.integer(standing.count);
    }
  },
});

export const info = command({
  ...READS,
  syntax: 'TOPK.INFO key',
  summary: 'Describes a Top-K.',
  arity: 2,
  categories: ['fast', 'topk'],
  run(call, args) {
    const { k, shape } = existing(call, args.next());
    writeFacts(call.reply, { k, width: shape.width, depth: shape.depth, decay: () => call.reply.double(shape.decay) });
  },
});

function existing({ db }: Call, key: Slice): TopKView {
  const topK = db.read(key, TopK);
  if (topK === undefined) throw NO_KEY;
  return topK;
}

function edit({ db }: Call, key: Slice, change: (topK: TopK) => void): void {
  const wasFound = db.update(key, TopK, [], (topK) => {
    change(topK);
    return true;
  });
  if (!wasFound) throw NO_KEY;
}

function parseShape(args: Args): KeeperShape {
  const width = args.integerIn(1, MAX_COUNTER, BAD_WIDTH);
  const depth = args.integerIn(1, MAX_COUNTER, BAD_DEPTH);
  const decay = args.double(BAD_DECAY);
  if (decay <= 0 || decay > 1) throw BAD_DECAY;
  return { width, depth, decay };
}
