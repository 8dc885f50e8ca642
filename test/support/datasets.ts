// Data of every type, and a way to read all of it back, over the wire, from resplica or from a real server.
import { RawClient } from './raw-client.ts';
import { encodeRequest, showFrame } from './resp.ts';

/** In the year 2096. */
export const FAR = 4_000_000_000_000;
export const LIBRARY = "#!lua name=greetings\nredis.register_function('hello', function() return 'hello' end)";

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();
const noise = (length) => range(length, (i) => String.fromCharCode(Math.imul(i + 1, i * 0x9e3779b1) >>> 24)).join('');
const INTEGERS = '0 -1 127 128 -129 4095 -4097 32768 8388608 -2147483649 9007199254740993 -9223372036854775808'.split(
  ' ',
);
const ODD = ['', '007', '-0', '\x00\xff\r\n', 'x'.repeat(63), 'x'.repeat(64)];
/** Redis 7.2 and later servers pack a string of this length differently. */
const DISPUTED = 'd'.repeat(16378);

/** What Redis 7.2, Redis 8.8 and Valkey all have. `large` is the size of the large collections. */
export function commonData(large = 600) {
  return [
    ...[...INTEGERS, ...ODD].map((text) => ['SET', `string:${text}`, text]),
    ['SET', 'repetitive', 'abcabd'.repeat(large * 10)],
    ['SET', 'noise', noise(large * 10)],
    ['SET', 'expiring', 'v', 'PXAT', FAR],
    ['SET', '', 'empty key'],
    ['PFADD', 'hyperloglog', ...range(50, String)],
    ['RPUSH', 'list:small', ...INTEGERS, ...ODD],
    ['RPUSH', 'list:large', ...range(large * 4, (i) => (i % 3 ? `element ${i}` : i))],
    ['RPUSH', 'list:long-elements', 'a', DISPUTED, noise(9000), 'b'],
    ['SADD', 'set:16', 1, -2, 3],
    ['SADD', 'set:32', 1, 70000],
    ['SADD', 'set:64', ...INTEGERS],
    ['SADD', 'set:small', ...INTEGERS, ...ODD],
    ['SADD', 'set:large', ...range(large, (i) => (i % 2 ? `member ${i}` : i))],
    ['HSET', 'hash:small', ...[...INTEGERS, ...ODD].flatMap((text) => [text, text])],
    ['HSET', 'hash:large', ...range(large, (i) => [`field ${i}`, i % 2 ? i : noise(i % 100)])],
    ['ZADD', 'zset:small', '-inf', 'a', 0.1, 'b', 3, 'c', 3, '7', '1e300', 'd', 'inf', '', -1.5, 'e'],
    ['ZADD', 'zset:large', '-inf', 'low', ...range(large, (i) => [(i % 50) / 4, `member ${i}`])],
    ['PEXPIREAT', 'zset:large', FAR + 1],
    ...range(large / 2, (i) => [['XADD', 'stream', `${i + 1}-${i % 3}`, i % 7 ? 'f' : 'other', i]]),
    ['XADD', 'stream', '18446744073709551615-1', 'last', 'entry'],
    ['XDEL', 'stream', '2-1', '50-1'],
    ['XGROUP', 'CREATE', 'stream', 'readers', 0, 'ENTRIESREAD', 0],
    ['XGROUP', 'CREATE', 'stream', 'idle', '$'],
    ['XREADGROUP', 'GROUP', 'readers', 'ann', 'COUNT', 3, 'STREAMS', 'stream', '>'],
    ['XREADGROUP', 'GROUP', 'readers', 'bob', 'COUNT', 2, 'STREAMS', 'stream', '>'],
    ['XACK', 'stream', 'readers', '1-0'],
    ['XGROUP', 'CREATE', 'stream:empty', 'waiting', '$', 'MKSTREAM'],
    ['FUNCTION', 'LOAD', 'REPLACE', LIBRARY],
    ['SELECT', 9],
    ['SET', 'elsewhere', 'v'],
  ];
}

export function fieldDeadlineData(large = 600) {
  return [
    ['HSET', 'timed:small', 'a', 1, 'b', 2, 'c', 3],
    ['HPEXPIREAT', 'timed:small', FAR + 5, 'FIELDS', 1, 'a'],
    ['HPEXPIREAT', 'timed:small', FAR, 'FIELDS', 1, 'c'],
    ['HSET', 'timed:large', ...range(large, (i) => [i, `value ${i}`])],
    ...range(20, (i) => [['HPEXPIREAT', 'timed:large', FAR + i * 2 ** 29, 'FIELDS', 1, i * 3]]),
  ];
}

export function streamAdditions() {
  return [
    ['XADD', 'modern', 'IDMP', 'producer', 'once', '*', 'f', 'v'],
    ['XADD', 'modern', '*', 'f', 'w'],
    ['XADD', 'released', '1-1', 'f', 'v'],
    ['XADD', 'released', '2-1', 'f', 'v'],
    ['XCFGSET', 'released', 'IDMP-DURATION', 5000, 'IDMP-MAXSIZE', 7],
    ['XGROUP', 'CREATE', 'released', 'g', 0],
    ['XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'released', '>'],
    ['XNACK', 'released', 'g', 'FAIL', 'IDS', 1, '2-1'],
  ];
}

/** Runs the commands on a connection of their own. None may fail. */
export async function fill({ port }, commands) {
  const client = await RawClient.connect(port);
  client.write(commands.map(encodeRequest).join(''));
  try {
    for (const [name] of commands) {
      const reply = await client.read();
      if (reply[0] === '-') throw new Error(`${name}: ${reply}`);
    }
  } finally {
    client.close();
  }
}

/** Of XINFO STREAM: how a server lays the stream out. */
const LAYOUT = /^radix-tree/;
const ADDED_IN_8 = /^(idmp-|pids-|iids-|nacked-count)/;
/** It is not stored, and Redis 8 reckons it otherwise than earlier servers. */
const LAG = /^lag$/;
/** A log does not record when consumers were seen, nor the duplicates that changed nothing. */
const NOT_LOGGED = /^(seen-time|active-time|iids-duplicates)$/;

/**
 * All the data, as an object from `db key` to a description. The options leave out what not every server has
 * (`common`), or what a log of commands does not carry (`logged`), or add each key's encoding.
 */
export async function contentsOf({ port }, { common = false, lag = !common, logged = false, encodings = false } = {}) {
  const client = await RawClient.connect(port);
  const ask = (...words) => {
    client.send(...words);
    return client.frame();
  };
  const skipped = [LAYOUT, common && ADDED_IN_8, !lag && LAG, logged && NOT_LOGGED].filter(Boolean);
  const describeKey = async (key) => {
    const [type, deadline, encoding] = await Promise.all([
      ask('TYPE', key),
      ask('PEXPIRETIME', key),
      ask('OBJECT', 'ENCODING', key),
    ]);
    const value = await describeValue(ask, type.text, key, skipped);
    return `${type.text} ${encodings ? `${encoding.text} ` : ''}${deadline.text} ${value}`;
  };
  const contents = {};
  for (let db = 0; db < 16; db++) {
    await ask('SELECT', db);
    const keys = (await ask('KEYS', '*')).items.map(({ text }) => text).sort();
    const descriptions = await Promise.all(keys.map(describeKey));
    for (const [i, key] of keys.entries()) contents[`${db} ${key}`] = descriptions[i];
  }
  for (const { items } of (await ask('FUNCTION', 'LIST', 'WITHCODE')).items) {
    contents[`library ${items[1].text}`] = items.at(-1).text;
  }
  client.close();
  return contents;
}

async function describeValue(ask, type, key, skipped) {
  if (type === 'string') return showFrame(await ask('GET', key));
  if (type === 'list') return showFrame(await ask('LRANGE', key, 0, -1));
  if (type === 'set') return (await ask('SMEMBERS', key)).items.map(showFrame).sort().join(' ');
  if (type === 'stream') return showFrame(without(await ask('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0), skipped));
  if (type === 'MBbloom--') return showFrame(await ask('DUMP', key));
  if (type === 'zset') {
    const { items } = await ask('ZRANGE', key, 0, -1, 'WITHSCORES');
    return items.map((item, i) => (i % 2 ? Number(item.text.replace('inf', 'Infinity')) : showFrame(item))).join(' ');
  }
  const { items } = await ask('HGETALL', key);
  const fields = items.filter((_, i) => i % 2 === 0);
  const deadlines = (await ask('HPEXPIRETIME', key, 'FIELDS', fields.length, ...fields.map(({ text }) => text))).items;
  const lines = fields.map(
    (field, i) => `${showFrame(field)} ${showFrame(items[2 * i + 1])} ${deadlines?.[i].text ?? -1}`,
  );
  return lines.sort().join(' ');
}

/** Drops, at any depth, the fields that one of the patterns names, with their values. */
function without(frame, patterns) {
  if (frame.items === undefined) return frame;
  const isDropped = (i) => patterns.some((pattern) => pattern.test(frame.items[i - (i % 2)].text ?? ''));
  return { ...frame, items: frame.items.filter((_, i) => !isDropped(i)).map((item) => without(item, patterns)) };
}
