import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Database } from '../../store/database.ts';
import { setImmediate, stopwatch } from '../../util/clock.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { databaseAt, databaseIndexOf, refuseInCluster } from '../shared/database-index.ts';
import { mayReplyLater, replyLater } from '../shared/late-reply.ts';
import { ON_EVERY_SHARD } from '../shared/traits.ts';

const BAD_FIRST_INDEX = new ReplyError('ERR invalid first DB index');
const BAD_SECOND_INDEX = new ReplyError('ERR invalid second DB index');

const FREEING_SLICE_MS = 1;

const FLUSHING = {
  since: '1.0.0',
  arity: -1,
  flags: ['write'],
  categories: ['keyspace', 'dangerous'],
  tips: ON_EVERY_SHARD,
} as const;

export const dbsize = command({
  syntax: 'DBSIZE',
  summary: 'Counts the keys of the selected database.',
  since: '1.0.0',
  arity: 1,
  flags: ['readonly', 'fast'],
  categories: ['keyspace'],
  tips: ['request_policy:all_shards', 'response_policy:agg_sum'],
  run({ db, reply }) {
    reply.integer(db.size);
  },
});

export const flushdb = command({
  syntax: 'FLUSHDB [ASYNC | SYNC]',
  summary: 'Empties the selected database.',
  ...FLUSHING,
  run: (call, args) => flush(call, args, call.db),
});

export const flushall = command({
  syntax: 'FLUSHALL [ASYNC | SYNC]',
  summary: 'Empties every database.',
  ...FLUSHING,
  run: (call, args) => flush(call, args, undefined),
});

export const swapdb = command({
  syntax: 'SWAPDB index1 index2',
  summary: 'Exchanges the contents of two databases.',
  since: '4.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  categories: ['keyspace', 'dangerous'],
  run(call, args) {
    refuseInCluster(call, 'SWAPDB');
    const first = databaseIndexOf(args.next(), BAD_FIRST_INDEX);
    const second = databaseIndexOf(args.next(), BAD_SECOND_INDEX);
    call.engine.store.swap(databaseAt(call, first), databaseAt(call, second));
    call.reply.ok();
  },
});

/** The keys vanish at once either way. The mode only says whether their memory is free by the time of the reply. */
function flush(call: Call, args: Args, only: Database | undefined): void {
  const { store, settings } = call.engine;
  const mode = args.oneOf(['ASYNC', 'SYNC']) ?? (settings['lazyfree-lazy-user-flush'] ? 'ASYNC' : 'SYNC');
  args.end();
  store.flush(only);
  const awaitsFreeing = mode === 'SYNC' && store.arena.deferredCount > 0;
  if (awaitsFreeing && mayReplyLater(call)) {
    replyLater(call, freeInSlices(call.engine));
  } else {
    while (awaitsFreeing && store.arena.reclaim());
    call.reply.ok();
  }
}

/** Other clients are served between the time slices. */
async function freeInSlices(engine: Engine): Promise<undefined> {
  const { arena } = engine.store;
  while (arena.deferredCount > 0 && !engine.isStopped) {
    await new Promise<void>((resolve) => setImmediate(resolve));
    const stopAt = stopwatch() + FREEING_SLICE_MS;
    while (arena.reclaim() && stopwatch() < stopAt);
  }
}
