import { command } from '../../engine/command.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';
import type { Database } from '../../store/database.ts';
import { countRanks } from '../../structures/hyperloglog.ts';
import { Ranks } from '../../structures/hyperloglog-dense.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { editHyperLogLog, openHyperLogLog, readHyperLogLog } from './access.ts';

export const pfadd = command({
  syntax: 'PFADD key [element [element ...]]',
  summary: 'Shows elements to a HyperLogLog, and says whether its estimate may have changed.',
  since: '2.8.9',
  arity: -2,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'insert')],
  run({ db, reply, engine }, args) {
    const maxSparseBytes = engine.store.settings['hll-sparse-max-bytes'];
    const isChanged = editHyperLogLog(db, args.next(), 'pfadd', (hll) => {
      return args.countRest((element) => hll.add(element, maxSparseBytes)) > 0;
    });
    reply.integer(isChanged);
  },
});

export const pfcount = command({
  syntax: 'PFCOUNT key [key ...]',
  summary: 'Estimates how many distinct elements one or several HyperLogLogs have seen.',
  since: '2.8.9',
  arity: -2,
  flags: ['readonly', 'may_replicate'],
  keys: [keysFrom(1, 'RW', 'access')],
  run({ db, reply }, args) {
    if (args.remaining > 1) return reply.integer(countRanks(unionOf(db, args.rest()).ranks));
    const key = args.next();
    const stored = openHyperLogLog(db, key);
    const known = stored === undefined ? 0 : stored.cachedCount;
    if (known !== undefined) return reply.integer(known);
    // The cache is part of the string, so filling it is a write, which replicas must see too.
    editHyperLogLog(db, key, [], (hll) => {
      reply.integer(hll.recount());
      return true;
    });
  },
});

export const pfmerge = command({
  syntax: 'PFMERGE destkey [sourcekey [sourcekey ...]]',
  summary: 'Adds to a HyperLogLog all that others have seen.',
  since: '2.8.9',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'access', 'insert'), keysFrom(2, 'RO', 'access')],
  run({ db, reply, engine }, args) {
    const maxSparseBytes = engine.store.settings['hll-sparse-max-bytes'];
    const keys = args.rest();
    const { ranks, hasDense } = unionOf(db, keys);
    editHyperLogLog(db, keys[0], 'pfadd', (hll) => {
      if (hasDense) hll.makeDense();
      hll.raiseAll(ranks, maxSparseBytes);
      return true;
    });
    reply.ok();
  },
});

function unionOf(db: Database, keys: readonly Slice[]): { ranks: Ranks; hasDense: boolean } {
  const ranks = new Ranks();
  let hasDense = false;
  for (const key of keys) {
    const hll = readHyperLogLog(db, key);
    hll?.mergeInto(ranks);
    if (hll?.isDense) hasDense = true;
  }
  return { ranks, hasDense };
}
