import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';

const SUMMED_OVER_SHARDS = ['request_policy:multi_shard', 'response_policy:agg_sum'];

export const del = command({
  syntax: 'DEL key [key ...]',
  summary: 'Removes keys, and counts those that existed.',
  since: '1.0.0',
  arity: -2,
  flags: ['write'],
  keys: [keysFrom(1, 'RM', 'delete')],
  tips: SUMMED_OVER_SHARDS,
  run: deleteKeys,
});

export const unlink = command({
  syntax: 'UNLINK key [key ...]',
  summary: 'Removes keys, and frees large values in the background.',
  since: '4.0.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keysFrom(1, 'RM', 'delete')],
  tips: SUMMED_OVER_SHARDS,
  run: deleteKeys,
});

export const exists = command({
  syntax: 'EXISTS key [key ...]',
  summary: 'Counts how many of the keys exist.',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keysFrom(1, 'RO')],
  tips: SUMMED_OVER_SHARDS,
  run({ db, reply }, args) {
    reply.integer(args.countRest((key) => db.lookup(key, 'peek') !== undefined));
  },
});

export const touch = command({
  syntax: 'TOUCH key [key ...]',
  summary: 'Marks keys as just used, and counts those that exist.',
  since: '3.2.1',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keysFrom(1, 'RO')],
  tips: SUMMED_OVER_SHARDS,
  run({ db, engine: { store }, reply }, args) {
    // This is the one command that updates LRU and LFU data even under CLIENT NO-TOUCH.
    const { recordsUse } = store;
    store.recordsUse = true;
    const touched = args.countRest((key) => db.lookup(key) !== undefined);
    store.recordsUse = recordsUse;
    reply.integer(touched);
  },
});

export const type = command({
  syntax: 'TYPE key',
  summary: 'Names the type of the value at a key.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.status(db.lookup(args.next(), 'peek')?.type ?? 'none');
  },
});

/** A large value is always freed in the background here, so DEL and UNLINK are the same. */
function deleteKeys({ db, reply }: Call, args: Args): void {
  reply.integer(args.countRest((key) => db.delete(key)));
}
