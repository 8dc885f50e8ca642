import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { globMatches, isLoneStar } from '../../util/glob.ts';
import { cursorOf, replyScan, scanOptions } from '../shared/scan.ts';

export const keys = command({
  syntax: 'KEYS pattern',
  summary: 'Lists every key that matches a pattern.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly'],
  categories: ['keyspace', 'dangerous'],
  tips: ['request_policy:all_shards', 'nondeterministic_output_order'],
  run({ db, reply }, args) {
    const pattern = args.next();
    const takesAll = isLoneStar(pattern);
    reply.counted('array', () => {
      let count = 0;
      db.forEach(({ key }) => {
        if (!takesAll && !globMatches(pattern, key)) return;
        reply.bulk(key);
        count++;
      });
      return count;
    });
  },
});

export const scan = command({
  syntax: 'SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]',
  summary: 'Lists the keys, a few at a time.',
  since: '2.8.0',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run(call, args) {
    const { db, reply } = call;
    const start = cursorOf(args.next());
    const options = scanOptions(args, 'TYPE');
    const { type, pattern } = options;
    const expired: Slice[] = [];
    replyScan(reply, start, options, (cursor, offer) =>
      db.scan(cursor, (stored, isExpired) => {
        if (isExpired && (pattern === undefined || globMatches(pattern, stored.key))) expired.push(stored.key.copy());
        offer(!isExpired && (type === undefined || type === stored.type.toLowerCase()) ? stored.key : undefined);
      }),
    );
    // Looking a key up expires it lazily, which is why a scan is a known way to reclaim expired keys.
    for (const key of expired) db.lookup(key, 'silent');
    propagateExpiriesSeparately(call);
  },
});

export const randomkey = command({
  syntax: 'RANDOMKEY',
  summary: 'Picks a key at random.',
  since: '1.0.0',
  arity: 1,
  flags: ['readonly'],
  tips: ['request_policy:all_shards', 'response_policy:special', 'nondeterministic_output'],
  run(call) {
    call.reply.bulk(call.db.randomKey());
    propagateExpiriesSeparately(call);
  },
});

/** The keys that a scan meets can be in any hash slots, and a transaction must stay within one. */
function propagateExpiriesSeparately({ engine, parent }: Call): void {
  if (parent === undefined) engine.propagation.separate();
}
