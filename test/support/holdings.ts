import { encodeRequest } from './resp.ts';

const LONG = 'x'.repeat(70);
const GROUP = 'XGROUP CREATE s g $ MKSTREAM';
const SCRIPT = "local a = redis.call('GET', KEYS[1]) if a then return a + # end";

/**
 * The ways in which a client can make the server keep something: what to send once, and then for each item, with its
 * number in place of `#`. A command is a list of words, or words between spaces.
 */
export const HOLDINGS = {
  'packed hashes': { each: ['HSET key:# f v'] },
  'hashes with a long value': { each: [`HSET key:# f ${LONG}`] },
  'hashes with a long value and a deadline': { each: [`HSETEX key:# EX 9999 FIELDS 1 f ${LONG}`] },
  'hash tables': { first: ['CONFIG SET hash-max-listpack-entries 0'], each: ['HSET key:# f v'] },
  'hash tables with a deadline': {
    first: ['CONFIG SET hash-max-listpack-entries 0'],
    each: ['HSETEX key:# EX 9999 FIELDS 1 f v'],
  },
  'packed lists': { each: ['RPUSH key:# a'] },
  'chained lists': { first: ['CONFIG SET list-max-listpack-size 1'], each: ['RPUSH key:# a b'] },
  intsets: { each: ['SADD key:# 1'] },
  'packed sets': { each: ['SADD key:# a'] },
  'sets with a long member': { each: [`SADD key:# ${LONG}`] },
  'set tables': { first: ['CONFIG SET set-max-listpack-entries 0'], each: ['SADD key:# a'] },
  'packed sorted sets': { each: ['ZADD key:# 1 a'] },
  skiplists: { first: ['CONFIG SET zset-max-listpack-entries 0'], each: ['ZADD key:# 1 a'] },
  streams: { each: ['XADD key:# * f v'] },
  'Bloom filters': { each: ['BF.ADD key:# a'] },
  'cuckoo filters': { each: ['CF.INSERT key:# CAPACITY 100 ITEMS a'] },
  'count-min sketches': { each: ['CMS.INITBYDIM key:# 10 3'] },
  'Top-Ks': { each: ['TOPK.RESERVE key:# 3', 'TOPK.ADD key:# a b'] },
  't-digests': { each: ['TDIGEST.CREATE key:#', 'TDIGEST.ADD key:# 1.5 2.5', 'TDIGEST.CDF key:# 2'] },
  'JSON documents': { each: ['JSON.SET key:# $ {"id":#,"name":"user:#","tags":["a",1.5]}'] },
  'time series': { each: ['TS.ADD key:# 1 1.5 LABELS room room:#'] },
  'vector sets': { each: ['VADD key:# VALUES 2 1 0 east'] },
  arrays: { each: ['ARSET key:# 0 element:#'] },
  'far deadlines': { each: ['SET key:# v PXAT 9000000000000000000'] },
  'consumer groups': { each: ['XGROUP CREATE s group:# $ MKSTREAM'] },
  consumers: { first: [GROUP], each: ['XADD s * f v', 'XREADGROUP GROUP g consumer:# STREAMS s >'] },
  'pending entries': { first: [GROUP], each: ['XADD s * f v', 'XREADGROUP GROUP g c STREAMS s >'] },
  'idempotent producers': { each: ['XADD s IDMP producer:# label * f v'] },
  watches: { each: ['WATCH key:#'] },
  channels: { each: ['SUBSCRIBE channel:#'] },
  patterns: { each: ['PSUBSCRIBE pattern:#:*'] },
  'tracked keys': { first: ['CLIENT TRACKING ON'], each: ['GET key:#'] },
  'queued commands': { first: ['MULTI'], each: ['GET key:#'] },
  scripts: { each: [['SCRIPT', 'LOAD', SCRIPT]] },
  functions: { each: [['FUNCTION', 'LOAD', "#!lua name=l#\nredis.register_function('f#', function() return 1 end)"]] },
  users: { each: ['ACL SETUSER user:# on >secret ~a* +get'] },
};

/** Sends the items from `from` up to `to` over a RawClient, and gives the replies. */
export async function hold(client, { first = [], each }, from, to) {
  const commands = from === 0 ? ['HELLO 3', ...first].map((line) => line.split(' ')) : [];
  for (let i = from; i < to; i++) {
    for (const command of each) {
      const words = typeof command === 'string' ? command.split(' ') : command;
      commands.push(words.map((word) => word.replace(/#(?!!)/g, i)));
    }
  }
  client.write(commands.map(encodeRequest).join(''));
  const replies = [];
  while (replies.length < commands.length) replies.push(await client.read());
  return replies;
}

export async function usedMemory(server) {
  return Number((await server.call('INFO', 'memory')).match(/used_memory:(\d+)/)[1]);
}
