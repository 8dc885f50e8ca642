import { setTimeout as sleep } from 'node:timers/promises';
import { inTurns, withServer } from './contenders.ts';
import { fill, keyName, stringKey } from './fill.ts';
import { median, ratios, spread, table } from './report.ts';

const tenFields = Array.from({ length: 10 }, (_, i) => [`field:${i}`, `value:${i}:abcdef`]).flat();

const SESSION = 'x'.repeat(100);

/** Half a million keys that one command each makes. */
const smallKeys = (name, verb, ...rest) => [`500,000 ${name}`, 500_000, (i) => [verb, keyName(i), ...rest]];

const DATASETS = [
  ['1,000,000 strings of 32 bytes', 1_000_000, stringKey],
  ['100,000 hashes of ten fields', 100_000, (i) => ['HSET', keyName(i), ...tenFields]],
  ['a sorted set of 1,000,000', 1_000_000, (i) => ['ZADD', 'board', i, keyName(i)]],
  smallKeys('small hashes', 'HSET', 'name', 'Ada', 'visits', 12),
  smallKeys('small hashes of one 100-byte value', 'HSET', 'session', SESSION),
  smallKeys('small hashes with a field TTL', 'HSETEX', 'EX', 1000, 'FIELDS', 1, 'code', 'x7f3k2'),
  smallKeys('small sets', 'SADD', 'red', 'green', 'blue'),
  smallKeys('small sets of integers', 'SADD', 1, 20, 300),
  smallKeys('small sorted sets', 'ZADD', 1, 'red', 2, 'green', 3, 'blue'),
  smallKeys('small lists', 'RPUSH', 'red', 'green', 'blue'),
];

export async function memory({ pair, rounds, match }) {
  const row = table('growth of the process, MB', 'Redis', 'resplica', 'resplica ÷ Redis');
  for (const [name, count, commandAt] of DATASETS.filter(([name]) => name.includes(match))) {
    const [redis, resplica] = await inTurns(pair, rounds, (contender) =>
      withServer(contender, {}, async (server) => {
        const before = server.residentMb();
        await fill(server, count, commandAt);
        await sleep(500);
        return server.residentMb() - before;
      }),
    );
    row(name, median(redis).toFixed(0), median(resplica).toFixed(0), spread(ratios(resplica, redis)));
  }
}

const LONG = 'x'.repeat(70);
const SMALL_KEYS = [
  ['strings', 'SET', LONG],
  ['hashes', 'HSET', 'field', 'value'],
  ['hashes with a 70-byte value', 'HSET', 'field', LONG],
  ['the same, with a deadline', 'HSETEX', 'EX', 1000, 'FIELDS', 1, 'field', LONG],
  ['lists', 'RPUSH', 'a', 'b'],
  ['sets', 'SADD', 'a', 'b'],
  ['sets with a 70-byte member', 'SADD', LONG],
  ['sorted sets', 'ZADD', 1, 'a', 2, 'b'],
  ['sorted sets with a 70-byte member', 'ZADD', 1, LONG],
  ['streams', 'XADD', '*', 'field', 'value'],
  ['Bloom filters', 'BF.ADD', 'a'],
];

/** Small streams and filters are mostly objects, so this is where a cap that miscounted V8's heap would show. */
export async function capped({ pair, match }) {
  const row = table('400,000 keys under maxmemory 64mb', 'policy', 'Redis, peak MB', 'resplica, peak MB');
  for (const [name, verb, ...rest] of SMALL_KEYS.filter(([name]) => name.includes(match))) {
    for (const policy of ['noeviction', 'allkeys-lru']) {
      const [[redis], [resplica]] = await inTurns(pair, 1, (contender) =>
        withServer(contender, { maxmemory: '64mb', 'maxmemory-policy': policy }, async (server) => {
          // Redis has Bloom filters only with its module.
          if ((await server.call('COMMAND', 'INFO', verb)).startsWith('*1\r\n$-1')) return '';
          const before = server.residentMb();
          await fill(server, 400_000, (i) => [verb, keyName(i), ...rest], /^-(?!OOM).*/m);
          return (server.peakMb() - before).toFixed(0);
        }),
      );
      row(name, policy, redis, resplica);
    }
  }
}

const HOT_KEYS = 2000;
/** 100 MB in each of four sizes, since a shift in size is what strands an allocator's pages. */
const VALUE_SIZES = [100, 4000, 400, 1500];

/** Writes 400 MB under a cap of 32, and between the writes reads a hot set that is never written again. */
export async function eviction({ pair }) {
  const row = table('400 MB under maxmemory 32mb', 'server', 'peak growth, MB', 'hot set kept', 'writes refused');
  for (const policy of ['allkeys-lru', 'allkeys-lfu']) {
    for (const contender of pair) {
      await withServer(contender, { maxmemory: '32mb', 'maxmemory-policy': policy }, async (server) => {
        const before = server.residentMb();
        const hot = Array.from({ length: HOT_KEYS }, (_, i) => `hot:${i}`);
        await fill(server, HOT_KEYS, (i) => ['SET', hot[i], 'x'.repeat(100)]);
        for (const size of VALUE_SIZES) {
          const value = 'x'.repeat(size);
          const commandAt = (i) => (i % 2 ? ['STRLEN', hot[(i >> 1) % HOT_KEYS]] : ['SET', `${size}:${i}`, value]);
          await fill(server, 2 * (100e6 / size), commandAt, /^-(?!OOM).*/m);
        }
        const kept = Number((await server.call('EXISTS', ...hot)).slice(1));
        const refused = /errorstat_OOM:count=(\d+)/.exec(await server.call('INFO', 'errorstats'))?.[1] ?? 0;
        row(
          policy,
          contender.name,
          (server.peakMb() - before).toFixed(0),
          `${((100 * kept) / HOT_KEYS).toFixed(1)}%`,
          refused,
        );
      });
    }
  }
}
